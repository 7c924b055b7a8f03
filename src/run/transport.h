// Messages between the ranks of a job. Those from one rank arrive in order. One thread at a time may call.
// Starting MPI is a matter for the whole process, so the command supplies this.
#pragma once

#include "base/bytes.h"

typedef struct {
  int rank, ranks;
  int node_rank;    // among those on the same node
  int core_sharers; // ranks on the node, with this one, that may run on some of its cores
  int node_ranks;   // on the node, with this one
} RankAddress;

typedef struct {
  int from, kind;
  Bytes body; // reused from message to message; `incomplete` if it did not fit in memory
} Message;

typedef struct {
  RankAddress address;
  // One without a body never waits for its receiver. `kind` is from 0 to 1000.
  void (*send)(int to, int kind, const Bytes *body);
  // False if none has come within that time. Waiting takes next to no processor time.
  bool (*receive)(Message *message, double timeout_s);
} Transport;

#define SINGLE_RANK ((Transport){.address = {.ranks = 1, .core_sharers = 1, .node_ranks = 1}})
