// One run or map, from its config to its finished output.
#pragma once

#include "run/rank_messages.h"
#include "store/output.h"

// It must stay where it was made.
typedef struct {
  Network network;
  Job job;
  Output output;
  bool was_finished; // by an earlier run, whose output stands
  double resumed_share;
  RunRecord record;
  int devices;       // of this process that take part
  RankRecord *ranks; // one for each rank, or for each device of a lone one
  Summary summary;
  // From check_batches:
  BackendEntry backend;
  size_t working_bytes;
} Run;

static inline int record_count(const Run *run) {
  return run->devices > 1 ? run->devices : run->record.ranks;
}

// The whole life of a run. `path` may be NULL. Free the run whatever the outcome.
bool simulate(Run *run, const ConfigSource *source, Planner *plan, const char *path,
              const RunContext *context, Error *error);
void run_free(Run *run);

// Its steps that other commands use too.
bool load_and_plan(Run *run, const ConfigSource *source, Planner *plan, const Callbacks *callbacks,
                   Error *error);
bool check_destination(Run *run, const char *path, const RunContext *context,
                       Error *error); // sets was_finished
bool read_finished(Run *run, const char *path, const RunContext *context, Error *error);

// Chooses the backend, and refuses a job whose smallest batch does not fit it on each device.
bool check_batches(Run *run, const RunContext *context, Error *error);

// False if no link was outside the model's range.
bool warn_of_ranges(const Run *run, const Callbacks *callbacks);
