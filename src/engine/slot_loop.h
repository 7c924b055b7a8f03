// Runs slots one after another: schedule, interfere, receive. The host only queues the steps; nothing comes
// back to it until the batch is over.
#pragma once

#include "engine/runner.h"

// The memory that the MAC layer keeps for a batch's drops.
size_t mac_bytes(const RunPlan *plan, const Batch *batch);

void queue_scheduled_slots(const Runner *runner, const Batch *batch, const Results *results);
