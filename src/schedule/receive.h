// The second half of a slot in one sector: from the realised SINR to bits, acknowledgements and
// counts.
#pragma once

#include "schedule/schedule.h"

MODEL bool is_measured(const Cell *cell) {
  return cell->step->slot >= cell->rules->warmup_slots;
}

MODEL void count_sinr(const Cell *cell, uint32_t local_ue, float sinr) {
  if (!is_measured(cell))
    return;
  atomic_increment(&cell->state->sinr_counts[sinr_bin(sinr)]);
  if (ue_histograms(cell, local_ue))
    atomic_increment(ue_histograms(cell, local_ue) + sinr_bin(sinr));
}

// Chase combining adds the SINR of the block's earlier transmissions.
MODEL void receive_rb(const Cell *cell, uint32_t rb) {
  Scratch *scratch = cell->scratch;
  Grant grant = cell_grants(cell)[rb];
  float sinr = 0.0f;
  if (grant.local_ue >= 0) {
    sinr = sinr_at_power(cell, grant.ue, rb, grant.power);
    count_sinr(cell, (uint32_t)grant.local_ue, sinr);
  }
  scratch->received_bits[rb] = strict_log2_1p(sinr);
  if (cell->rules->link.count) {
    SoftBuffer *soft = &current_soft_buffers(cell)[rb];
    sinr += grant.local_ue >= 0 && is_resending(cell, (uint32_t)grant.local_ue) ? soft->sinr : 0.0f;
    soft->local_ue = grant.local_ue;
    soft->sinr = sinr;
  }
  scratch->rb_owner[rb] = grant.local_ue;
  scratch->combined_sinr[rb] = sinr;
}

MODEL void deliver_shannon(const Cell *cell, uint32_t local_ue, double usable) {
  UeState *ue = &cell->ues[local_ue];
  double room = ue->spare_bits + cell->rules->bits_per_rb * usable;
  ue->spare_bits = room - (double)(uint32_t)room;
  deliver_bits(cell, local_ue, take_bits(cell, ue, (uint32_t)room));
}

MODEL void count_block(const Cell *cell, uint32_t local_ue, const HarqProcess *block, bool failed) {
  UeCounters *counters = &cell->ues[local_ue].counters;
  counters->blocks++;
  counters->block_errors += failed;
  counters->mcs_sum += block->mcs;
  if (!is_measured(cell))
    return;
  atomic_increment(&cell->state->mcs_counts[block->mcs]);
  if (ue_histograms(cell, local_ue))
    ue_histograms(cell, local_ue)[SINR_BINS + block->mcs]++;
}

MODEL const Mcs *current_mcs(const Cell *cell, uint32_t local_ue) {
  return &cell->rules->link.mcs[current_process(cell, local_ue)->mcs];
}

MODEL void decode_block(const Cell *cell, uint32_t local_ue, float effective_sinr) {
  const LinkAdaptation *link = &cell->rules->link;
  UeState *ue = &cell->ues[local_ue];
  HarqProcess *block = current_process(cell, local_ue);
  bool failed = uniform(cell_draw(cell, DRAW_BLOCK_ERROR, ue->ue).a) <=
                block_error_probability(link, current_mcs(cell, local_ue), effective_sinr);
  if (block->outage) {
    ue->counters.outage_rbs += ue->rbs;
  } else if (block->transmissions == 0) {
    count_block(cell, local_ue, block, failed);
    ue->offset_db = outer_loop_offset_db(link, ue->offset_db, block->mcs, failed);
  }
  if (failed && ++block->transmissions < link->transmissions)
    return;
  block->transmissions = 0;
  if (failed)
    lose_bits(cell, ue, block->bits);
  else
    deliver_bits(cell, local_ue, block->bits);
}

// The last three are sums over its RBs: of log2(1 + SINR), of the usable part of that, and of those too weak
// to use.
MODEL void settle_ue(const Cell *cell, uint32_t local_ue, float effective_sinr, float capacity, float usable,
                     float too_weak) {
  UeState *ue = &cell->ues[local_ue];
  ue->counters.rbs += ue->rbs;
  ue->counters.capacity_bits += capacity;
  ue->counters.slots++;
  ue->counters.power_mw += cell->step->unheard ? 0.0f : ue->power_mw * (float)ue->rbs;
  if (cell->rules->link.count) {
    decode_block(cell, local_ue, effective_sinr);
  } else {
    ue->counters.outage_rbs += too_weak;
    deliver_shannon(cell, local_ue, usable);
  }
}

MODEL void sum_ue_rbs(const Cell *cell, UeState *ue) {
  const Scratch *scratch = cell->scratch;
  float capacity = 0.0f, usable = 0.0f, weakest = INFINITY;
  uint32_t too_weak = 0;
  FOR_MARKED (rb, cell->rules->rbs, mark_rbs, ue) {
    capacity += scratch->received_bits[rb];
    usable += usable_bits(&cell->rules->limits, scratch->combined_sinr[rb], scratch->received_bits[rb]);
    too_weak += scratch->combined_sinr[rb] < cell->rules->limits.min_sinr;
    weakest = min_float(weakest, scratch->combined_sinr[rb]);
  }
  ue->capacity = capacity;
  ue->usable = usable;
  ue->too_weak = (float)too_weak;
  ue->weakest_sinr = weakest;
}

