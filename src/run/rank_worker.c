#include "run/ranks.h"

#include "run/work_source.h"

#define OUTGOING_BYTES ((size_t)8 << 20)

typedef struct {
  RunContext context;
  Network network;
  Job job;
  Message message;
  Bytes outgoing; // results not yet sent
  bool ended;     // rank 0 has ended the job
  RankStatus status;
} Worker;

// Reads until a message other than END comes, or the time is up.
static bool await_answer(Worker *worker, double timeout_s) {
  while (worker->context.transport.receive(&worker->message, timeout_s)) {
    if (worker->message.kind != MESSAGE_END)
      return true;
    worker->ended = true;
  }
  return false;
}

static bool check_not_ended(void *context, double share_done, Error *error) {
  (void)share_done;
  Worker *worker = context;
  await_answer(worker, 0);
  return (!worker->ended || fail(error, "the job was ended")) &&
         may_continue(&worker->context.callbacks, error);
}

static bool send_outgoing(Worker *worker, MessageKind kind, Error *error) {
  if (!bytes_ok(&worker->outgoing, error))
    return false;
  worker->context.transport.send(0, (int)kind, &worker->outgoing);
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
  if (!check_not_ended(worker, 0, error))
    return false;
  send_value(&worker->context.transport, 0, MESSAGE_REQUEST, &request, sizeof request);
  await_answer(worker, INFINITY);
  return read_value(&worker->message, range, sizeof *range, error);
}

static bool complete(void *context, TaskRange range, const JobTotals *totals, Error *error) {
  Worker *worker = context;
  if (!send_outgoing(worker, MESSAGE_SLABS, error))
    return false;
  bytes_add(&worker->outgoing, &range, sizeof range);
  job_totals_pack(totals, &worker->job.output, &worker->outgoing);
  worker->status.record.tasks += range.count;
  return send_outgoing(worker, MESSAGE_COMPLETE, error);
}

static void work_on_job(Worker *worker) {
  Error *error = &worker->status.error;
  WorkSource source = {worker, take, complete, {worker, write_slab}, {worker, check_not_ended}};
  RunOptions *options = &worker->context.options;
  Engine engine = {0};
  if (unpack_job(&worker->message.body, options, &worker->network, error) &&
      plan_run(&worker->job, &worker->network, NULL, error) &&
      open_rank(&engine, &worker->job, &worker->context, &worker->status.record, error))
    run_task_ranges(&source, &engine, options->checkpoint_s, error);
  send_value(&worker->context.transport, 0, MESSAGE_STATUS, &worker->status, sizeof worker->status);
  engine_close(&engine);
  job_free(&worker->job);
  network_free(&worker->network);
  if (!worker->ended)
    worker->context.transport.receive(&worker->message, INFINITY);
}

void work_for_root(const Transport *transport, const Callbacks *callbacks) {
  for (bool working = true; working;) {
    Worker worker = {.context = {.callbacks = *callbacks, .transport = *transport},
                     .status.record = blank_record()};
    working = transport->receive(&worker.message, INFINITY) && worker.message.kind == MESSAGE_JOB;
    if (working)
      work_on_job(&worker);
    bytes_free(&worker.message.body);
    bytes_free(&worker.outgoing);
  }
}
