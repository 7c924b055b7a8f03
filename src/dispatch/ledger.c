#include "dispatch/ledger.h"

#include "base/clock.h"
#include "base/stop_signal.h"

#define WORTH_SAVING_S 1.0

void ledger_open(Ledger *ledger, Output *output, int ranks, double checkpoint_s) {
  double now_s = clock_seconds();
  *ledger = (Ledger){.output = output,
                     .dealer = dealer_create(output->job, &output->now.finished, ranks),
                     .checkpoint_s = checkpoint_s,
                     .tried_tasks = output->saved_tasks,
                     .start_s = now_s,
                     .saved_s = now_s,
                     .earlier_s = output->now.simulation_s};
  pthread_mutex_init(&ledger->lock, NULL);
}

// ---- These need the lock.

static bool is_finished(const Ledger *ledger) {
  return task_set_size(&ledger->output->now.finished) == task_count(ledger->output->job);
}

static double share_done(const Ledger *ledger) {
  return task_set_share(&ledger->output->now.finished, ledger->output->job) + ledger->own_share;
}

// After a failure it saves at once: mpirun follows SIGTERM with SIGKILL within a second.
static void keep_watch(Ledger *ledger) {
  Output *output = ledger->output;
  if (stop_signal() && !is_finished(ledger))
    error_set(&ledger->failure, STATUS_FAILED, "stopped at %.1f%%: %s", 100 * share_done(ledger),
              strsignal(stop_signal()));
  // The summary comes next, which may be long, and is where memory is most likely to run out.
  double interval_s = is_finished(ledger) ? fmin(ledger->checkpoint_s, WORTH_SAVING_S) : ledger->checkpoint_s;
  bool due = ledger->failure.status != STATUS_OK || clock_seconds() - ledger->saved_s >= interval_s;
  uint64_t finished = task_set_size(&output->now.finished);
  if (due && finished > ledger->tried_tasks) {
    ledger->tried_tasks = finished;
    output_save(output, &ledger->failure);
    ledger->saved_s = clock_seconds();
  }
}

// ----

bool ledger_watch(Ledger *ledger, Error *error) {
  pthread_mutex_lock(&ledger->lock);
  keep_watch(ledger);
  bool well = error_pass(error, &ledger->failure);
  pthread_mutex_unlock(&ledger->lock);
  return well;
}

void ledger_fail(Ledger *ledger, const Error *cause) {
  pthread_mutex_lock(&ledger->lock);
  error_pass(&ledger->failure, cause);
  keep_watch(ledger);
  pthread_mutex_unlock(&ledger->lock);
}

bool ledger_end(Ledger *ledger, Error *error) {
  bool done =
      ledger_watch(ledger, error) && (is_finished(ledger) || fail(error, "the ranks left some drops undone"));
  pthread_mutex_destroy(&ledger->lock);
  return done;
}

Piece ledger_deal(Ledger *ledger, Appetite appetite, bool first) {
  pthread_mutex_lock(&ledger->lock);
  keep_watch(ledger);
  Piece piece = ledger->failure.status == STATUS_OK ? deal(&ledger->dealer, appetite, first) : (Piece){0, 0};
  pthread_mutex_unlock(&ledger->lock);
  return piece;
}

static bool write_slab(void *context, const Field *field, const Slab *slab, const void *values,
                       Error *error) {
  Ledger *ledger = context;
  pthread_mutex_lock(&ledger->lock);
  Sink sink = output_sink(ledger->output);
  bool written = sink.write(sink.context, field, slab, values, error);
  pthread_mutex_unlock(&ledger->lock);
  return written;
}

Sink ledger_sink(Ledger *ledger) {
  return (Sink){ledger, write_slab};
}

bool ledger_hand_in(Ledger *ledger, Piece piece, const Carry *carry, Error *error) {
  pthread_mutex_lock(&ledger->lock);
  bool added = output_add_piece(ledger->output, piece, carry, error);
  ledger->output->now.simulation_s = ledger->earlier_s + clock_seconds() - ledger->start_s;
  pthread_mutex_unlock(&ledger->lock);
  return added;
}

// ---- This rank's own desk

typedef struct {
  Ledger *ledger;
  const Observer *observer;
  Piece in_hand;
  uint64_t tasks;
} OwnDesk;

static bool report(void *context, double share_of_piece, Error *error) {
  const OwnDesk *desk = context;
  Ledger *ledger = desk->ledger;
  pthread_mutex_lock(&ledger->lock);
  ledger->own_share = share_of_piece * piece_share(ledger->output->job, desk->in_hand);
  double share = share_done(ledger);
  pthread_mutex_unlock(&ledger->lock);
  return ledger_watch(ledger, error) && desk->observer->report(desk->observer->context, share, error);
}

static bool take(void *context, Appetite appetite, Piece *piece, Error *error) {
  OwnDesk *desk = context;
  if (!report(desk, 0, error))
    return false;
  *piece = desk->in_hand = ledger_deal(desk->ledger, appetite, desk->tasks == 0);
  return true;
}

static bool hand_in(void *context, Piece piece, const Carry *carry, Error *error) {
  OwnDesk *desk = context;
  desk->tasks += piece.count;
  return ledger_hand_in(desk->ledger, piece, carry, error);
}

uint64_t ledger_work(Ledger *ledger, Engine *engine, const Observer *observer) {
  OwnDesk own = {.ledger = ledger, .observer = observer};
  Error error = {0};
  if (!work_at(&(Desk){&own, take, hand_in, ledger_sink(ledger), {&own, report}}, engine,
               ledger->checkpoint_s, &error))
    ledger_fail(ledger, &error);
  return own.tasks;
}
