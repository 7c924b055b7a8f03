#include "run/ranks.h"

#include "run/run_state.h"

#define POLL_S 0.02

typedef struct {
  RunState state;
  const Transport *transport;
  int ranks, working;  // the second counts the workers that have not sent their status
  RankRecord *records; // until a rank sends its status, `tasks` counts those allocated to it
  bool lost_results;   // so that no range may count as finished any more
} Root;

int ranks_for(const Job *job, const Transport *transport) {
  return has(&job->output, HAS_RASTERS) ? 1 : transport->address.ranks;
}

static void tell_workers(const Transport *transport, int ranks, MessageKind kind, const Bytes *body) {
  for (int rank = 1; rank < ranks; rank++)
    transport->send(rank, (int)kind, body);
}

void dismiss_workers(const Transport *transport) {
  tell_workers(transport, transport->address.ranks, MESSAGE_QUIT, NULL);
}

// The worker waits for an answer whatever has gone wrong.
static bool answer_request(Root *root, const Message *message, Error *error) {
  RankRecord *record = &root->records[message->from];
  RequestSize request;
  bool read = read_value(message, &request, sizeof request, error);
  TaskRange range = read ? run_state_allocate(&root->state, request, record->tasks == 0) : (TaskRange){0, 0};
  record->tasks += range.count;
  send_value(root->transport, message->from, MESSAGE_RANGE, &range, sizeof range);
  return read;
}

static bool receive_results(Root *root, const Message *message, Error *error) {
  if (root->lost_results || !bytes_ok(&message->body, error))
    return false;
  Sink sink = run_state_sink(&root->state);
  if (message->kind == MESSAGE_SLABS)
    return unpack_slabs(&message->body, &sink, error);
  BytesReader reader = bytes_reader(&message->body);
  const TaskRange *range = bytes_take_sized(&reader, sizeof *range);
  JobTotals totals = job_totals_unpack(root->state.output->spec, &reader);
  return (!reader.damaged || fail(error, DIFFERENT_BUILDS)) &&
         run_state_complete(&root->state, *range, &totals, error);
}

static bool receive_status(Root *root, const Message *message, Error *error) {
  RankStatus status;
  root->working--;
  if (!read_value(message, &status, sizeof status, error))
    return false;
  root->records[message->from] = status.record;
  return status.error.status == STATUS_OK ||
         fail(error, "rank %d on %s: %s", message->from, status.record.host.text, status.error.message);
}

static void handle_message(Root *root, const Message *message) {
  Error error = {0};
  if (message->kind == MESSAGE_REQUEST)
    answer_request(root, message, &error);
  else if (message->kind == MESSAGE_STATUS)
    receive_status(root, message, &error);
  else
    root->lost_results = !receive_results(root, message, &error);
  if (error.status != STATUS_OK)
    run_state_fail(&root->state, &error);
}

static void *serve_workers(void *context) {
  Root *root = context;
  Message message = {0};
  for (bool ended = false; !ended || root->working;) {
    if (root->working && root->transport->receive(&message, POLL_S))
      handle_message(root, &message);
    if (!ended && (!run_state_poll(&root->state, &(Error){0}) || !root->working)) {
      tell_workers(root->transport, root->ranks, MESSAGE_END, NULL);
      ended = true;
    }
  }
  bytes_free(&message.body);
  return NULL;
}

static bool start_message_thread(pthread_t *message_thread, Root *root, Error *error) {
  int problem = pthread_create(message_thread, NULL, serve_workers, root);
  return !problem || fail(error, "cannot start a thread: %s", strerror(problem));
}

static bool send_job(const Job *job, const RunContext *context, int ranks, Error *error) {
  Bytes body = {0};
  if (ranks > 1)
    pack_job(&body, &context->options, job->plan.network->scenario.inputs);
  bool packed = bytes_ok(&body, error);
  if (packed)
    tell_workers(&context->transport, ranks, MESSAGE_JOB, &body);
  bytes_free(&body);
  return packed;
}

// The job goes out first, so that all ranks start their devices at the same time.
bool run_on_ranks(const Job *job, Output *output, const RunContext *context, RankRecord *records,
                  Error *error) {
  int ranks = ranks_for(job, &context->transport);
  if (!send_job(job, context, ranks, error))
    return false;
  Root root = {.transport = &context->transport, .ranks = ranks, .working = ranks - 1, .records = records};
  Engine engine;
  Error own = {0};
  records[0] = blank_record();
  bool opened = open_rank(&engine, job, context, &records[0], &own);
  run_state_open(&root.state, output, ranks, context->options.checkpoint_s, &context->callbacks);
  pthread_t message_thread;
  if (opened && (ranks == 1 || start_message_thread(&message_thread, &root, &own))) {
    if (!run_state_work(&root.state, &engine, 0, &records[0].tasks, &own))
      run_state_fail(&root.state, &own);
    if (ranks > 1)
      pthread_join(message_thread, NULL);
  } else {
    run_state_fail(&root.state, &own);
    serve_workers(&root);
  }
  engine_close(&engine);
  bool done = run_state_end(&root.state, error);
  if (done)
    send_progress(&context->callbacks, 1);
  return done;
}
