// A run's HDF5 file.
#ifndef SECTORSIM_STORE_OUTPUT_H
#define SECTORSIM_STORE_OUTPUT_H

#include "results/summary.h"
#include "store/hdf5_io.h"
#include "store/staged_file.h"

typedef struct {
  StagedFile staged;
  H5File file;
  size_t unsynced_bytes;
} Output;

// What goes under /run.
typedef struct {
  const char *backend, *device;
  double simulation_s, total_s;
} RunRecord;

// Close the output whatever the outcome.
bool output_create(Output *output, const Job *job, const char *path, bool replace, Error *error);
void output_close(Output *output);

Sink output_sink(Output *output);
Source output_source(Output *output);

// Adds the summary, and gives the file its name.
bool output_finish(Output *output, const Job *job, const Summary *summary, const RunRecord *record,
                   Error *error);

#endif
