// Where a rank gets its work and leaves its results: the ledger itself on rank 0, and letters to it on the
// others.
#ifndef SECTORSIM_DISPATCH_DESK_H
#define SECTORSIM_DISPATCH_DESK_H

#include "engine/engine.h"

// In tasks.
typedef struct {
  uint64_t wanted;
  uint64_t least; // fewer would leave the device idle
} Appetite;

typedef struct {
  void *context;
  // The piece is empty when there is no more for this rank.
  bool (*take)(void *context, Appetite appetite, Piece *piece, Error *error);
  // After all of its results have gone through the sink.
  bool (*hand_in)(void *context, Piece piece, const Carry *carry, Error *error);
  Sink sink;
  Observer observer; // of the piece in hand
} Desk;

// Takes pieces and runs them until there are no more. It sizes each to end within `longest_s`, where it can.
bool work_at(const Desk *desk, Engine *engine, double longest_s, Error *error);

#endif
