#include "ranks/worker.h"

#include "base/stop_signal.h"
#include "dispatch/desk.h"
#include "ranks/placing.h"

#define PARCEL_BYTES ((size_t)8 << 20)

typedef struct {
  Job job;
  Letter letter;
  Bytes parcel; // results not yet sent
  bool ended;   // rank 0 has ended the job
  SignOff sign_off;
} Worker;

// Reads until a letter other than END comes, or the time is up.
static bool await_answer(Worker *worker, double patience_s) {
  while (post_receive(&worker->letter, patience_s)) {
    if (worker->letter.kind != LETTER_END)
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

static bool send_parcel(Worker *worker, LetterKind kind, Error *error) {
  if (!bytes_ok(&worker->parcel, error))
    return false;
  post_send(0, (int)kind, &worker->parcel);
  worker->parcel.size = 0;
  return true;
}

static bool write_slab(void *context, const Field *field, const Slab *slab, const void *values,
                       Error *error) {
  Worker *worker = context;
  pack_slab(&worker->parcel, field, slab, values);
  return worker->parcel.size < PARCEL_BYTES ? bytes_ok(&worker->parcel, error)
                                            : send_parcel(worker, LETTER_SLABS, error);
}

static bool take(void *context, Appetite appetite, Piece *piece, Error *error) {
  Worker *worker = context;
  if (!may_go_on(worker, 0, error))
    return false;
  send_value(0, LETTER_TAKE, &appetite, sizeof appetite);
  await_answer(worker, INFINITY);
  return read_value(&worker->letter, piece, sizeof *piece, error);
}

static bool hand_in(void *context, Piece piece, const Carry *carry, Error *error) {
  Worker *worker = context;
  if (!send_parcel(worker, LETTER_SLABS, error))
    return false;
  bytes_add(&worker->parcel, &piece, sizeof piece);
  carry_pack(carry, &worker->job, &worker->parcel);
  worker->sign_off.record.tasks += piece.count;
  return send_parcel(worker, LETTER_HAND_IN, error);
}

static void work_on_job(Worker *worker) {
  Error *error = &worker->sign_off.error;
  Desk desk = {worker, take, hand_in, {worker, write_slab}, {worker, may_go_on}};
  Terms terms;
  Engine engine = {0};
  if (unpack_job(&worker->letter.body, &terms, &worker->job, error) &&
      open_rank(&engine, &worker->job, &terms, &worker->sign_off.record, error))
    work_at(&desk, &engine, terms.checkpoint_s, error);
  send_value(0, LETTER_SIGN_OFF, &worker->sign_off, sizeof worker->sign_off);
  engine_close(&engine);
  job_free(&worker->job);
  if (!worker->ended)
    post_receive(&worker->letter, INFINITY);
}

void work_for_leader(void) {
  catch_stop_signals();
  silence_notes(true);
  silence_warnings(); // rank 0 has given the same ones
  for (bool working = true; working;) {
    Worker worker = {.sign_off.record = blank_record()};
    working = post_receive(&worker.letter, INFINITY) && worker.letter.kind == LETTER_JOB;
    if (working)
      work_on_job(&worker);
    bytes_free(&worker.letter.body);
    bytes_free(&worker.parcel);
  }
}
