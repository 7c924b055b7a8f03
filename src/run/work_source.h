// Where a rank gets its tasks and sends its results: the RunState itself on rank 0, and messages to it on the
// others.
#pragma once

#include "engine/engine.h"

// In tasks.
typedef struct {
  uint64_t wanted;
  uint64_t least; // fewer would leave the device idle
} RequestSize;

typedef struct {
  void *context;
  // The range is empty when there is no more for this rank.
  bool (*take)(void *context, RequestSize request, TaskRange *range, Error *error);
  // After all of its results have gone through the sink.
  bool (*complete)(void *context, TaskRange range, const JobTotals *totals, Error *error);
  Sink sink;
  Observer observer; // of the current range
} WorkSource;

// Takes ranges and runs them until there are no more. It sizes each to end within `longest_s`, where it can.
bool run_task_ranges(const WorkSource *source, Engine *engine, double longest_s, Error *error);
