// What `run`, `map` and `sweep` share: a job goes through the ranks into a file, and its summary is printed.
#ifndef SECTORSIM_CLI_SIMULATE_H
#define SECTORSIM_CLI_SIMULATE_H

#include "cli/command.h"
#include "run/rank_messages.h"
#include "store/output.h"

typedef struct {
  Summary summary;
  RunRecord record;
  RankRecord *ranks; // record.ranks of them, which the caller frees
  uint64_t links_out_of_range;
  double resumed_share, saved_share; // of the job, in the checkpoint at the start and at the end
} Outcome;

// Without -o, the file is the config's name with `ending`.
bool simulate_to_file(const Arguments *arguments, const Job *job, const char *ending, Error *error);

// The steps of that. The default output is in the current folder.
ShortText default_output(const char *config, const char *ending);
bool can_simulate(const Job *job, const char *path, Error *error);
bool simulate_into(const Arguments *arguments, const Job *job, const Destination *destination,
                   Outcome *outcome, Error *error);
void warn_of_ranges(const Job *job, uint64_t links);

// Refuses to write over a file that the job reads.
bool refuse_overwriting_inputs(const Job *job, const char *path, Error *error);

#endif
