// Chooses the MCS of each new transport block, from the reported SINR on its RBs.
#pragma once

#include "schedule/traffic.h"

// `sinr` is by RB, here and below.
MODEL void measure_rbs(const Cell *cell, uint32_t local_ue, const float *sinr) {
  float weakest = INFINITY, sum = 0.0f;
  for (uint32_t rb = 0; rb < cell->rules->rbs; rb++)
    if (cell->scratch->rb_owner[rb] == (int32_t)local_ue) {
      weakest = min_float(weakest, sinr[rb]);
      sum += sinr[rb];
    }
  cell->ues[local_ue].weakest_sinr = weakest;
  cell->ues[local_ue].mean_sinr = sum / (float)cell->ues[local_ue].rbs;
}

MODEL float ue_eesm(const Cell *cell, uint32_t local_ue, const float *sinr, const Mcs *mcs) {
  float weakest = cell->ues[local_ue].weakest_sinr, sum = 0.0f;
  for (uint32_t rb = 0; rb < cell->rules->rbs; rb++)
    if (cell->scratch->rb_owner[rb] == (int32_t)local_ue)
      sum += eesm_term(sinr[rb], weakest, mcs->beta);
  return eesm(sum, cell->ues[local_ue].rbs, weakest, mcs->beta);
}

// The effective SINR lies between the weakest RB's and the mean, which decides most cases.
MODEL bool reaches_threshold(const Cell *cell, uint32_t local_ue, const Mcs *mcs, float offset_db) {
  const UeState *ue = &cell->ues[local_ue];
  float needed = mcs->threshold * from_db(-offset_db);
  return ue->weakest_sinr >= needed ||
         (ue->mean_sinr >= needed && ue_eesm(cell, local_ue, cell->scratch->reported_sinr, mcs) >= needed);
}

MODEL bool starts_block(const Cell *cell, uint32_t local_ue) {
  return cell->ues[local_ue].rbs && !is_resending(cell, local_ue);
}

// Every MCS is tried, since EESM's beta jumps with the modulation: one may fail where a higher one passes.
MODEL void start_blocks(const Cell *cell) {
  enum { TRIES = 32 }; // a warp for each UE
  const LinkAdaptation *link = &cell->rules->link;
  FOR_STRIDED (local_ue, cell->ue_count, cell->threads)
    if (starts_block(cell, local_ue))
      measure_rbs(cell, local_ue, cell->scratch->reported_sinr);
  sync_threads();
  FOR_STRIDED (task, cell->ue_count * TRIES, cell->threads) {
    uint32_t local_ue = task / TRIES, mcs = task % TRIES;
    if (mcs >= link->count || !starts_block(cell, local_ue))
      continue;
    if (mcs == 0)
      current_process(cell, local_ue)->outage = !reaches_threshold(cell, local_ue, &link->mcs[0], 0.0f);
    else if (reaches_threshold(cell, local_ue, &link->mcs[mcs], cell->ues[local_ue].offset_db))
      atomic_max(&cell->ues[local_ue].mcs, mcs);
  }
  sync_threads();
  FOR_STRIDED (local_ue, cell->ue_count, cell->threads)
    if (starts_block(cell, local_ue)) {
      UeState *ue = &cell->ues[local_ue];
      // The outer loop skips blocks in outage, so its offset must not apply to them.
      if (current_process(cell, local_ue)->outage)
        ue->mcs = 0;
      current_process(cell, local_ue)->mcs = (uint8_t)ue->mcs;
      current_process(cell, local_ue)->bits = take_bits(cell, ue, block_bits(&link->mcs[ue->mcs], ue->rbs));
    }
}
