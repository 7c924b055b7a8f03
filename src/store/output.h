// A run's HDF5 file: created as PATH.partial, filled, checkpointed, and renamed when it is complete. Or the
// same file in memory, without checkpoints.
#pragma once

#include "results/summary.h"
#include "store/destination.h"
#include "store/hdf5_io.h"
#include "store/staged_file.h"

typedef struct {
  const Network *network;
  const OutputSpec *spec;
  bool on_disk, resumable;
  StagedFile staged;
  H5File file;
  char *checkpoint_path;
  Checkpoint now;      // what the next checkpoint will hold
  uint64_t *checksums; // by task, of the values written by this run; NULL unless it is resumable
  uint64_t saved_tasks;
  double saved_share;
  size_t unsynced_bytes;
  bool sync_failed; // so that no later sync can be trusted
} Output;

// What goes under /run.
typedef struct {
  ShortText backend, device;
  int32_t ranks;
  double simulation_s, total_s;
} RunRecord;

// Creates the partial file, or resumes it from its checkpoint. Close the output whatever the outcome.
bool output_open(Output *output, const Network *network, const OutputSpec *spec,
                 const Destination *destination, const Callbacks *callbacks, Error *error);
// Opens one that check_existing_output has found finished, to read it.
bool output_open_finished(Output *output, const Network *network, const OutputSpec *spec, const char *path,
                          RunRecord *record, Error *error);
// The partial file stays only if it has a checkpoint.
void output_close(Output *output);

Sink output_sink(Output *output);

// Once all of the range's results have gone through the sink. All of its tasks are in `now.counted`, or none.
bool output_add_range(Output *output, TaskRange range, const JobTotals *totals, Error *error);

// Writes a checkpoint, unless no task is new.
bool output_save(Output *output, Error *error);

// After the last range: writes the results that span drops.
bool output_write_totals(Output *output, Error *error);
bool output_summarise(Output *output, Summary *summary, int threads, const Callbacks *callbacks,
                      Error *error);
// Adds the summary, and renames the file. It can then be read through `file`.
bool output_finish(Output *output, const Summary *summary, const RunRecord *record, Error *error);
