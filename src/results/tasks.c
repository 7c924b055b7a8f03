#include "results/tasks.h"

#include <stdlib.h>

#define BASELINE_SHARE 0.25

static uint64_t end_of(Piece piece) {
  return piece.first + piece.count;
}

double piece_share(const Job *job, Piece piece) {
  double baseline_share = task_count(job) > job->drops ? BASELINE_SHARE : 0;
  double baselines = fmin(fmax((double)end_of(piece) - job->drops, 0), (double)piece.count);
  return (((double)piece.count - baselines) * (1 - baseline_share) + baselines * baseline_share) / job->drops;
}

bool task_set_add(TaskSet *set, Piece piece, Error *error) {
  Piece *pieces = realloc(set->pieces, (set->count + 1) * sizeof *pieces);
  if (!pieces)
    return fail(error, "out of host memory");
  set->pieces = pieces;
  size_t place = set->count, kept = 0;
  for (; place > 0 && pieces[place - 1].first > piece.first; place--)
    pieces[place] = pieces[place - 1];
  pieces[place] = piece;
  for (size_t i = 1; i <= set->count; i++)
    if (end_of(pieces[kept]) == pieces[i].first)
      pieces[kept].count += pieces[i].count;
    else
      pieces[++kept] = pieces[i];
  set->count = kept + 1;
  return true;
}

void task_set_free(TaskSet *set) {
  free(set->pieces);
  *set = (TaskSet){0};
}

uint64_t task_set_size(const TaskSet *set) {
  uint64_t size = 0;
  for (size_t i = 0; i < set->count; i++)
    size += set->pieces[i].count;
  return size;
}

double task_set_share(const TaskSet *set, const Job *job) {
  double share = 0;
  for (size_t i = 0; i < set->count; i++)
    share += piece_share(job, set->pieces[i]);
  return share;
}

Piece task_set_gap(const TaskSet *set, uint64_t from, uint64_t end) {
  for (size_t i = 0; i < set->count && set->pieces[i].first < end; i++)
    if (set->pieces[i].first > from)
      end = set->pieces[i].first;
    else if (end_of(set->pieces[i]) > from)
      from = end_of(set->pieces[i]);
  return (Piece){from, from < end ? end - from : 0};
}
