// Letters between the ranks of an MPI job. Those from one rank arrive in order. One thread at a time may
// call. Without MPI, or without a launcher, there is one rank and no letter.
#ifndef SECTORSIM_RUN_TRANSPORT_H
#define SECTORSIM_RUN_TRANSPORT_H

#include "base/bytes.h"

typedef struct {
  int rank, ranks;
  int node_rank;    // among those on the same node
  int core_sharers; // ranks on the node, with this one, that may run on some of its cores
} RankAddress;

bool post_open(Error *error);
// Waits for the other ranks.
void post_close(void);

RankAddress post_address(void);

// Whether all ranks give the same value. Every one must ask.
bool post_all_agree(uint64_t value);

// One without a body never waits for its receiver. `kind` is from 0 to 1000.
void post_send(int to, int kind, const Bytes *body);

typedef struct {
  int from, kind;
  Bytes body; // reused from letter to letter; `incomplete` if it did not fit in memory
} Message;

// False if none has come within that time. Waiting takes next to no processor time.
bool post_receive(Message *message, double timeout_s);

#endif
