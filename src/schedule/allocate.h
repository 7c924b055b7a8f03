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
  FOR_RBS_OF (rb, group) {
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
  NOT_UNROLLED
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

// Negative where is_candidate would not spend the group on a queue.
MODEL float group_metric(const Cell *cell, const UeState *ue, uint32_t index) {
  GroupRate rate = reported_rate(cell, ue, cell->rules->bands.groups[index]);
  if (has_queues(cell) && !(rate.usable > 0.0f))
    return -1.0f;
  return chosen_weight(cell, ue) *
         (cell->rules->scheduler == MAX_RATE ? rate.capacity : rate.usable / fair_divisor(cell->rules, ue));
}

MODEL uint32_t ues_with_kept_metrics(const Cell *cell) {
  return min_u32(cell->ue_count, KEPT_METRICS / cell->rules->bands.group_count);
}

// They hold for all rounds, and any thread can work one out.
MODEL void keep_metrics(const Cell *cell) {
  uint32_t groups = cell->rules->bands.group_count, count = ues_with_kept_metrics(cell) * groups;
  FOR_STRIDED (task, count, cell->threads) {
    const UeState *ue = &cell->ues[task / groups];
    bool open = ue->wants_rbs && cell->scratch->owner[task % groups] == OWNER_NONE;
    cell->scratch->metrics[task] = open ? group_metric(cell, ue, task % groups) : -1.0f;
  }
  sync_threads();
}

MODEL bool competes(const UeState *ue, bool cell_edge) {
  return ue->wants_rbs & (ue->cell_edge == cell_edge);
}

// These two are negative for a UE that is no candidate.
MODEL float kept_metric(const Cell *cell, uint32_t local_ue, uint32_t index, bool cell_edge) {
  float metric = cell->scratch->metrics[local_ue * cell->rules->bands.group_count + index];
  return competes(&cell->ues[local_ue], cell_edge) ? metric : -1.0f;
}

MODEL float ue_metric(const Cell *cell, uint32_t local_ue, uint32_t index, bool cell_edge) {
  const UeState *ue = &cell->ues[local_ue];
  return competes(ue, cell_edge) ? group_metric(cell, ue, index) : -1.0f;
}

// The first UE with the highest metric so far, and how many have it.
typedef struct {
  uint32_t local_ue, ties;
  float metric;
} Leader;

MODEL Leader with_metric(Leader leader, uint32_t local_ue, float metric) {
  bool leads = (metric > leader.metric) | ((metric == leader.metric) & !leader.ties);
  Leader next = {leads ? local_ue : leader.local_ue, leads ? 1 : leader.ties + (metric == leader.metric),
                 leads ? metric : leader.metric};
  return next;
}

// UEs that tie take turns, by slot and group. The loop over the kept metrics has no branch.
MODEL int32_t best_by_metric(const Cell *cell, uint32_t index, bool cell_edge) {
  uint32_t kept = ues_with_kept_metrics(cell);
  Leader leader = {0, 0, 0.0f};
  for (uint32_t local_ue = 0; local_ue < kept; local_ue++)
    leader = with_metric(leader, local_ue, kept_metric(cell, local_ue, index, cell_edge));
  NOT_UNROLLED
  for (uint32_t local_ue = kept; local_ue < cell->ue_count; local_ue++)
    leader = with_metric(leader, local_ue, ue_metric(cell, local_ue, index, cell_edge));
  if (!leader.ties)
    return OWNER_NONE;
  NOT_UNROLLED
  for (uint32_t skip = leader.ties > 1 ? (cell->step->slot + index) % leader.ties : 0; skip > 0;)
    skip -= ue_metric(cell, ++leader.local_ue, index, cell_edge) == leader.metric;
  return (int32_t)leader.local_ue;
}

MODEL bool is_edge_band(const Cell *cell, RbGroup group) {
  return cell->rules->bands.separates_edge && group.band == cell->reuse_group;
}

// The sector's own third is for cell-edge UEs, if any wants it; all else is for the others.
MODEL int32_t pick_ue(const Cell *cell, uint32_t index) {
  int32_t local_ue = OWNER_NONE;
  NOT_UNROLLED
  for (int edge = is_edge_band(cell, cell->rules->bands.groups[index]); edge >= 0 && local_ue == OWNER_NONE;
       edge--)
    local_ue = cell->rules->scheduler == ROUND_ROBIN ? next_in_turn(cell, index, edge)
                                                     : best_by_metric(cell, index, edge);
  return local_ue;
}

MODEL bool has_room(const Cell *cell, const UeState *ue, uint32_t rbs, uint64_t bits) {
  return rbs < ue->max_rbs && (!has_queues(cell) || bits < ue->queue.unsent_bits);
}

// Whether a UE can win more than it can use.
MODEL bool has_limits(const Cell *cell) {
  return cell->rules->uplink || has_queues(cell);
}

MODEL void claim_group(const Cell *cell, uint32_t index) {
  Scratch *scratch = cell->scratch;
  int32_t local_ue = scratch->claimant[index] =
      scratch->owner[index] == OWNER_NONE ? pick_ue(cell, index) : OWNER_NONE;
  if (local_ue < 0 || !has_limits(cell))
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
  if (!has_queues(cell) && ue->max_rbs == cell->rules->rbs)
    return true;
  FOR_MARKED (other, cell->rules->bands.group_count, mark_equal, scratch->claimant,
              (uint32_t)scratch->claimant[index])
    if (scratch->claim_rate[other] > scratch->claim_rate[index] ||
        (scratch->claim_rate[other] == scratch->claim_rate[index] && other - start < index - start)) {
      rbs += cell->rules->bands.groups[other].rbs;
      bits += scratch->claim_bits[other];
    }
  return has_room(cell, ue, rbs, bits);
}

// The groups that were won in this round.
MODEL void count_granted(const Cell *cell) {
  const Scratch *scratch = cell->scratch;
  FOR_STRIDED (index, cell->rules->bands.group_count, cell->threads)
    if (scratch->claimant[index] >= 0 && scratch->owner[index] >= 0) {
      UeState *ue = &cell->ues[scratch->owner[index]];
      add_in_group(&ue->rbs, cell->rules->bands.groups[index].rbs);
      if (has_queues(cell))
        atomic_add(&ue->planned_bits, scratch->claim_bits[index]);
    }
  sync_threads();
  FOR_STRIDED (local_ue, cell->ue_count, cell->threads) {
    UeState *ue = &cell->ues[local_ue];
    ue->wants_rbs = ue->wants_rbs && has_room(cell, ue, ue->rbs, ue->planned_bits);
  }
  sync_threads();
}

// All free groups pick a UE at once. Where that UE has covered its queue or reached its power limit, they
// pick again among the rest, so each further round has one UE fewer.
MODEL void allocate_groups(const Cell *cell) {
  Scratch *scratch = cell->scratch;
  uint32_t groups = cell->rules->bands.group_count;
  bool limited = has_limits(cell);
  uint32_t start = limited && cell->threads.rank < groups
                       ? uniform_below(cell_draw(cell, DRAW_LOAD, cell->sector).c, groups)
                       : 0;
  if (cell->rules->scheduler != ROUND_ROBIN)
    keep_metrics(cell);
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
    count_granted(cell);
  }
}
