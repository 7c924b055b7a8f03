// Runs slots one after another: schedule, interfere, settle. The host only queues the steps; nothing comes
// back to it until the batch is over.
#ifndef SECTORSIM_ENGINE_CLOSED_LOOP_H
#define SECTORSIM_ENGINE_CLOSED_LOOP_H

#include "engine/runner.h"

// The memory that the loop keeps for a batch's drops.
size_t loop_bytes(const Job *job, const Batch *batch);

// `interference` has all but its batch, powers and outputs filled in.
void queue_loop(const Runner *runner, const Batch *batch, const Results *results,
                InterferenceStep interference);

#endif
