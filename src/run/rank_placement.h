// Which part of its node a rank uses.
#ifndef SECTORSIM_RUN_RANK_PLACEMENT_H
#define SECTORSIM_RUN_RANK_PLACEMENT_H

#include "engine/engine.h"
#include "run/rank_messages.h"

// Unless the options say otherwise, a node's ranks take its GPUs in turn, and split the cores that they
// share.
BackendOptions place_rank(BackendOptions options, RankAddress address, int gpus, int cores);

// With this host's name.
RankRecord blank_record(void);

// Chooses this rank's backend and opens the engine on it. Close that whatever the outcome.
bool open_rank(Engine *engine, const Job *job, const RunContext *context, RankRecord *record, Error *error);

#endif
