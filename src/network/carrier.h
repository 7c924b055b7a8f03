// The carrier's numerology: TS 38.211 clause 4.
#pragma once

#include "config/scenario.h"

#define SUBCARRIERS_PER_RB 12

static inline double rb_bandwidth_hz(const CarrierSettings *carrier) {
  return SUBCARRIERS_PER_RB * 1e3 * (double)carrier->subcarrier_khz;
}

static inline double slot_seconds(const CarrierSettings *carrier) {
  return 15e-3 / (double)carrier->subcarrier_khz;
}

// 0 if LTE has no such channel.
uint32_t lte_resource_blocks(double bandwidth_mhz);

// With its guard bands. A count of RBs that no 3GPP channel has gets none.
double channel_bandwidth_hz(const CarrierSettings *carrier);

bool count_resource_blocks(const Scenario *scenario, uint32_t *rbs, Error *error);
