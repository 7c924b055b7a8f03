#include "run/rank_worker.h"

#include "cli/stop_signal.h"
#include "run/rank_placement.h"
#include "run/work_source.h"

#define OUTGOING_BYTES ((size_t)8 << 20)

typedef struct {
  Job job;
  Message message;
  Bytes outgoing; // results not yet sent
  bool ended;     // rank 0 has ended the job
  RankStatus status;
} Worker;

// Reads until a letter other than END comes, or the time is up.
static bool await_answer(Worker *worker, double timeout_s) {
  while (post_receive(&worker->message, timeout_s)) {
    if (worker->message.kind != MESSAGE_END)
      return true;
    worker->ended = true;
  }
  return false;
}

static bool may_go_on(void *context, double share_done, Error *error) {
  (void)share_done;
  Worker *worker = context;
  await_answer(worker, 0);
  return (!worker->ended || fail(error, "the job was ended")) &&
         (!stop_signal() || fail(error, "stopped: %s", strsignal(stop_signal())));
}

static bool send_outgoing(Worker *worker, MessageKind kind, Error *error) {
  if (!bytes_ok(&worker->outgoing, error))
    return false;
  post_send(0, (int)kind, &worker->outgoing);
  worker->outgoing.size = 0;
  return true;
}

static bool write_slab(void *context, const Field *field, const Slab *slab, const void *values,
                       Error *error) {
  Worker *worker = context;
  pack_slab(&worker->outgoing, field, slab, values);
  return worker->outgoing.size < OUTGOING_BYTES ? bytes_ok(&worker->outgoing, error)
                                                : send_outgoing(worker, MESSAGE_SLABS, error);
}

static bool take(void *context, RequestSize request, TaskRange *range, Error *error) {
  Worker *worker = context;
  if (!may_go_on(worker, 0, error))
    return false;
  send_value(0, MESSAGE_REQUEST, &request, sizeof request);
  await_answer(worker, INFINITY);
  return read_value(&worker->message, range, sizeof *range, error);
}

static bool complete(void *context, TaskRange range, const JobTotals *totals, Error *error) {
  Worker *worker = context;
  if (!send_outgoing(worker, MESSAGE_SLABS, error))
    return false;
  bytes_add(&worker->outgoing, &range, sizeof range);
  job_totals_pack(totals, &worker->job, &worker->outgoing);
  worker->status.record.tasks += range.count;
  return send_outgoing(worker, MESSAGE_COMPLETE, error);
}

static void work_on_job(Worker *worker) {
  Error *error = &worker->status.error;
  WorkSource source = {worker, take, complete, {worker, write_slab}, {worker, may_go_on}};
  RunOptions run_options;
  Engine engine = {0};
  if (unpack_job(&worker->message.body, &run_options, &worker->job, error) &&
      open_rank(&engine, &worker->job, &run_options, &worker->status.record, error))
    run_task_ranges(&source, &engine, run_options.checkpoint_s, error);
  send_value(0, MESSAGE_STATUS, &worker->status, sizeof worker->status);
  engine_close(&engine);
  job_free(&worker->job);
  if (!worker->ended)
    post_receive(&worker->message, INFINITY);
}

void work_for_root(void) {
  catch_stop_signals();
  silence_notes(true);
  silence_warnings(); // rank 0 has given the same ones
  for (bool working = true; working;) {
    Worker worker = {.status.record = blank_record()};
    working = post_receive(&worker.message, INFINITY) && worker.message.kind == MESSAGE_JOB;
    if (working)
      work_on_job(&worker);
    bytes_free(&worker.message.body);
    bytes_free(&worker.outgoing);
  }
}
