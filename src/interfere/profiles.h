// A fading profile as the taps that the tables are built from.
#pragma once

#include "config/scenario.h"
#include "interfere/fading.h"

typedef struct {
  uint32_t count; // 0 for no fading
  double delay_ns[MAX_TAPS];
  double share[MAX_TAPS]; // of the scattered power
  RayRule ray_rule;
  double k_factor;
} TapSet;

TapSet profile_taps(const Scenario *scenario);
