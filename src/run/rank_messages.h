// The messages between ranks. Rank 0 runs the command, and alone reads and writes files; the others
// work for it.
#pragma once

#include "engine/backends.h"
#include "results/fields.h"
#include "run/context.h"

// Each job is a JOB, then any number of REQUEST, RANGE, SLABS and COMPLETE, and then a STATUS and an END in
// either order.
typedef enum {
  // From rank 0
  MESSAGE_JOB,   // the version, the RunOptions and the InputBundle
  MESSAGE_RANGE, // the answer to a REQUEST: a TaskRange
  MESSAGE_END,   // of this job, whether it is finished or not
  MESSAGE_QUIT,  // there is no further job
  // To rank 0
  MESSAGE_REQUEST,  // a RequestSize
  MESSAGE_SLABS,    // for each, its field's index, its Slab and its values
  MESSAGE_COMPLETE, // a TaskRange and its JobTotals
  MESSAGE_STATUS,   // a RankStatus
} MessageKind;

#define DIFFERENT_BUILDS "the ranks run different builds of sectorsim"

typedef struct {
  ShortText host, backend, device;
  int gpu; // -1 for none
  uint64_t tasks;
} RankRecord;

typedef struct {
  Error error;
  RankRecord record;
} RankStatus;

void pack_job(Bytes *body, const RunOptions *run_options, const InputBundle *inputs);
// Free the network whatever the outcome.
bool unpack_job(const Bytes *body, RunOptions *run_options, Network *network, Error *error);

void pack_slab(Bytes *body, const Field *field, const Slab *slab, const void *values);
bool unpack_slabs(const Bytes *body, const Sink *sink, Error *error);

// A message whose body is one struct. Sending it needs no memory, so it works when that has run out.
void send_value(const Transport *transport, int to, MessageKind kind, const void *value, size_t size);
bool read_value(const Message *message, void *value, size_t size, Error *error);
