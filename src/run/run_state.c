#include "run/run_state.h"

#include "base/clock.h"

#define WORTH_SAVING_S 1.0

void run_state_open(RunState *state, Output *output, int ranks, double checkpoint_s,
                    const Callbacks *callbacks) {
  double now_s = clock_seconds();
  *state = (RunState){.output = output,
                      .callbacks = callbacks,
                      .allocator = task_allocator_create(output->spec, &output->now.finished, ranks),
                      .checkpoint_s = checkpoint_s,
                      .tried_tasks = output->saved_tasks,
                      .start_s = now_s,
                      .saved_s = now_s,
                      .earlier_s = output->now.simulation_s};
  state->allocator.counted = &output->now.counted;
  pthread_mutex_init(&state->lock, NULL);
}

// ---- These need the lock.

static bool is_finished(const RunState *state) {
  return task_set_size(&state->output->now.finished) == task_count(state->output->spec);
}

static double share_done(const RunState *state) {
  double share = task_set_share(&state->output->now.finished, state->output->spec);
  for (int device = 0; device < MAX_DEVICES; device++)
    share += state->own_shares[device];
  return share;
}

// After a failure it saves at once: mpirun follows SIGTERM with SIGKILL within a second.
static void poll_locked(RunState *state, bool asks_caller) {
  Output *output = state->output;
  const char *reason = asks_caller ? stop_reason(state->callbacks) : NULL;
  if (reason && !is_finished(state))
    error_set(&state->failure, STATUS_FAILED, "stopped at %.1f%%: %s", 100 * share_done(state), reason);
  // The summary comes next, which may be long, and is where memory is most likely to run out.
  double interval_s = is_finished(state) ? fmin(state->checkpoint_s, WORTH_SAVING_S) : state->checkpoint_s;
  bool due = state->failure.status != STATUS_OK || clock_seconds() - state->saved_s >= interval_s;
  uint64_t finished = task_set_size(&output->now.finished);
  if (due && finished > state->tried_tasks) {
    state->tried_tasks = finished;
    output_save(output, &state->failure);
    state->saved_s = clock_seconds();
  }
}

static bool complete_locked(RunState *state, TaskRange range, const JobTotals *totals, Error *error) {
  bool added = output_add_range(state->output, range, totals, error);
  state->output->now.simulation_s = state->earlier_s + clock_seconds() - state->start_s;
  return added;
}

// ----

static bool poll_state(RunState *state, bool asks_caller, Error *error) {
  pthread_mutex_lock(&state->lock);
  poll_locked(state, asks_caller);
  bool ok = error_pass(error, &state->failure);
  pthread_mutex_unlock(&state->lock);
  return ok;
}

bool run_state_poll(RunState *state, Error *error) {
  return poll_state(state, true, error);
}

bool run_state_report(RunState *state, Error *error) {
  pthread_mutex_lock(&state->lock);
  double share = share_done(state);
  pthread_mutex_unlock(&state->lock);
  send_progress(state->callbacks, share);
  return run_state_poll(state, error);
}

void run_state_fail(RunState *state, const Error *cause) {
  pthread_mutex_lock(&state->lock);
  error_pass(&state->failure, cause);
  poll_locked(state, false);
  pthread_mutex_unlock(&state->lock);
}

bool run_state_end(RunState *state, Error *error) {
  bool done =
      run_state_poll(state, error) && (is_finished(state) || fail(error, "the ranks left some drops undone"));
  pthread_mutex_destroy(&state->lock);
  return done;
}

TaskRange run_state_allocate(RunState *state, RequestSize request, bool first) {
  pthread_mutex_lock(&state->lock);
  poll_locked(state, false);
  TaskRange range = state->failure.status == STATUS_OK ? allocate_tasks(&state->allocator, request, first)
                                                       : (TaskRange){0, 0};
  pthread_mutex_unlock(&state->lock);
  return range;
}

static bool write_slab(void *context, const Field *field, const Slab *slab, const void *values,
                       Error *error) {
  RunState *state = context;
  pthread_mutex_lock(&state->lock);
  Sink sink = output_sink(state->output);
  bool written = sink.write(sink.context, field, slab, values, error);
  pthread_mutex_unlock(&state->lock);
  return written;
}

Sink run_state_sink(RunState *state) {
  return (Sink){state, write_slab};
}

bool run_state_complete(RunState *state, TaskRange range, const JobTotals *totals, Error *error) {
  pthread_mutex_lock(&state->lock);
  bool added = complete_locked(state, range, totals, error);
  pthread_mutex_unlock(&state->lock);
  return added;
}

// ---- This rank's own work source

typedef struct {
  RunState *state;
  int device;
  TaskRange current;
  uint64_t tasks;
} LocalSource;

static bool report(void *context, double share_of_range, Error *error) {
  const LocalSource *source = context;
  RunState *state = source->state;
  pthread_mutex_lock(&state->lock);
  state->own_shares[source->device] = share_of_range * range_share(state->output->spec, source->current);
  pthread_mutex_unlock(&state->lock);
  return source->device == 0 ? run_state_report(state, error) : poll_state(state, false, error);
}

static bool take(void *context, RequestSize request, TaskRange *range, Error *error) {
  LocalSource *source = context;
  if (!report(source, 0, error))
    return false;
  *range = source->current = run_state_allocate(source->state, request, source->tasks == 0);
  return true;
}

static bool complete(void *context, TaskRange range, const JobTotals *totals, Error *error) {
  LocalSource *source = context;
  RunState *state = source->state;
  source->tasks += range.count;
  pthread_mutex_lock(&state->lock);
  state->own_shares[source->device] = 0;
  bool added = complete_locked(state, range, totals, error);
  pthread_mutex_unlock(&state->lock);
  return added;
}

bool run_state_work(RunState *state, Engine *engine, int device, uint64_t *tasks, Error *error) {
  LocalSource own = {.state = state, .device = device};
  bool done = run_task_ranges(&(WorkSource){&own, take, complete, run_state_sink(state), {&own, report}},
                              engine, state->checkpoint_s, error);
  *tasks = own.tasks;
  return done;
}
