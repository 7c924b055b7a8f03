// A job on several ranks: rank 0 allocates the tasks and stores the results, and all of them compute.
#pragma once

#include "engine/engine.h"
#include "run/rank_messages.h"
#include "store/output.h"

// Unless the options say otherwise, a node's ranks take its GPUs in turn, and split the cores that they
// share.
BackendOptions place_rank(BackendOptions options, RankAddress address, int gpus, int cores);

BackendOptions rank_options(const RunContext *context);

// A rank drives one device, so this refuses to leave a named one idle.
bool check_node(const Job *job, const RunContext *context, Error *error);

// With this host's name.
RankRecord blank_record(void);

// Chooses this rank's backend and opens the engine on it. Close that whatever the outcome.
bool open_rank(Engine *engine, const Job *job, const RunContext *context, RankRecord *record, Error *error);

// On rank 0, which computes like the others while a second thread answers their messages.
// Runs all tasks that the output lacks. `records` gets one for each rank that takes part.
bool run_on_ranks(const Job *job, Output *output, const RunContext *context, RankRecord *records,
                  Error *error);

// One for a map, which is a single task, and otherwise all.
int ranks_for(const Job *job, const Transport *transport);

// After the last job.
void dismiss_workers(const Transport *transport);

// On every other rank: works on each job that rank 0 sends. A failure is rank 0's to report.
void work_for_root(const Transport *transport, const Callbacks *callbacks);
