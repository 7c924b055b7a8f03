// The schedulers: who gets each group of RBs, by the latest channel reports.
#ifndef SECTORSIM_LOOP_ALLOCATE_H
#define SECTORSIM_LOOP_ALLOCATE_H

#include "loop/traffic.h"

#define MIN_AVERAGE_RATE 1e-6f // keeps the proportional-fair metric finite for a UE that has had nothing

// Sums of log2(1 + SINR) over a group's RBs.
typedef struct {
  float capacity, usable;
} GroupRate;

MODEL float reported_sinr(const Cell *cell, const UeState *ue, RbGroup group, uint32_t rb) {
  return sinr_at_power(cell, ue->ue, rb, cell->rules->uplink ? ue->power_mw : band_power(cell, group));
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
  return ue->open && ue->cell_edge == cell_edge &&
         (!has_queues(cell) || reported_rate(cell, ue, group).usable > 0.0f);
}

// The turn runs on from slot to slot, and the groups rotate so that no UE keeps the same ones.
MODEL int32_t next_in_turn(const Cell *cell, uint32_t index, bool cell_edge) {
  RbGroup group = cell->rules->bands.groups[index];
  uint32_t candidates = 0, groups = cell->rules->bands.group_count, slot = cell->step->slot;
  for (uint32_t member = 0; member < cell->ue_count; member++)
    candidates += is_candidate(cell, &cell->ues[member], group, cell_edge);
  if (!candidates)
    return OWNER_NONE;
  // A sector with part of the band moves on by one group a slot instead, which is as fair in the end.
  bool whole_band = cell->rules->bands.groups[groups - 1].band == COMMON_BAND;
  uint64_t turn = whole_band ? (uint64_t)slot * groups + (index + slot) % groups : (uint64_t)slot + index;
  uint32_t skip = (uint32_t)(turn % candidates), member = 0;
  while (!is_candidate(cell, &cell->ues[member], group, cell_edge) || skip-- > 0)
    member++;
  return (int32_t)member;
}

// The search starts further on for each slot and group, so ties take turns.
MODEL int32_t best_by_metric(const Cell *cell, uint32_t index, bool cell_edge) {
  RbGroup group = cell->rules->bands.groups[index];
  int32_t best = OWNER_NONE;
  float best_metric = -1.0f;
  uint32_t member = (cell->step->slot + index) % cell->ue_count;
  for (uint32_t tried = 0; tried < cell->ue_count;
       tried++, member = member + 1 < cell->ue_count ? member + 1 : 0) {
    const UeState *ue = &cell->ues[member];
    if (!is_candidate(cell, ue, group, cell_edge))
      continue;
    GroupRate rate = reported_rate(cell, ue, group);
    float metric = cell->rules->scheduler == MAX_RATE
                       ? rate.capacity
                       : rate.usable / max_float(ue->average_rate, MIN_AVERAGE_RATE);
    if (metric > best_metric) {
      best = (int32_t)member;
      best_metric = metric;
    }
  }
  return best;
}

MODEL bool is_edge_band(const Cell *cell, RbGroup group) {
  return cell->rules->bands.separates_edge && group.band == cell->reuse_group;
}

// The sector's own third is for cell-edge UEs, if any wants it; all else is for the others.
MODEL int32_t pick_member(const Cell *cell, uint32_t index) {
  int32_t member = OWNER_NONE;
  for (int edge = is_edge_band(cell, cell->rules->bands.groups[index]); edge >= 0 && member == OWNER_NONE;
       edge--)
    member = cell->rules->scheduler == ROUND_ROBIN ? next_in_turn(cell, index, edge)
                                                   : best_by_metric(cell, index, edge);
  return member;
}

MODEL bool has_room(const Cell *cell, const UeState *ue, uint32_t rbs, uint64_t bits) {
  return rbs < ue->max_rbs && (!has_queues(cell) || bits < ue->queue.unsent_bits);
}

MODEL void claim_group(const Cell *cell, uint32_t index) {
  Scratch *scratch = cell->scratch;
  int32_t member = scratch->claimant[index] =
      scratch->owner[index] == OWNER_NONE ? pick_member(cell, index) : OWNER_NONE;
  if (member < 0)
    return;
  RbGroup group = cell->rules->bands.groups[index];
  GroupRate rate = reported_rate(cell, &cell->ues[member], group);
  scratch->value[index] = cell->rules->scheduler == ROUND_ROBIN ? 0.0f : rate.capacity / (float)group.rbs;
  scratch->demand_bits[index] = has_queues(cell) ? expected_bits(cell, &cell->ues[member], group, rate) : 0;
}

// A UE that has won more than it can use keeps its best groups.
MODEL bool claim_stands(const Cell *cell, uint32_t index) {
  const Scratch *scratch = cell->scratch;
  const UeState *ue = &cell->ues[scratch->claimant[index]];
  uint32_t rbs = ue->rbs;
  uint64_t bits = ue->planned_bits;
  for (uint32_t other = 0; other < cell->rules->bands.group_count; other++)
    if (scratch->claimant[other] == scratch->claimant[index] &&
        (scratch->value[other] > scratch->value[index] ||
         (scratch->value[other] == scratch->value[index] && other < index))) {
      rbs += cell->rules->bands.groups[other].rbs;
      bits += scratch->demand_bits[other];
    }
  return has_room(cell, ue, rbs, bits);
}

MODEL void take_stock(const Cell *cell, uint32_t member) {
  UeState *ue = &cell->ues[member];
  uint32_t rbs = ue->rbs;
  uint64_t bits = ue->planned_bits;
  for (uint32_t index = 0; index < cell->rules->bands.group_count; index++)
    if (cell->scratch->claimant[index] == (int32_t)member && cell->scratch->owner[index] == (int32_t)member) {
      rbs += cell->rules->bands.groups[index].rbs;
      bits += cell->scratch->demand_bits[index];
    }
  ue->rbs = rbs;
  ue->planned_bits = bits;
  ue->open = ue->open && has_room(cell, ue, rbs, bits);
}

// All free groups choose at once. Those that a UE gives back, having covered its queue or reached its
// power, choose again among the rest; each such round closes a UE.
MODEL void allocate_groups(const Cell *cell) {
  Scratch *scratch = cell->scratch;
  uint32_t groups = cell->rules->bands.group_count;
  bool limited = cell->rules->uplink || has_queues(cell);
  for (;;) {
    FOR_SHARE (index, groups, cell->team)
      claim_group(cell, index);
    team_sync();
    bool given_back = false;
    FOR_SHARE (index, groups, cell->team) {
      if (scratch->claimant[index] < 0)
        continue;
      if (!limited || claim_stands(cell, index))
        scratch->owner[index] = scratch->claimant[index];
      else
        given_back = true;
    }
    if (!team_any(given_back))
      return;
    FOR_SHARE (member, cell->ue_count, cell->team)
      take_stock(cell, member);
    team_sync();
  }
}

#endif
