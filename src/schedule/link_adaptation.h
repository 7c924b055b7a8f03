// Chooses the MCS of each new transport block, from the reported SINR on its RBs.
#pragma once

#include "schedule/traffic.h"

// The SINRs of a sector's blocks. With one antenna an entry is an RB, and belongs to its owner. With several,
// each UE has entries of its own, [subband][layer], which are negative where it has no grant.
typedef struct {
  const float *sinr;
  uint32_t entries, layers; // the last is 0 with one antenna
} BlockSinrs;

MODEL BlockSinrs rb_blocks(const Cell *cell, const float *sinr) {
  BlockSinrs blocks = {sinr, cell->rules->rbs, 0};
  return blocks;
}

MODEL const float *own_sinrs(const Cell *cell, uint32_t local_ue, BlockSinrs blocks) {
  return !blocks.layers ? blocks.sinr : blocks.sinr + (size_t)cell->ues[local_ue].ue * blocks.entries;
}

MODEL uint32_t mark_rbs(const UeState *ue, uint32_t first, uint32_t count) {
  (void)count;
  return ue->rb_marks[first / 32];
}

// Those of the UE's block.
MODEL uint32_t mark_entries(const Cell *cell, uint32_t local_ue, BlockSinrs blocks, uint32_t first,
                            uint32_t count) {
  if (!blocks.layers)
    return mark_rbs(&cell->ues[local_ue], first, count);
  const float *sinr = own_sinrs(cell, local_ue, blocks) + first;
  uint32_t marks = 0;
  for (uint32_t i = 0; i < count; i++)
    marks |= (uint32_t) !(sinr[i] < 0.0f) << i;
  return marks;
}

// How many RBs it stands for.
MODEL uint32_t entry_rbs(const Cell *cell, BlockSinrs blocks, uint32_t entry) {
  return blocks.layers ? cell->rules->bands.groups[entry / blocks.layers].rbs : 1;
}

MODEL void measure_block(const Cell *cell, uint32_t local_ue, BlockSinrs blocks) {
  const float *sinr = own_sinrs(cell, local_ue, blocks);
  float weakest = INFINITY, sum = 0.0f;
  uint32_t count = 0;
  FOR_MARKED (entry, blocks.entries, mark_entries, cell, local_ue, blocks) {
    uint32_t rbs = entry_rbs(cell, blocks, entry);
    weakest = min_float(weakest, sinr[entry]);
    sum += sinr[entry] * (float)rbs;
    count += rbs;
  }
  cell->ues[local_ue].block_rbs = count;
  cell->ues[local_ue].weakest_sinr = weakest;
  cell->ues[local_ue].mean_sinr = sum / (float)count;
}

MODEL float ue_eesm(const Cell *cell, uint32_t local_ue, BlockSinrs blocks, const Mcs *mcs) {
  const float *sinr = own_sinrs(cell, local_ue, blocks);
  float weakest = cell->ues[local_ue].weakest_sinr, sum = 0.0f;
  FOR_MARKED (entry, blocks.entries, mark_entries, cell, local_ue, blocks)
    sum += eesm_term(sinr[entry], weakest, mcs->beta) * (float)entry_rbs(cell, blocks, entry);
  return eesm(sum, cell->ues[local_ue].block_rbs, weakest, mcs->beta);
}

// The effective SINR lies between the weakest entry's and the mean, which decides most cases.
MODEL bool reaches_threshold(const Cell *cell, uint32_t local_ue, BlockSinrs reported, const Mcs *mcs,
                             float offset_db) {
  const UeState *ue = &cell->ues[local_ue];
  float needed = mcs->threshold * from_db(-offset_db);
  return ue->weakest_sinr >= needed ||
         (ue->mean_sinr >= needed && ue_eesm(cell, local_ue, reported, mcs) >= needed);
}

MODEL bool starts_block(const Cell *cell, uint32_t local_ue) {
  return cell->ues[local_ue].rbs && !is_resending(cell, local_ue);
}

// Every MCS is tried, since EESM's beta jumps with the modulation: one may fail where a higher one passes.
MODEL void start_blocks(const Cell *cell, BlockSinrs reported) {
  enum { TRIES = 32 }; // a warp for each UE
  const LinkAdaptation *link = &cell->rules->link;
  FOR_STRIDED (local_ue, cell->ue_count, cell->threads)
    if (starts_block(cell, local_ue))
      measure_block(cell, local_ue, reported);
  sync_threads();
  FOR_STRIDED (task, cell->ue_count * TRIES, cell->threads) {
    uint32_t local_ue = task / TRIES, mcs = task % TRIES;
    if (mcs >= link->count || !starts_block(cell, local_ue))
      continue;
    if (mcs == 0)
      current_process(cell, local_ue)->outage =
          !reaches_threshold(cell, local_ue, reported, &link->mcs[0], 0.0f);
    else if (reaches_threshold(cell, local_ue, reported, &link->mcs[mcs], cell->ues[local_ue].offset_db))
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
      current_process(cell, local_ue)->bits =
          take_bits(cell, ue, block_bits(&link->mcs[ue->mcs], ue->block_rbs));
    }
}
