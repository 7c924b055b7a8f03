#include "ranks/leader.h"

#include "dispatch/ledger.h"
#include "ranks/placing.h"

#define WATCH_S 0.02

typedef struct {
  Ledger ledger;
  int ranks, working;  // the second counts the workers that have not signed off
  RankRecord *records; // until a rank signs off, `tasks` counts those dealt to it
  bool lost_results;   // so that no piece may count as finished any more
} Leader;

int ranks_for(const Job *job) {
  return job->is_map ? 1 : post_address().ranks;
}

static void tell_workers(int ranks, LetterKind kind, const Bytes *body) {
  for (int rank = 1; rank < ranks; rank++)
    post_send(rank, (int)kind, body);
}

void dismiss_workers(void) {
  tell_workers(post_address().ranks, LETTER_QUIT, NULL);
}

// The worker waits for an answer whatever has gone wrong.
static bool answer_take(Leader *leader, const Letter *letter, Error *error) {
  RankRecord *record = &leader->records[letter->from];
  Appetite appetite;
  bool read = read_value(letter, &appetite, sizeof appetite, error);
  Piece piece = read ? ledger_deal(&leader->ledger, appetite, record->tasks == 0) : (Piece){0, 0};
  record->tasks += piece.count;
  send_value(letter->from, LETTER_PIECE, &piece, sizeof piece);
  return read;
}

static bool take_in(Leader *leader, const Letter *letter, Error *error) {
  if (leader->lost_results || !bytes_ok(&letter->body, error))
    return false;
  Sink sink = ledger_sink(&leader->ledger);
  if (letter->kind == LETTER_SLABS)
    return unpack_slabs(&letter->body, &sink, error);
  BytesReader reader = bytes_reader(&letter->body);
  const Piece *piece = bytes_take_sized(&reader, sizeof *piece);
  Carry carry = carry_unpack(leader->ledger.output->job, &reader);
  return (!reader.damaged || fail(error, DIFFERENT_BUILDS)) &&
         ledger_hand_in(&leader->ledger, *piece, &carry, error);
}

static bool take_sign_off(Leader *leader, const Letter *letter, Error *error) {
  SignOff sign_off;
  leader->working--;
  if (!read_value(letter, &sign_off, sizeof sign_off, error))
    return false;
  leader->records[letter->from] = sign_off.record;
  return sign_off.error.status == STATUS_OK ||
         fail(error, "rank %d on %s: %s", letter->from, sign_off.record.host.text, sign_off.error.message);
}

static void read_letter(Leader *leader, const Letter *letter) {
  Error error = {0};
  if (letter->kind == LETTER_TAKE)
    answer_take(leader, letter, &error);
  else if (letter->kind == LETTER_SIGN_OFF)
    take_sign_off(leader, letter, &error);
  else
    leader->lost_results = !take_in(leader, letter, &error);
  if (error.status != STATUS_OK)
    ledger_fail(&leader->ledger, &error);
}

static void *answer_letters(void *context) {
  Leader *leader = context;
  Letter letter = {0};
  for (bool ended = false; !ended || leader->working;) {
    if (leader->working && post_receive(&letter, WATCH_S))
      read_letter(leader, &letter);
    if (!ended && (!ledger_watch(&leader->ledger, &(Error){0}) || !leader->working)) {
      tell_workers(leader->ranks, LETTER_END, NULL);
      ended = true;
    }
  }
  bytes_free(&letter.body);
  return NULL;
}

static bool start_clerk(pthread_t *clerk, Leader *leader, Error *error) {
  int problem = pthread_create(clerk, NULL, answer_letters, leader);
  return !problem || fail(error, "cannot start a thread: %s", strerror(problem));
}

static bool send_job(const Job *job, const Terms *terms, int ranks, Error *error) {
  Bytes body = {0};
  if (ranks > 1)
    pack_job(&body, terms, job->scenario.recipe);
  bool packed = bytes_ok(&body, error);
  if (packed)
    tell_workers(ranks, LETTER_JOB, &body);
  bytes_free(&body);
  return packed;
}

// The job goes out first, so that all ranks start their devices at the same time.
bool lead_job(Output *output, const Terms *terms, const Observer *observer, RankRecord *records,
              Error *error) {
  int ranks = ranks_for(output->job);
  if (!send_job(output->job, terms, ranks, error))
    return false;
  Leader leader = {.ranks = ranks, .working = ranks - 1, .records = records};
  Engine engine;
  Error own = {0};
  records[0] = blank_record();
  bool opened = open_rank(&engine, output->job, terms, &records[0], &own);
  ledger_open(&leader.ledger, output, ranks, terms->checkpoint_s);
  pthread_t clerk;
  if (opened && (ranks == 1 || start_clerk(&clerk, &leader, &own))) {
    records[0].tasks = ledger_work(&leader.ledger, &engine, observer);
    if (ranks > 1)
      pthread_join(clerk, NULL);
  } else {
    ledger_fail(&leader.ledger, &own);
    answer_letters(&leader);
  }
  engine_close(&engine);
  return ledger_end(&leader.ledger, error);
}
