// Open-loop power control in the uplink: TS 38.213 clause 7.1.1.
#pragma once

#include "base/maths.h"

typedef struct {
  float rb_p0_dbm; // P0 over one RB, which may be wider than 180 kHz
  float alpha, max_power_mw;
} PowerControl;

// On one RB alone.
MODEL float rb_power_mw(const PowerControl *control, float p0_offset_db, float coupling_loss_db) {
  return min_float(from_db(fmaf(control->alpha, coupling_loss_db, control->rb_p0_dbm + p0_offset_db)),
                   control->max_power_mw);
}

// The fewest RBs on which a UE reaches its maximum power; more would only thin it out.
MODEL uint32_t max_uplink_rbs(const PowerControl *control, float single_rb_mw, uint32_t band_rbs) {
  return (uint32_t)ceilf(min_float(control->max_power_mw / single_rb_mw, (float)band_rbs));
}

MODEL float power_per_rb_mw(const PowerControl *control, float single_rb_mw, uint32_t rbs) {
  return min_float(single_rb_mw, control->max_power_mw / (float)rbs);
}
