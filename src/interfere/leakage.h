// Uplink leakage between two networks that falls with the distance in frequency (TR 36.942 clause 5.1.1.3).
// The second network's band lies directly above the first's. A UE leaks at the ACIR into as many RBs beyond
// its own as it has, and less into the rest.
#pragma once

#include "interfere/coexistence_step.h"

// How many RBs lie between a band and the other network's.
MODEL uint32_t rbs_to_border(const CoexistenceStep *step, RbGroup band, uint32_t network) {
  return network ? band.first_rb : step->rbs - band.first_rb - band.rbs;
}

// The nearest of each UE's bands comes last.
MODEL void find_edges(const CoexistenceStep *step, uint32_t drop, uint32_t sector) {
  uint32_t network = sector >= step->own_sectors;
  for (uint32_t turn = 0; turn < step->bands; turn++) {
    uint32_t band = network ? step->bands - 1 - turn : turn;
    size_t sent = sector_band(step, drop, sector, band);
    for (uint32_t layer = 0; layer < uplink_layers(step, sent); layer++)
      step->arrays.edge_rbs[(size_t)drop * step->up.ues + uplink_ue(step, sent, layer)] =
          (uint16_t)rbs_to_border(step, band_at(step, band), network);
  }
}

// Over the noise for 1 mW on an RB, with the ACIR.
MODEL float mean_uplink_gain(const CoexistenceStep *step, uint32_t drop, uint32_t ue, uint32_t sector) {
  if (step->mean_gains)
    return step->mean_gains[((size_t)drop * step->up.ues + ue) * step->linked_sectors + sector];
  Batch batch = step->drop.batch;
  batch.stride = step->link_stride;
  const Link *link = batch_link(step->links, &batch, step->linked_sectors, drop, ue, sector);
  return link->gain / step->link_scales[link->offset & 1];
}

// The mean over the band's RBs.
MODEL float hear_leakage(const CoexistenceStep *step, uint32_t drop, uint32_t sector, uint32_t band) {
  uint32_t network = sector >= step->own_sectors, first = network ? 0 : step->own_ues,
           end = step->own_ues + (network ? 0 : step->second_ues);
  RbGroup group = band_at(step, band);
  float sum = 0.0f, width = (float)group.rbs, gap = (float)rbs_to_border(step, group, network);
  for (uint32_t place = first; place < end; place++) {
    const UeState *ue = &step->up.mac.ues[(size_t)drop * step->up.ues + place];
    if (!ue->rbs)
      continue;
    float reach = (float)ue->rbs - (float)step->arrays.edge_rbs[(size_t)drop * step->up.ues + ue->ue];
    float near = clamp_float(reach - gap, 0.0f, width) / width;
    sum = fmaf(ue->power_mw * mean_uplink_gain(step, drop, ue->ue, sector),
               fmaf(1.0f - near, step->model.far_leakage, near), sum);
  }
  if (step->measured && step->up.own_share > 0.0f)
    step->arrays.leakage_sums[sector_band(step, drop, sector, band)] += (double)sum * group.rbs;
  return sum;
}
