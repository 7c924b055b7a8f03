// From a config to a checked plan of changes, as the files of one folder. docs/optimise.md describes them.
#pragma once

#include "engine/search_table.h"
#include "run/run.h"

#define PLAN_FILE "plan.cfg"
#define CHANGES_FILE "changes.csv"
#define GAINS_FILE "gains.csv"
#define REPORT_FILE "report.html"

// In the units of gains.csv.
typedef struct {
  const char *check, *quantity, *unit, *gain_unit;
  double before, after, gain, ci95;
  uint32_t drops, ues;
} Gain;

typedef struct {
  uint32_t sector;
  double cumulative_gain, coverage; // on fresh drops, with the changes before it; NaN if they were not tried
} Change;

enum { MAX_GAINS = 8, SEARCH_GAIN = 0, FRESH_GAIN = 1 };

// The caller sets the first three members. It must stay where it was made.
typedef struct {
  ConfigSource source;
  RunContext context;
  const char *folder; // with NULL nothing is written

  Run original; // loaded and planned only
  SearchSpace space;
  BackendEntry backend;
  Goal goal;
  Setting *plan;
  Change *changes;
  uint32_t change_count, gain_count;
  Gain gains[MAX_GAINS];
  Bytes overrides; // KEY=VALUE, which make the plan of the original
  char *plan_text;
  double search_s;
} Optimisation;

// A stop during the search still writes the best plan so far. Free it whatever the outcome.
bool optimise(Optimisation *it, Error *error);
void optimisation_free(Optimisation *it);

// ---- Its steps that have files of their own

Gain objective_gain(const Optimisation *it, const char *check, const Scoring *scoring, Comparison comparison);

// Refuses a folder that holds an earlier plan, unless that may be replaced.
bool check_plan_folder(const Optimisation *it, Error *error);
bool write_plan(Optimisation *it, Error *error);
bool write_gains(const Optimisation *it, Error *error);
// The caller frees these.
char *changes_text(const Optimisation *it, Error *error);
char *gains_text(const Optimisation *it, Error *error);
char *plan_file(const Optimisation *it, const char *name, Error *error);

// Runs and maps the network before and after, into the folder.
bool simulate_checks(Optimisation *it, Error *error);

// The config with more KEY=VALUE: the plan's if `planned`, then those of `more`, which may be NULL. The
// caller frees its `overrides`.
bool extend_source(ConfigSource *source, const Optimisation *it, bool planned, const Bytes *more,
                   Error *error);
