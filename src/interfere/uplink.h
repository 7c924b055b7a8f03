// The uplink: the interference that each sector receives from the UEs that the others have scheduled.
// Links and their fading are the downlink's.
#pragma once

#include "interfere/interference.h"
#include "schedule/state.h"

typedef struct {
  Fading fading;
  Batch batch; // of one slot
  uint32_t sector_count, linked_sectors, rbs;
  const LinkRow *links;       // their gains are for 1 mW
  const SectorState *sectors; // [drop][sector]
  const Grant *grants;        // [drop][sector][rb]
  float *interference;        // [drop][sector][rb], over the noise
  SectorRange stepped;
} UplinkStep;

MODEL const Grant *sector_grants(const UplinkStep *step, uint32_t drop, uint32_t sector) {
  return step->grants + ((size_t)drop * step->sector_count + sector) * step->rbs;
}

MODEL const Link *uplink_link(const UplinkStep *step, uint32_t drop, uint32_t ue, uint32_t sector) {
  return batch_link(step->links, &step->batch, step->linked_sectors, drop, ue, sector);
}

// A lane's senders ascend from this one to sector_count or beyond. An interferer receives from none.
MODEL uint32_t first_sender(const UplinkStep *step, uint32_t receiver, uint32_t lane) {
  return receiver < step->linked_sectors ? lane : step->sector_count;
}

// Passing over the sectors without UEs keeps the cost linear in the sectors.
MODEL uint32_t next_sender(const UplinkStep *step, uint32_t drop, uint32_t sender) {
  return step->sectors[(size_t)drop * step->sector_count + sender].next_sender;
}

typedef struct {
  UplinkStep uplink;
  uint32_t first_ue; // of those that count
  const UeState *ues;
  SectorCounters *counters; // [drop][sector]
} AggressorStep;

// The energy that a sector has received from the aggressors' UEs, without fast fading, over one RB's noise.
MODEL void sum_aggressor_energy(const AggressorStep *step, size_t cell) {
  const UplinkStep *uplink = &step->uplink;
  uint32_t drop = (uint32_t)(cell / uplink->sector_count), sector = (uint32_t)(cell % uplink->sector_count);
  double energy = 0.0;
  for (uint32_t place = step->first_ue; sector < uplink->linked_sectors && place < uplink->batch.ues;
       place++) {
    const UeState *ue = &step->ues[(size_t)drop * uplink->batch.ues + place];
    const Link *link = uplink_link(uplink, drop, ue->ue, sector);
    energy += ue->counters.power_mw * link->gain /
              (link->offset & 1 ? uplink->fading.scale_with_ray : uplink->fading.scale_without_ray);
  }
  step->counters[cell].aggressor_energy = energy;
}
