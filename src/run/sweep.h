// Runs every combination of some keys' values into a folder, and writes summary.csv there.
#pragma once

#include "run/run.h"
#include "run/sweep_table.h"

typedef struct {
  char text[4096];
} FileName;

// Starts zeroed, but for the first three members.
typedef struct {
  ConfigSource source;
  RunContext context;
  const char *folder; // NULL to write nothing
  Variations variations;
  SweepTable table;
  FileName summary_path;
  size_t skipped, simulated;

  const char **overrides; // those of the source, then those of one combination

  bool warned_of_ranges, has_checkpoint;
} Sweep;

// `options` are KEY=VALUES. Free the sweep whatever the outcome.
bool run_sweep(Sweep *sweep, const char *const *options, size_t count, Error *error);
void sweep_free(Sweep *sweep);
