// Decides which tasks a rank gets next. No result depends on it.
#ifndef SECTORSIM_DISPATCH_DEALER_H
#define SECTORSIM_DISPATCH_DEALER_H

#include "dispatch/desk.h"

typedef struct {
  const Job *job;
  const TaskSet *finished;
  uint64_t ranks, unserved; // those that have yet to ask
  uint64_t next, undealt, even_share;
} Dealer;

Dealer dealer_create(const Job *job, const TaskSet *finished, int ranks);

// `first` if the rank has not asked before.
Piece deal(Dealer *dealer, Appetite appetite, bool first);

#endif
