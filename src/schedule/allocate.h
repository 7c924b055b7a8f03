// The schedulers: who gets each group of RBs, by the latest channel reports.
#pragma once

#include "schedule/traffic.h"

#define MIN_AVERAGE_RATE 1e-6f // keeps the proportional-fair metric finite for a UE that has had nothing

// Sums of log2(1 + SINR) over a group's RBs.
typedef struct {
  float capacity, usable;
} GroupRate;

MODEL float reported_sinr(const Cell *cell, const UeState *ue, RbGroup group, uint32_t rb) {
  return sinr_at_power(cell, ue->ue, rb, cell->rules->uplink ? ue->power_mw : chosen_power(cell, group, rb));
}

MODEL GroupRate reported_rate(const Cell *cell, const UeState *ue, RbGroup group) {
  GroupRate rate = {0.0f, 0.0f};
  for (uint32_t rb = group.first_rb; rb < (uint32_t)group.first_rb + group.rbs; rb++) {
    float sinr = reported_sinr(cell, ue, group, rb), bits = strict_log2_1p(sinr);
    rate.capacity += bits;
    rate.usable += usable_bits(&cell->rules->limits, sinr, bits);
  }
  return rate;
}

// What the group would carry for the UE, to see when its queue is covered.
MODEL uint32_t expected_bits(const Cell *cell, const UeState *ue, RbGroup group, GroupRate rate) {
  const LinkAdaptation *link = &cell->rules->link;
  if (!link->count)
    return (uint32_t)(cell->rules->bits_per_rb * rate.usable);
  float sinr = strict_exp2m1(rate.capacity / (float)group.rbs) * from_db(ue->offset_db);
  return block_bits(&link->mcs[highest_mcs(link, sinr)], group.rbs);
}

// A queue is not worth RBs that would carry nothing; a full buffer takes them, and so keeps the load up.
MODEL bool is_candidate(const Cell *cell, const UeState *ue, RbGroup group, bool cell_edge) {
  return ue->wants_rbs && ue->cell_edge == cell_edge &&
         (!has_queues(cell) || reported_rate(cell, ue, group).usable > 0.0f);
}

// The turn runs on from slot to slot, and the groups rotate so that no UE keeps the same ones. A sector with
// part of the band moves on by one group a slot instead, which is as fair in the end.
MODEL uint64_t turn_of_group(const Cell *cell, uint32_t index) {
  uint32_t groups = cell->rules->bands.group_count, slot = cell->step->slot;
  bool whole_band = cell->rules->bands.groups[groups - 1].band == COMMON_BAND;
  return whole_band ? (uint64_t)slot * groups + (index + slot) % groups : (uint64_t)slot + index;
}

// Round robin.
MODEL int32_t next_in_turn(const Cell *cell, uint32_t index, bool cell_edge) {
  RbGroup group = cell->rules->bands.groups[index];
  uint32_t candidates = 0;
  for (uint32_t local_ue = 0; local_ue < cell->ue_count; local_ue++)
    candidates += is_candidate(cell, &cell->ues[local_ue], group, cell_edge);
  if (!candidates)
    return OWNER_NONE;
  uint32_t skip = (uint32_t)(turn_of_group(cell, index) % candidates), local_ue = 0;
  while (!is_candidate(cell, &cell->ues[local_ue], group, cell_edge) || skip-- > 0)
    local_ue++;
  return (int32_t)local_ue;
}

// What an alpha-fair scheduler divides a UE's rate by (Mo and Walrand, 2000). Proportional fair has alpha
// = 1.
MODEL float fair_divisor(const MacRules *rules, const UeState *ue) {
  float average = max_float(ue->average_rate, MIN_AVERAGE_RATE);
  return rules->fairness_exponent == 1.0f ? average : strict_pow(average, rules->fairness_exponent);
}

// Negative for a UE that is no candidate.
MODEL float ue_metric(const Cell *cell, uint32_t local_ue, RbGroup group, bool cell_edge) {
  const UeState *ue = &cell->ues[local_ue];
  if (!is_candidate(cell, ue, group, cell_edge))
    return -1.0f;
  GroupRate rate = reported_rate(cell, ue, group);
  return chosen_weight(cell, ue) *
         (cell->rules->scheduler == MAX_RATE ? rate.capacity : rate.usable / fair_divisor(cell->rules, ue));
}

// UEs that tie take turns, by slot and group.
MODEL int32_t best_by_metric(const Cell *cell, uint32_t index, bool cell_edge) {
  RbGroup group = cell->rules->bands.groups[index];
  uint32_t best = 0, ties = 0;
  float best_metric = 0.0f;
  for (uint32_t local_ue = 0; local_ue < cell->ue_count; local_ue++) {
    float metric = ue_metric(cell, local_ue, group, cell_edge);
    if (metric > best_metric || (metric == best_metric && !ties)) {
      best = local_ue;
      best_metric = metric;
      ties = 0;
    }
    ties += metric == best_metric;
  }
  if (!ties)
    return OWNER_NONE;
  for (uint32_t skip = ties > 1 ? (cell->step->slot + index) % ties : 0; skip > 0;)
    skip -= ue_metric(cell, ++best, group, cell_edge) == best_metric;
  return (int32_t)best;
}

