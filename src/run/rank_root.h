// Rank 0 works like the others, while a second thread answers their messages.
#ifndef SECTORSIM_RUN_RANK_ROOT_H
#define SECTORSIM_RUN_RANK_ROOT_H

#include "engine/engine.h"
#include "run/rank_messages.h"
#include "store/output.h"

// Runs all tasks that the output lacks. `records` gets one for each rank that takes part.
bool run_on_ranks(const Job *job, Output *output, const RunContext *context, RankRecord *records,
                  Error *error);

// One for a map, which is a single task, and otherwise all.
int ranks_for(const Job *job, const Transport *transport);

// After the last job.
void dismiss_workers(const Transport *transport);

#endif