MODEL void find_eesm_term(const Cell *cell, uint32_t rb) {
  Scratch *scratch = cell->scratch;
  if (scratch->rb_owner[rb] < 0)
    return;
  uint32_t local_ue = (uint32_t)scratch->rb_owner[rb];
  scratch->eesm_terms[rb] = eesm_term(scratch->combined_sinr[rb], cell->ues[local_ue].weakest_sinr,
                                      current_mcs(cell, local_ue)->beta);
}

MODEL void receive_ue(const Cell *cell, uint32_t local_ue) {
  const UeState *ue = &cell->ues[local_ue];
  float terms = 0.0f, effective_sinr = 0.0f;
  if (cell->rules->link.count) {
    FOR_MARKED (rb, cell->rules->rbs, mark_rbs, ue)
      terms += cell->scratch->eesm_terms[rb];
    effective_sinr = eesm(terms, ue->rbs, ue->weakest_sinr, current_mcs(cell, local_ue)->beta);
  }
  settle_ue(cell, local_ue, effective_sinr, ue->capacity, ue->usable, ue->too_weak);
}

// equal_share with reuse or a partial load: each RB that is on is divided among the UEs that may use it.
MODEL void receive_equal_share(const Cell *cell, uint32_t local_ue) {
  const MacRules *rules = cell->rules;
  UeState *ue = &cell->ues[local_ue];
  uint32_t edge_count = cell->state->edge_count;
  double usable = 0.0;
  for (uint32_t index = 0; index < rules->bands.group_count; index++) {
    RbGroup group = rules->bands.groups[index];
    bool for_edge = is_edge_band(cell, group) && edge_count > 0;
    if (cell_grants(cell)[group.first_rb].local_ue != OWNER_ALL || ue->cell_edge != for_edge)
      continue;
    double share = 1.0 / (for_edge ? edge_count : cell->ue_count - edge_count);
    FOR_RBS_OF (rb, group) {
      float sinr = sinr_at_power(cell, ue->ue, rb, band_power(cell, group)), bits = strict_log2_1p(sinr);
      count_sinr(cell, local_ue, sinr);
      ue->counters.rbs += share;
      ue->counters.outage_rbs += sinr < rules->limits.min_sinr ? share : 0.0;
      ue->counters.capacity_bits += share * bits;
      usable += share * usable_bits(&rules->limits, sinr, bits);
    }
  }
  deliver_shannon(cell, local_ue, usable);
}

// In the downlink every UE receives every RB that its sector sends on.
MODEL void record_samples(const Cell *cell) {
  const Batch *batch = &cell->step->batch;
  uint32_t rbs = cell->rules->rbs;
  size_t slot_row = sample_slot(cell->step, cell->drop);
  for (uint32_t local_ue = 0; local_ue < cell->ue_count; local_ue++) {
    uint32_t ue = cell->ues[local_ue].ue;
    FOR_STRIDED (rb, rbs, cell->threads) {
      Grant grant = cell_grants(cell)[rb];
      bool received = !cell->rules->uplink || grant.local_ue == (int32_t)local_ue;
      cell->step->sinr_samples[(slot_row * batch->ues + ue) * rbs + rb] =
          received ? sinr_at_power(cell, ue, rb, grant.power) : 0.0f;
    }
  }
}

MODEL void count_sector(const Cell *cell) {
  uint32_t rbs = cell->rules->rbs, used = 0;
  for (uint32_t rb = 0; rb < rbs; rb++)
    used += (cell->scratch->rb_owner[rb] >= 0) | (cell->scratch->rb_owner[rb] == OWNER_ALL);
  float noise_rise = cell->rules->uplink ? 0.0f : (float)rbs;
  for (uint32_t rb = 0; rb < (cell->rules->uplink ? rbs : 0); rb++)
    noise_rise += cell->step->channel.interference[cell_rb(cell, rb)] + 1.0f;
  cell->state->counters.used_rbs += used;
  cell->state->counters.noise_rise += noise_rise;
}

MODEL void receive_cell(const Cell *cell) {
  if (cell->network == EXTERNAL)
    return;
  FOR_STRIDED (rb, cell->rules->rbs, cell->threads)
    receive_rb(cell, rb);
  sync_threads();
  FOR_STRIDED (local_ue, cell->ue_count, cell->threads)
    if (cell->ues[local_ue].rbs)
      sum_ue_rbs(cell, &cell->ues[local_ue]);
  sync_threads();
  FOR_STRIDED (rb, cell->rules->link.count ? cell->rules->rbs : 0, cell->threads)
    find_eesm_term(cell, rb);
  sync_threads();
  FOR_STRIDED (local_ue, cell->ue_count, cell->threads)
    if (cell->rules->scheduler == EQUAL_SHARE)
      receive_equal_share(cell, local_ue);
    else if (cell->ues[local_ue].rbs)
      receive_ue(cell, local_ue);
  if (cell->threads.rank == cell->threads.size - 1)
    count_sector(cell);
  if (cell->step->sinr_samples && is_measured(cell))
    record_samples(cell);
}