MODEL bool is_edge_band(const Cell *cell, RbGroup group) {
  return cell->rules->bands.separates_edge && group.band == cell->reuse_group;
}

// The sector's own third is for cell-edge UEs, if any wants it; all else is for the others.
MODEL int32_t pick_ue(const Cell *cell, uint32_t index) {
  int32_t local_ue = OWNER_NONE;
  for (int edge = is_edge_band(cell, cell->rules->bands.groups[index]); edge >= 0 && local_ue == OWNER_NONE;
       edge--)
    local_ue = cell->rules->scheduler == ROUND_ROBIN ? next_in_turn(cell, index, edge)
                                                     : best_by_metric(cell, index, edge);
  return local_ue;
}

MODEL bool has_room(const Cell *cell, const UeState *ue, uint32_t rbs, uint64_t bits) {
  return rbs < ue->max_rbs && (!has_queues(cell) || bits < ue->queue.unsent_bits);
}

MODEL void claim_group(const Cell *cell, uint32_t index) {
  Scratch *scratch = cell->scratch;
  int32_t local_ue = scratch->claimant[index] =
      scratch->owner[index] == OWNER_NONE ? pick_ue(cell, index) : OWNER_NONE;
  if (local_ue < 0)
    return;
  RbGroup group = cell->rules->bands.groups[index];
  GroupRate rate = reported_rate(cell, &cell->ues[local_ue], group);
  scratch->claim_rate[index] =
      cell->rules->scheduler == ROUND_ROBIN ? 0.0f : rate.capacity / (float)group.rbs;
  scratch->claim_bits[index] = has_queues(cell) ? expected_bits(cell, &cell->ues[local_ue], group, rate) : 0;
}

// A UE that has won more than it can use keeps its best groups. Among equals it starts from a random one,
// or the weak UEs of all sectors would meet at the same end of the band.
MODEL bool claim_stands(const Cell *cell, uint32_t index, uint32_t start) {
  const Scratch *scratch = cell->scratch;
  const UeState *ue = &cell->ues[scratch->claimant[index]];
  uint32_t rbs = ue->rbs;
  uint64_t bits = ue->planned_bits;
  for (uint32_t other = 0; other < cell->rules->bands.group_count; other++)
    if (scratch->claimant[other] == scratch->claimant[index] &&
        (scratch->claim_rate[other] > scratch->claim_rate[index] ||
         (scratch->claim_rate[other] == scratch->claim_rate[index] && other - start < index - start))) {
      rbs += cell->rules->bands.groups[other].rbs;
      bits += scratch->claim_bits[other];
    }
  return has_room(cell, ue, rbs, bits);
}

MODEL void count_granted(const Cell *cell, uint32_t local_ue) {
  UeState *ue = &cell->ues[local_ue];
  uint32_t rbs = ue->rbs;
  uint64_t bits = ue->planned_bits;
  for (uint32_t index = 0; index < cell->rules->bands.group_count; index++)
    if (cell->scratch->claimant[index] == (int32_t)local_ue &&
        cell->scratch->owner[index] == (int32_t)local_ue) {
      rbs += cell->rules->bands.groups[index].rbs;
      bits += cell->scratch->claim_bits[index];
    }
  ue->rbs = rbs;
  ue->planned_bits = bits;
  ue->wants_rbs = ue->wants_rbs && has_room(cell, ue, rbs, bits);
}

// All free groups pick a UE at once. Where that UE has covered its queue or reached its power limit, they
// pick again among the rest, so each further round has one UE fewer.
MODEL void allocate_groups(const Cell *cell) {
  Scratch *scratch = cell->scratch;
  uint32_t groups = cell->rules->bands.group_count;
  bool limited = cell->rules->uplink || has_queues(cell);
  uint32_t start = limited ? uniform_below(cell_draw(cell, DRAW_LOAD, cell->sector).c, groups) : 0;
  for (;;) {
    FOR_STRIDED (index, groups, cell->threads)
      claim_group(cell, index);
    sync_threads();
    bool rejected = false;
    FOR_STRIDED (index, groups, cell->threads) {
      if (scratch->claimant[index] < 0)
        continue;
      if (!limited || claim_stands(cell, index, start))
        scratch->owner[index] = scratch->claimant[index];
      else
        rejected = true;
    }
    if (!any_thread(rejected))
      return;
    FOR_STRIDED (local_ue, cell->ue_count, cell->threads)
      count_granted(cell, local_ue);
    sync_threads();
  }
}
