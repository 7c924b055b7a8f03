// What becomes of an earlier output or checkpoint where a job is to be written. docs/long-jobs.md has the
// table.
#ifndef SECTORSIM_STORE_DESTINATION_H
#define SECTORSIM_STORE_DESTINATION_H

#include "store/checkpoint.h"

#define CHECKPOINT_ENDING ".checkpoint"

typedef struct {
  const char *path;
  bool replace; // an earlier result; without `resume`, also a checkpoint
  bool resume;
} Destination;

// Sets `finished` if the output is there, and may stand for this job's result. It refuses one that is in the
// way.
bool check_existing_output(const Destination *destination, const Job *job, bool *finished, Error *error);

// Reads the checkpoint into a new one, if there is one to go on from. It refuses one that is in the way.
bool read_existing_checkpoint(const Destination *destination, const Job *job, Checkpoint *checkpoint,
                              Error *error);

// For a checkpoint that cannot be used.
void advise_on_checkpoint(const char *path, Error *error);

// Removes the checkpoint of an output that has taken its name, which a kill may have left.
void tidy_finished(const char *path);

#endif
