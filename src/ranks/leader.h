// Rank 0 works like the others, while a second thread answers their letters.
#ifndef SECTORSIM_RANKS_LEADER_H
#define SECTORSIM_RANKS_LEADER_H

#include "engine/engine.h"
#include "ranks/letters.h"
#include "store/output.h"

// One rank for a map, which is a single task, and otherwise all.
int ranks_for(const Job *job);

// Runs all tasks that the output lacks. `records` gets one for each rank. `observer` sees the whole job.
bool lead_job(Output *output, const Terms *terms, const Observer *observer, RankRecord *records,
              Error *error);

// After the last job.
void dismiss_workers(void);

#endif
