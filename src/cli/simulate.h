// What `run`, `map` and `sweep` share: a job goes through a backend into a file, and its summary is printed.
#ifndef SECTORSIM_CLI_SIMULATE_H
#define SECTORSIM_CLI_SIMULATE_H

#include "cli/command.h"
#include "engine/backends.h"
#include "engine/engine.h"
#include "results/summary.h"

typedef struct {
  Summary summary;
  BackendEntry entry;
  RunFacts facts;
} Outcome;

// Without -o, the file is the config's name with `ending`.
bool simulate_to_file(const Arguments *arguments, const Job *job, const char *ending, Error *error);

// The steps of that. The default output is in the current folder.
Phrase default_output(const char *config, const char *ending);
bool can_simulate(const Job *job, const char *path, Error *error);
bool simulate_into(const Arguments *arguments, const Job *job, const char *path, Outcome *outcome,
                   Error *error);
void warn_of_ranges(const Job *job, uint64_t links);

// Refuses to write over a file that the job reads.
bool spare_inputs(const Job *job, const char *path, Error *error);

#endif
