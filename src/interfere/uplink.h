// The uplink: open-loop power control (TS 38.213 clause 7.1.1), and the interference that each sector hears
// from the UEs that the others have scheduled. Links and their fading are the downlink's.
#ifndef SECTORSIM_INTERFERE_UPLINK_H
#define SECTORSIM_INTERFERE_UPLINK_H

#include "interfere/interference.h"

typedef struct {
  float rb_p0_dbm; // P0 over one RB, which may be wider than 180 kHz
  float alpha, max_power_mw;
} PowerControl;

// On one RB alone.
MODEL float rb_power_mw(const PowerControl *control, float coupling_loss_db) {
  return min_float(from_db(fmaf(control->alpha, coupling_loss_db, control->rb_p0_dbm)),
                   control->max_power_mw);
}

// The fewest RBs on which a UE reaches its maximum power; more would only thin it out.
MODEL uint32_t max_uplink_rbs(const PowerControl *control, float single_rb_mw, uint32_t band_rbs) {
  return (uint32_t)ceilf(min_float(control->max_power_mw / single_rb_mw, (float)band_rbs));
}

MODEL float power_per_rb_mw(const PowerControl *control, float single_rb_mw, uint32_t rbs) {
  return min_float(single_rb_mw, control->max_power_mw / (float)rbs);
}

// Who has one RB of one sector in this slot.
typedef struct {
  alignas(8) int32_t local_ue; // among the sector's UEs; negative for none
  uint32_t ue;
  float power; // uplink: mW. Downlink: against the sector's power spread over the whole band
} Grant;

typedef struct {
  Fading fading;
  Batch batch; // of one slot
  uint32_t sector_count, rbs;
  const LinkRow *links; // their gains are for 1 mW
  const Grant *grants;  // [drop][sector][rb]
  float *interference;  // [drop][sector][rb], over the noise
} UplinkStep;

MODEL const Grant *sector_grants(const UplinkStep *step, uint32_t drop, uint32_t sector) {
  return step->grants + ((size_t)drop * step->sector_count + sector) * step->rbs;
}

MODEL const Link *uplink_link(const UplinkStep *step, uint32_t drop, uint32_t ue, uint32_t sector) {
  return batch_link(step->links, &step->batch, step->sector_count, drop, ue, sector);
}

#endif
