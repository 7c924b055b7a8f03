// Which part of its node a rank uses.
#ifndef SECTORSIM_RANKS_PLACING_H
#define SECTORSIM_RANKS_PLACING_H

#include "engine/engine.h"
#include "ranks/letters.h"

// Unless the terms say otherwise, a node's ranks take its GPUs in turn, and split the cores that they share.
BackendOptions place_rank(const Terms *terms, Address address, int gpus, int cores);

// With this host's name.
RankRecord blank_record(void);

// Chooses this rank's backend and opens the engine on it. Close that whatever the outcome.
bool open_rank(Engine *engine, const Job *job, const Terms *terms, RankRecord *record, Error *error);

#endif
