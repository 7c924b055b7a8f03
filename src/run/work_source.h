// Where a rank gets its work and leaves its results: the ledger itself on rank 0, and letters to it on the
// others.
#ifndef SECTORSIM_RUN_WORK_SOURCE_H
#define SECTORSIM_RUN_WORK_SOURCE_H

#include "engine/engine.h"

// In tasks.
typedef struct {
  uint64_t wanted;
  uint64_t least; // fewer would leave the device idle
} RequestSize;

typedef struct {
  void *context;
  // The piece is empty when there is no more for this rank.
  bool (*take)(void *context, RequestSize request, TaskRange *range, Error *error);
  // After all of its results have gone through the sink.
  bool (*complete)(void *context, TaskRange range, const JobTotals *totals, Error *error);
  Sink sink;
  Observer observer; // of the piece in hand
} WorkSource;

// Takes pieces and runs them until there are no more. It sizes each to end within `longest_s`, where it can.
bool run_task_ranges(const WorkSource *source, Engine *engine, double longest_s, Error *error);

#endif
