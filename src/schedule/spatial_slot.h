// One sector's slot with several antennas, around pairing and precoding: its traffic and load before them,
// each block's MCS after them, and last its decoding. A block spans all of a UE's layers and RBs.
#pragma once

#include "schedule/observe.h"
#include "schedule/precoding.h"
#include "schedule/receive.h"

MODEL int32_t reserved_subband_owner(const SpatialStep *step, const Cell *cell, uint32_t subband) {
  if (band_power(cell, cell->rules->bands.groups[subband]) == 0.0f || cell->step->idle)
    return OWNER_OFF;
  for (uint32_t local_ue = 0; cell_load(cell) < 1.0f && local_ue < cell->ue_count; local_ue++)
    if (resent_layers(step, cell, local_ue, subband))
      return (int32_t)local_ue;
  return OWNER_NONE;
}

MODEL void observe_spatial_cell(const SpatialStep *step, const Cell *cell) {
  const Observation *seen = &cell->step->observation;
  uint32_t rbs = cell->rules->rbs;
  observe_cell(cell);
  FOR_STRIDED (rb, seen->relative_power ? rbs : 0, cell->threads)
    seen->relative_power[cell_rb(cell, rb)] =
        step->state.transmissions[cell_subband(step, cell->index, group_of_rb(cell->rules, rb))].power;
  FOR_STRIDED (task, cell->ue_count * rbs, cell->threads) {
    const UeState *ue = &cell->ues[task / rbs];
    seen->reported_sinr[ue_at(cell, ue->ue) * rbs + task % rbs] =
        unit_sinr(step, cell, ue, group_of_rb(cell->rules, task % rbs)) * observed_power(cell, ue);
  }
}

MODEL void open_spatial_slot(const SpatialStep *step, const Cell *cell) {
  const RbGroup *groups = cell->rules->bands.groups;
  if (!open_slot(cell))
    return;
  FOR_STRIDED (subband, step->rules.subbands, cell->threads)
    cell->scratch->owner[subband] = reserved_subband_owner(step, cell, subband);
  apply_load(cell);
  FOR_STRIDED (subband, step->rules.subbands, cell->threads)
    step->state.transmissions[cell_subband(step, cell->index, subband)].allowed_power =
        cell->scratch->owner[subband] == OWNER_OFF
            ? 0.0f
            : chosen_power(cell, groups[subband], groups[subband].first_rb);
}

MODEL bool is_too_weak_alone(const SpatialStep *step, const Cell *cell, const UeState *ue) {
  const RbGroup *groups = cell->rules->bands.groups;
  for (uint32_t subband = 0; subband < step->rules.subbands; subband++)
    if (reuse_allows(cell, ue, groups[subband]) &&
        lone_sinr(step, cell, ue, subband, band_power(cell, groups[subband])) >= cell->rules->limits.min_sinr)
      return false;
  return true;
}

MODEL void plan_spatial_ue(const SpatialStep *step, const Cell *cell, UeState *ue) {
  const float *sinr =
      step->state.planned_sinr + ue_subband(step, ue_at(cell, ue->ue), 0) * step->rules.ue_layers;
  uint32_t rbs = 0;
  float rate = 0.0f;
  for (uint32_t subband = 0; subband < step->rules.subbands; subband++, sinr += step->rules.ue_layers) {
    uint32_t width = cell->rules->bands.groups[subband].rbs;
    rbs += sinr[0] < 0.0f ? 0 : width;
    for (uint32_t layer = 0; layer < step->rules.ue_layers && sinr[layer] >= 0.0f; layer++)
      rate = fmaf(usable_bits(&cell->rules->limits, sinr[layer], strict_log2_1p(sinr[layer])), (float)width,
                  rate);
  }
  if (!rbs && ue->wants_rbs && has_queues(cell))
    ue->counters.weak_slots += is_too_weak_alone(step, cell, ue);
  note_grant(cell, ue, rbs, rate);
}

MODEL void adapt_spatial_links(const SpatialStep *step, const Cell *cell) {
  if (cell->network == EXTERNAL)
    return;
  FOR_STRIDED (local_ue, cell->ue_count, cell->threads)
    plan_spatial_ue(step, cell, &cell->ues[local_ue]);
  uint32_t layers = step->rules.ue_layers;
  BlockSinrs planned = {step->state.planned_sinr + ue_subband(step, ue_at(cell, 0), 0) * layers,
                        step->rules.subbands * layers, layers};
  if (cell->rules->link.count)
    start_blocks(cell, planned);
}

