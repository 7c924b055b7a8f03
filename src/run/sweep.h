// Runs every combination of some keys' values into a folder, and writes summary.csv there.
#pragma once

#include "run/crossing.h"
#include "run/run.h"
#include "run/sweep_table.h"

typedef struct {
  char text[4096];
} FileName;

// Starts zeroed, but for the first four members.
typedef struct {
  ConfigSource source;
  RunContext context;
  const char *folder; // NULL to write nothing
  const char *until;  // a criterion to solve for, or NULL
  Variations variations;
  SweepTable table;
  FileName summary_path, crossings_path;
  Criterion criterion;
  Crossing *crossings; // one for each combination of all keys but the last
  size_t crossing_count;
  size_t skipped, simulated;

  const char **overrides; // those of the source, then those of one combination

  Estimate latest; // the metric of run_between
  bool warned_of_ranges, has_checkpoint;
} Sweep;

// `options` are KEY=VALUES. Free the sweep whatever the outcome.
bool run_sweep(Sweep *sweep, const char *const *options, size_t count, Error *error);
void sweep_free(Sweep *sweep);

// With `until`:
const Variation *sought_key(const Sweep *sweep);
ShortText other_keys_label(const Sweep *sweep, size_t crossing);
// A crossing as named numbers. False past the last.
bool crossing_figure(const Sweep *sweep, size_t crossing, size_t index, const char **name, double *value);
char *crossings_text(const Sweep *sweep, Error *error); // until.csv; the caller frees it

// Its steps.
bool check_sought_values(const Sweep *sweep, Error *error);
bool read_metric(const Criterion *criterion, const Summary *summary, Estimate *estimate, Error *error);
// Runs a combination with another value of the last key, unless that is finished.
bool run_between(Sweep *sweep, size_t combination, const char *value, Estimate *metric, Error *error);
bool find_crossings(Sweep *sweep, Error *error);
