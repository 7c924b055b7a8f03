// One sector's slot with several antennas, around pairing and precoding: its traffic and load before them,
// each block's MCS after them, and last its decoding. A block spans all of a UE's layers and RBs.
#pragma once

#include "schedule/precoding.h"
#include "schedule/receive.h"

MODEL int32_t reserved_subband_owner(const SpatialStep *step, const Cell *cell, RbGroup group) {
  if (band_power(cell, group) == 0.0f)
    return OWNER_OFF;
  for (uint32_t local_ue = 0; cell_load(cell) < 1.0f && local_ue < cell->ue_count; local_ue++)
    if (resent_layers(step, cell, local_ue, group))
      return (int32_t)local_ue;
  return OWNER_NONE;
}

MODEL void open_spatial_slot(const SpatialStep *step, const Cell *cell) {
  const RbGroup *groups = cell->rules->bands.groups;
  if (!open_slot(cell))
    return;
  FOR_STRIDED (subband, step->rules.subbands, cell->threads)
    cell->scratch->owner[subband] = reserved_subband_owner(step, cell, groups[subband]);
  apply_load(cell);
  FOR_STRIDED (subband, step->rules.subbands, cell->threads)
    step->state.transmissions[cell_subband(step, cell->index, subband)].allowed_power =
        cell->scratch->owner[subband] == OWNER_OFF ? 0.0f : band_power(cell, groups[subband]);
}

// What a UE was granted, as sums over its layers and RBs of the SINRs given.
typedef struct {
  uint32_t rbs, layer_rbs, too_weak;
  float capacity, usable;
} GrantSums;

// The planned SINR is the same on all RBs of a subband, so one RB may stand for them.
MODEL GrantSums sum_grant(const SpatialStep *step, size_t at, const float *sinr, bool by_subband) {
  const MacRules *rules = &step->mac.rules;
  GrantSums sums = {0, 0, 0, 0.0f, 0.0f};
  for (uint32_t subband = 0; subband < step->rules.subbands; subband++) {
    RbGroup group = rules->bands.groups[subband];
    uint32_t layers = subband_grant(step, at, subband)->layers, each = by_subband ? group.rbs : 1;
    sums.rbs += layers ? group.rbs : 0;
    sums.layer_rbs += layers * group.rbs;
    for (uint32_t rb = group.first_rb; layers && rb < (uint32_t)group.first_rb + group.rbs; rb += each)
      for (uint32_t layer = 0; layer < layers; layer++) {
        float value = sinr[at * ue_entries(step) + rb * step->rules.ue_layers + layer],
              bits = strict_log2_1p(value);
        sums.capacity = fmaf(bits, (float)each, sums.capacity);
        sums.usable = fmaf(usable_bits(&rules->limits, value, bits), (float)each, sums.usable);
        sums.too_weak += value < rules->limits.min_sinr ? each : 0;
      }
  }
  return sums;
}

MODEL BlockSinrs planned_blocks(const SpatialStep *step, const Cell *cell) {
  size_t first = ue_at(cell, 0);
  BlockSinrs blocks = {step->state.block_owner + current_block(step, first),
                       step->state.planned_sinr + first * ue_entries(step), ue_entries(step),
                       step->rules.processes * ue_entries(step), ue_entries(step)};
  return blocks;
}

MODEL void adapt_spatial_links(const SpatialStep *step, const Cell *cell) {
  if (cell->network == EXTERNAL)
    return;
  FOR_STRIDED (local_ue, cell->ue_count, cell->threads) {
    GrantSums sums = sum_grant(step, ue_at(cell, cell->ues[local_ue].ue), step->state.planned_sinr, true);
    note_grant(cell, &cell->ues[local_ue], sums.rbs, sums.usable);
  }
  if (cell->rules->link.count)
    start_blocks(cell, planned_blocks(step, cell));
}

// Chase combining adds the SINR of the block's earlier transmissions.
MODEL void receive_subband(const SpatialStep *step, const Cell *cell, uint32_t local_ue, uint32_t subband) {
  RbGroup group = cell->rules->bands.groups[subband];
  size_t at = ue_at(cell, cell->ues[local_ue].ue);
  uint32_t layers = subband_grant(step, at, subband)->layers;
  bool resent = is_resending(cell, local_ue);
  for (uint32_t rb = group.first_rb; rb < (uint32_t)group.first_rb + group.rbs; rb++)
    for (uint32_t layer = 0; layer < layers; layer++) {
      uint32_t entry = rb * step->rules.ue_layers + layer;
      float sinr = step->state.sinr[at * ue_entries(step) + entry],
            *sum = &step->state.block_sinr[current_block(step, at) + entry];
      count_sinr(cell, local_ue, sinr);
      *sum = resent ? *sum + sinr : sinr;
    }
}

MODEL void settle_spatial_ue(const SpatialStep *step, const Cell *cell, uint32_t local_ue) {
  UeState *ue = &cell->ues[local_ue];
  GrantSums sums = sum_grant(step, ue_at(cell, ue->ue), step->state.sinr, false);
  BlockSinrs blocks = planned_blocks(step, cell);
  blocks.sinr = step->state.block_sinr + current_block(step, ue_at(cell, 0));
  blocks.sinr_stride = blocks.owner_stride;
  // Counters go by RBs, so each takes the mean of its layers.
  float per_layer = (float)sums.rbs / (float)sums.layer_rbs;
  ue->counters.layer_rbs += sums.layer_rbs;
  settle_ue(cell, local_ue, blocks, sums.capacity * per_layer, sums.usable, (float)sums.too_weak * per_layer);
}

MODEL void count_spatial_sector(const SpatialStep *step, const Cell *cell) {
  SectorCounters *counters = &cell->state->counters;
  for (uint32_t subband = 0; subband < step->rules.subbands; subband++) {
    size_t at = cell_subband(step, cell->index, subband);
    uint32_t rbs = cell->rules->bands.groups[subband].rbs, layers = step->state.transmissions[at].layers;
    counters->used_rbs += layers ? rbs : 0;
    counters->layer_rbs += (uint64_t)layers * rbs;
    counters->noise_rise += cell->rules->uplink ? step->state.noise_rise[at] * (float)rbs : (float)rbs;
  }
}

MODEL void settle_spatial_slot(const SpatialStep *step, const Cell *cell) {
  if (cell->network == EXTERNAL)
    return;
  FOR_STRIDED (task, cell->ue_count * step->rules.subbands, cell->threads)
    receive_subband(step, cell, task / step->rules.subbands, task % step->rules.subbands);
  sync_group(cell->threads);
  FOR_STRIDED (local_ue, cell->ue_count, cell->threads)
    if (cell->ues[local_ue].rbs)
      settle_spatial_ue(step, cell, local_ue);
  if (cell->threads.rank == cell->threads.size - 1)
    count_spatial_sector(step, cell);
}
