// Rank 0 works like the others, while a second thread answers their letters.
#ifndef SECTORSIM_RUN_RANK_ROOT_H
#define SECTORSIM_RUN_RANK_ROOT_H

#include "engine/engine.h"
#include "run/rank_messages.h"
#include "store/output.h"

// One rank for a map, which is a single task, and otherwise all.
int ranks_for(const Job *job);

// Runs all tasks that the output lacks. `records` gets one for each rank. `observer` sees the whole job.
bool run_on_ranks(Output *output, const RunOptions *run_options, const Observer *observer,
                  RankRecord *records, Error *error);

// After the last job.
void dismiss_workers(void);

#endif
