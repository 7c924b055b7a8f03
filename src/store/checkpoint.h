// PATH.checkpoint says which tasks' results are safely in PATH.partial, and holds all else that is needed to
// resume.
#pragma once

#include "results/job_totals.h"
#include "results/tasks.h"

// Of some bytes of the partial file.
typedef struct {
  uint64_t offset, size, hash;
} RegionChecksum;

typedef struct {
  TaskRange range;
  uint64_t checksum; // as store/value_checksums.h has it
} CheckedRange;

typedef struct {
  TaskSet finished;
  Bytes checked;    // those tasks as CheckedRanges; empty in format 1
  TaskSet counted;  // they, and any whose values were damaged later
  JobTotals totals; // of the counted tasks
  double simulation_s;
  RegionChecksum stamp;  // of the fingerprint's hash, which differs in another job's partial file
  RegionChecksum newest; // format 1: of the last finished drop, which an older copy of that file lacks
  Bytes metadata;
} Checkpoint;

// With nothing finished. Free it whatever the outcome.
bool checkpoint_create(Checkpoint *checkpoint, const OutputSpec *spec, Error *error);
void checkpoint_free(Checkpoint *checkpoint);

// Adds the range to `finished` and `checked`.
bool checkpoint_add(Checkpoint *checkpoint, CheckedRange range, Error *error);

// Replaces the last one in a single step.
bool checkpoint_write(const Checkpoint *checkpoint, const Scenario *scenario, const OutputSpec *spec,
                      const char *path, Error *error);

// Reads into one from checkpoint_create. It refuses one that is damaged, or of another config, other input
// files or other results.
bool checkpoint_read(Checkpoint *checkpoint, const Scenario *scenario, const OutputSpec *spec,
                     const char *path, Error *error);