// Chase combining adds the SINR of the block's earlier transmissions. A resent block may lack layers, if the
// UE's rank has fallen.
MODEL void receive_subband(const SpatialStep *step, const Cell *cell, uint32_t local_ue, uint32_t subband) {
  RbGroup group = cell->rules->bands.groups[subband];
  size_t at = ue_at(cell, cell->ues[local_ue].ue);
  uint32_t sent = subband_grant(step, at, subband)->layers, layers = block_layers(step, at)[subband];
  bool resent = is_resending(cell, local_ue);
  GrantSums sums = {0.0f, 0.0f, 0, INFINITY, 0.0f};
  for (uint32_t rb = group.first_rb; rb < (uint32_t)group.first_rb + group.rbs; rb++)
    for (uint32_t layer = 0, entry = rb * step->rules.ue_layers; layer < layers; layer++, entry++) {
      float sinr = layer < sent ? step->state.sinr[at * ue_entries(step) + entry] : 0.0f,
            bits = strict_log2_1p(sinr);
      float combined = resent ? block_sinrs(step, at)[entry] + sinr : sinr;
      block_sinrs(step, at)[entry] = combined;
      sums.weakest = min_float(sums.weakest, combined);
      if (layer >= sent)
        continue;
      count_sinr(cell, local_ue, sinr);
      sums.capacity += bits;
      sums.usable += usable_bits(&cell->rules->limits, sinr, bits);
      sums.too_weak += sinr < cell->rules->limits.min_sinr;
    }
  step->state.sums[ue_subband(step, at, subband)] = sums;
}

MODEL float weakest_of_block(const SpatialStep *step, size_t at) {
  float weakest = INFINITY;
  for (uint32_t subband = 0; subband < step->rules.subbands; subband++)
    weakest = min_float(weakest, step->state.sums[ue_subband(step, at, subband)].weakest);
  return weakest;
}

MODEL void sum_eesm_terms(const SpatialStep *step, const Cell *cell, uint32_t local_ue, uint32_t subband) {
  RbGroup group = cell->rules->bands.groups[subband];
  size_t at = ue_at(cell, cell->ues[local_ue].ue);
  uint32_t layers = block_layers(step, at)[subband];
  float weakest = layers ? weakest_of_block(step, at) : 0.0f, sum = 0.0f;
  for (uint32_t rb = group.first_rb; rb < (uint32_t)group.first_rb + group.rbs; rb++)
    for (uint32_t layer = 0; layer < layers; layer++)
      sum += eesm_term(block_sinrs(step, at)[rb * step->rules.ue_layers + layer], weakest,
                       current_mcs(cell, local_ue)->beta);
  step->state.sums[ue_subband(step, at, subband)].eesm_terms = sum;
}

MODEL void settle_spatial_ue(const SpatialStep *step, const Cell *cell, uint32_t local_ue) {
  UeState *ue = &cell->ues[local_ue];
  size_t at = ue_at(cell, ue->ue);
  GrantSums all = {0.0f, 0.0f, 0, weakest_of_block(step, at), 0.0f};
  uint32_t sent_rbs = 0, block_rbs = 0;
  for (uint32_t subband = 0; subband < step->rules.subbands; subband++) {
    GrantSums sums = step->state.sums[ue_subband(step, at, subband)];
    all.capacity += sums.capacity;
    all.usable += sums.usable;
    all.too_weak += sums.too_weak;
    all.eesm_terms += sums.eesm_terms;
    sent_rbs += (uint32_t)subband_grant(step, at, subband)->layers * cell->rules->bands.groups[subband].rbs;
    block_rbs += (uint32_t)block_layers(step, at)[subband] * cell->rules->bands.groups[subband].rbs;
  }
  float effective_sinr = cell->rules->link.count
                             ? eesm(all.eesm_terms, block_rbs, all.weakest, current_mcs(cell, local_ue)->beta)
                             : 0.0f;
  float per_layer =
      (float)ue->rbs / (float)sent_rbs; // counters go by RBs, so each takes the mean of its layers
  ue->counters.layer_rbs += sent_rbs;
  settle_ue(cell, local_ue, effective_sinr, all.capacity * per_layer, all.usable,
            (float)all.too_weak * per_layer);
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
  FOR_STRIDED (task, cell->rules->link.count ? cell->ue_count * step->rules.subbands : 0, cell->threads)
    sum_eesm_terms(step, cell, task / step->rules.subbands, task % step->rules.subbands);
  sync_group(cell->threads);
  FOR_STRIDED (local_ue, cell->ue_count, cell->threads)
    if (cell->ues[local_ue].rbs)
      settle_spatial_ue(step, cell, local_ue);
  if (cell->threads.rank == cell->threads.size - 1)
    count_spatial_sector(step, cell);
}
