// PATH.checkpoint says which tasks' results are safely in PATH.partial, and holds all else that is needed to
// go on.
#ifndef SECTORSIM_STORE_CHECKPOINT_H
#define SECTORSIM_STORE_CHECKPOINT_H

#include "results/job_totals.h"
#include "results/tasks.h"

// Some bytes of the partial file.
typedef struct {
  uint64_t offset, size, hash;
} RegionChecksum;

typedef struct {
  TaskSet finished;
  JobTotals totals; // of those tasks
  double simulation_s;
  RegionChecksum stamp, newest; // by which another job's file, and an older copy, are told
  Bytes metadata;
} Checkpoint;

// With nothing finished. Free it whatever the outcome.
bool checkpoint_create(Checkpoint *checkpoint, const Job *job, Error *error);
void checkpoint_free(Checkpoint *checkpoint);

// Replaces the last one in a single step.
bool checkpoint_write(const Checkpoint *checkpoint, const Job *job, const char *path, Error *error);

// Into a new one. It refuses one that is damaged, or of another config, other input files or other results.
bool checkpoint_read(Checkpoint *checkpoint, const Job *job, const char *path, Error *error);

#endif
