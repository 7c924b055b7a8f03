// Builds the whole-number tables that interfere/fading.h reads.
#pragma once

#include "config/scenario.h"
#include "interfere/fading.h"

bool fading_build(Fading *fading, const Scenario *scenario, uint32_t rbs, Error *error);
void fading_free(Fading *fading);

static inline size_t phasor_count(uint32_t rbs) {
  return (size_t)divide_up(rbs, 2) * MAX_TAPS;
}
