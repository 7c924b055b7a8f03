// Runs slots one after another: schedule, interfere, receive. The host only queues the steps; nothing comes
// back to it until the batch is over.
#pragma once

#include "engine/link_model.h"

// The memory that the MAC layer keeps for a batch's drops.
size_t mac_bytes(const RunPlan *plan, const Batch *batch);

void queue_scheduled_slots(const Runner *runner, const Batch *batch, const Results *results);

// Its steps, for a caller that acts between them. The first returns the batch's first slot.
MacStep begin_slots(const Runner *runner, const Batch *batch, const Results *results);
void queue_slot(const Runner *runner, MacStep *step, const Results *results, unsigned parts);
// The same, for a caller that sets the step's HARQ process and reports itself.
void queue_slot_parts(const Runner *runner, MacStep *step, const Results *results, unsigned parts,
                      Feedback feedback);
void end_slots(const Runner *runner, MacStep step);
