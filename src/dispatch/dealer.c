#include "dispatch/dealer.h"

static uint64_t lesser(uint64_t a, uint64_t b) {
  return a < b ? a : b;
}

static uint64_t one_part(uint64_t tasks, uint64_t parts) {
  return (tasks + parts - 1) / parts;
}

Dealer dealer_create(const Job *job, const TaskSet *finished, int ranks) {
  uint64_t count = (uint64_t)ranks, undealt = task_count(job) - task_set_size(finished);
  return (Dealer){job, finished, count, count, 0, undealt, one_part(lesser(undealt, job->drops), count)};
}

// Pieces shrink towards the end, so that the ranks finish together, but not so far that a device idles.
static uint64_t piece_size(const Dealer *dealer, Appetite appetite, uint64_t room) {
  uint64_t least = lesser(appetite.least, dealer->even_share);
  uint64_t fair = dealer->ranks > 1 ? one_part(dealer->undealt, 2 * dealer->ranks) : room;
  uint64_t size = lesser(appetite.wanted, fair > least ? fair : least);
  return room < size + least / 2 ? room : size;
}

Piece deal(Dealer *dealer, Appetite appetite, bool first) {
  const Job *job = dealer->job;
  Piece piece = task_set_gap(dealer->finished, dealer->next, task_count(job));
  if (!is_baseline(job, piece.first))
    piece.count = lesser(piece.count, job->drops - piece.first);
  // A task is kept back for each rank that is still starting.
  dealer->unserved -= first;
  uint64_t spare = dealer->undealt > dealer->unserved ? dealer->undealt - dealer->unserved : first;
  piece.count = lesser(piece_size(dealer, appetite, piece.count), spare);
  dealer->next = piece.first + piece.count;
  dealer->undealt -= piece.count;
  return piece;
}
