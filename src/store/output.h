// A run's HDF5 file, from its creation through its checkpoints to its name.
#ifndef SECTORSIM_STORE_OUTPUT_H
#define SECTORSIM_STORE_OUTPUT_H

#include "results/summary.h"
#include "store/destination.h"
#include "store/hdf5_io.h"
#include "store/staged_file.h"

typedef struct {
  const Job *job;
  StagedFile staged;
  H5File file;
  char *checkpoint_path;
  Checkpoint now; // what the next checkpoint will hold
  uint64_t saved_tasks;
  double saved_share;
  size_t unsynced_bytes;
  bool sync_failed; // a sync has failed, so that no later one can be trusted
} Output;

// What goes under /run.
typedef struct {
  ShortText backend, device;
  int32_t ranks;
  double simulation_s, total_s;
} RunRecord;

// Makes the partial file, or takes it up where the checkpoint left it. Close the output whatever the outcome.
bool output_open(Output *output, const Job *job, const Destination *destination, Error *error);
// The partial file stays only if it has a checkpoint.
void output_close(Output *output);

Sink output_sink(Output *output);

// Once all of the piece's results have gone through the sink.
bool output_add_range(Output *output, TaskRange range, const JobTotals *totals, Error *error);

// Writes a checkpoint, unless no piece is new.
bool output_save(Output *output, Error *error);

// After the last piece.
bool output_summarise(Output *output, Summary *summary, int threads, Error *error);
// Adds the summary, and gives the file its name.
bool output_finish(Output *output, const Summary *summary, const RunRecord *record, Error *error);

// Of an output that check_existing_output has found finished.
bool output_read_summary(const char *path, const Job *job, Summary *summary, RunRecord *record, int threads,
                         Error *error);

#endif
