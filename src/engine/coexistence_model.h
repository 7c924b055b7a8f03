// The steps of coexistence on a runner: their memory, their part of the drop step, and the slots of a job
// with TDD, stepped leakage or victim receivers.
#pragma once

#include "engine/runner.h"
#include "interfere/coexistence_step.h"

size_t coexistence_bytes(const RunPlan *plan, const Batch *batch);

// Without the directions' states.
CoexistenceStep coexistence_step(const Runner *runner, const Batch *batch);

// After the link model's drop step.
void queue_coexistence_drop(const Runner *runner, const Batch *batch);

// The uplink of a TDD job has no steps of its own.
static inline bool needs_coexistence(const OutputSpec *spec) {
  return spec->contents & (HAS_TDD | HAS_STEPPED_LEAKAGE | HAS_RECEIVERS);
}

void queue_coexistent_slots(const Runner *runner, const Batch *batch, int buffer);
