// Rank 0's account of a run: it deals the tasks, takes in the results, saves checkpoints and keeps the first
// failure. Between ledger_open and ledger_end, any thread may call.
#ifndef SECTORSIM_DISPATCH_LEDGER_H
#define SECTORSIM_DISPATCH_LEDGER_H

#include "dispatch/dealer.h"
#include "store/output.h"

#include <pthread.h>

typedef struct {
  Output *output;
  Dealer dealer;
  pthread_mutex_t lock;
  double checkpoint_s, start_s, saved_s, earlier_s;
  double own_share;     // of the job, done within the piece that this rank has in hand
  uint64_t tried_tasks; // finished when a checkpoint was last tried
  Error failure;
} Ledger;

void ledger_open(Ledger *ledger, Output *output, int ranks, double checkpoint_s);
// False, with the first failure, unless every task is finished.
bool ledger_end(Ledger *ledger, Error *error);

// `first` if the rank has not asked before. After a failure the piece is empty.
Piece ledger_deal(Ledger *ledger, Appetite appetite, bool first);
Sink ledger_sink(Ledger *ledger);
bool ledger_hand_in(Ledger *ledger, Piece piece, const Carry *carry, Error *error);

// Saves a checkpoint when one is due, and heeds a stop signal. False once the run has failed or been stopped.
bool ledger_watch(Ledger *ledger, Error *error);
// Ends the run for all ranks, and saves what is finished.
void ledger_fail(Ledger *ledger, const Error *cause);

// Works on this rank, and returns how many tasks that was. `observer` is told the share of the whole job that
// is done.
uint64_t ledger_work(Ledger *ledger, Engine *engine, const Observer *observer);

#endif
