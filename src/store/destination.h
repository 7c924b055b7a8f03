// What becomes of an earlier output or checkpoint where a job is to be written. docs/long-jobs.md has the
// table.
#pragma once

#include "store/checkpoint.h"

#define CHECKPOINT_ENDING ".checkpoint"

typedef struct {
  const char *path; // NULL to keep the results in memory
  bool replace;     // an earlier result; without `resume`, also a checkpoint
  bool resume;
} Destination;

// Sets `finished` if the output exists and is this scenario's result. Refuses one that may not be replaced.
bool check_existing_output(const Destination *destination, const Scenario *scenario, bool *finished,
                           const Callbacks *callbacks, Error *error);

// Reads the checkpoint, if there is one to resume. Refuses one that may not be replaced.
bool read_existing_checkpoint(const Destination *destination, const Scenario *scenario,
                              const OutputSpec *spec, Checkpoint *checkpoint, Error *error);

// For a checkpoint that cannot be used.
void advise_on_checkpoint(const char *path, Error *error);

// Removes the checkpoint of a finished output, which a kill may have left.
void tidy_finished(const char *path);

// Refuses to write over a file that the scenario reads.
bool check_inputs_are_kept(const Scenario *scenario, const char *path, Error *error);

// For a job that writes several files.
enum { MAX_FOLDER_BYTES = 4096 - sizeof(ShortText) };
bool check_folder(const char *folder, Error *error);
bool make_folder(const char *folder, Error *error);

// Warns of a name whose ending promises another format than `written`.
void warn_of_ending(const char *path, const char *written, const Callbacks *callbacks);
