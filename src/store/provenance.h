// The input bundle that an output holds, from which its job can be run again.
#pragma once

#include "config/input_bundle.h"
#include "store/hdf5_io.h"

// A hash of the job's fingerprint, which is the same wherever its input files lie.
#define STAMP_PATH "/run/fingerprint"
bool provenance_stamp(H5File *file, const Scenario *scenario, Error *error);

// As attributes alone, so that outputs with and without them have the same datasets.
void provenance_write(H5File *file, const InputBundle *inputs);

// Version 0.1.0 stored the config, but no files. Free the bundle whatever the outcome.
bool provenance_read(H5File *file, InputBundle *inputs, Error *error);

// Opens the output at `path` to read that.
bool provenance_load(const char *path, InputBundle *inputs, const Callbacks *callbacks, Error *error);

// Refuses an output that the scenario would not give again.
bool provenance_matches(H5File *file, const Scenario *scenario, Error *error);

// Refuses the work at `path` if its version got a result of this job wrong.
bool check_not_corrected(const Scenario *scenario, const char *version, const char *path, Error *error);
