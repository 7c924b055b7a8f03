// The first half of a slot in one sector: new files, RBs, powers and each UE's MCS.
#pragma once

#include "schedule/allocate.h"
#include "schedule/external.h"
#include "schedule/link_adaptation.h"

MODEL void end_warmup(const Cell *cell) {
  FOR_STRIDED (local_ue, cell->ue_count, cell->threads) {
    memset(&cell->ues[local_ue].counters, 0, sizeof(UeCounters));
    cell->ues[local_ue].counters.offered_bits = backlog_bits(cell, local_ue);
  }
  if (cell->threads.rank == 0)
    memset(&cell->state->counters, 0, sizeof(SectorCounters));
}

// A UE has one block a slot, so one that is resending takes nothing new.
MODEL void prepare_ue(const Cell *cell, uint32_t local_ue) {
  UeState *ue = &cell->ues[local_ue];
  if (has_queues(cell))
    receive_files(cell, local_ue);
  ue->rbs = ue->mcs = 0;
  ue->planned_bits = 0;
  ue->power_mw = ue->single_rb_mw;
  ue->wants_rbs = !is_resending(cell, local_ue) && has_room(cell, ue, 0, 0) && chosen_weight(cell, ue) > 0.0f;
}

MODEL int32_t reserved_owner(const Cell *cell, RbGroup group) {
  if (band_power(cell, group) == 0.0f || cell->step->idle)
    return OWNER_OFF;
  int32_t local_ue = cell->rules->link.count && cell->ue_count
                         ? current_soft_buffers(cell)[group.first_rb].local_ue
                         : OWNER_NONE;
  return local_ue >= 0 && is_resending(cell, (uint32_t)local_ue) ? local_ue : OWNER_NONE;
}

// The UE's RBs set its uplink power, and their planned rate moves its average.
MODEL void note_grant(const Cell *cell, UeState *ue, uint32_t rbs, float rate) {
  ue->rbs = rbs;
  ue->average_rate = fmaf(cell->rules->forgetting, rate - ue->average_rate, ue->average_rate);
  if (rbs && cell->rules->uplink)
    ue->power_mw = power_per_rb_mw(cell_power_control(cell), ue->single_rb_mw, rbs);
}

MODEL bool reuse_allows(const Cell *cell, const UeState *ue, RbGroup group) {
  return band_power(cell, group) > 0.0f && (!ue->cell_edge || is_edge_band(cell, group));
}

// On every group that the reuse scheme lets it have, at the power of that.
MODEL bool is_too_weak(const Cell *cell, const UeState *ue) {
  const BandPlan *bands = &cell->rules->bands;
  for (uint32_t index = 0; index < bands->group_count; index++) {
    RbGroup group = bands->groups[index];
    if (!reuse_allows(cell, ue, group))
      continue;
    FOR_RBS_OF (rb, group)
      if (sinr_at_power(cell, ue->ue, rb, cell->rules->uplink ? ue->power_mw : band_power(cell, group)) >=
          cell->rules->limits.min_sinr)
        return false;
  }
  return true;
}

MODEL void plan_ue(const Cell *cell, uint32_t local_ue) {
  const BandPlan *bands = &cell->rules->bands;
  UeState *ue = &cell->ues[local_ue];
  uint32_t rbs = 0;
  float rate = 0.0f;
  FOR_MARKED (index, bands->group_count, mark_equal, cell->scratch->owner, local_ue) {
    rbs += bands->groups[index].rbs;
    rate += cell->scratch->owner_rate[index];
  }
  if (!rbs && ue->wants_rbs && has_queues(cell))
    ue->counters.weak_slots += is_too_weak(cell, ue);
  note_grant(cell, ue, rbs, rate);
}

// Writes the group's grants and powers for the link model.
MODEL void grant_group(const Cell *cell, uint32_t index) {
  const MacRules *rules = cell->rules;
  RbGroup group = rules->bands.groups[index];
  int32_t local_ue = cell->scratch->owner[index];
  Grant grant = {local_ue, local_ue >= 0 ? cell->ues[local_ue].ue : 0, 0.0f};
  FOR_RBS_OF (rb, group) {
    if (local_ue >= 0 || local_ue == OWNER_ALL)
      grant.power = rules->uplink ? cell->ues[local_ue].power_mw : chosen_power(cell, group, rb);
    set_grant(cell, rb, grant);
    cell->scratch->rb_owner[rb] = local_ue;
    cell->scratch->reported_sinr[rb] = local_ue >= 0 ? sinr_at_power(cell, grant.ue, rb, grant.power) : 0.0f;
  }
}

MODEL bool has_no_power(const Cell *cell, RbGroup group) {
  FOR_RBS_OF (rb, group)
    if (chosen_power(cell, group, rb) > 0.0f)
      return false;
  return true;
}

// A resent block keeps its groups even without power, as only its decoding frees its HARQ process.
MODEL void apply_actions(const Cell *cell, uint32_t index) {
  const Actions *actions = &cell->step->actions;
  RbGroup group = cell->rules->bands.groups[index];
  int32_t *owner = &cell->scratch->owner[index];
  if (*owner == OWNER_NONE && actions->owners)
    *owner = find_ue(cell, actions->owners[cell_rb(cell, group.first_rb)]);
  else if (*owner == OWNER_NONE && has_no_power(cell, group))
    *owner = OWNER_OFF;
}

MODEL void schedule_ues(const Cell *cell) {
  const Actions *actions = &cell->step->actions;
  const BandPlan *bands = &cell->rules->bands;
  Scratch *scratch = cell->scratch;
  if (actions->owners || actions->relative_power) {
    FOR_STRIDED (index, bands->group_count, cell->threads)
      apply_actions(cell, index);
    sync_threads();
  }
  if (!actions->owners)
    allocate_groups(cell);
  FOR_STRIDED (index, bands->group_count, cell->threads)
    if (scratch->owner[index] >= 0)
      scratch->owner_rate[index] =
          reported_rate(cell, &cell->ues[scratch->owner[index]], bands->groups[index]).usable;
  sync_threads();
  FOR_STRIDED (local_ue, cell->ue_count, cell->threads)
    plan_ue(cell, local_ue);
  sync_threads();
}

// False for an interferer, whose whole slot this is.
MODEL bool open_slot(const Cell *cell) {
  if (cell->step->slot == cell->rules->warmup_slots)
    end_warmup(cell);
  if (cell->network == EXTERNAL) {
    run_interferer(cell);
    return false;
  }
  FOR_STRIDED (local_ue, cell->ue_count, cell->threads)
    prepare_ue(cell, local_ue);
  return true;
}

// Once each group has its reserved owner.
MODEL void apply_load(const Cell *cell) {
  sync_threads();
  if (cell_load(cell) < 1.0f && cell->threads.rank == 0)
    limit_load(cell);
  sync_threads();
}

// Leaves OWNER_NONE where the scheduler is free to choose.
MODEL void reserve_groups(const Cell *cell) {
  FOR_STRIDED (index, cell->rules->bands.group_count, cell->threads)
    cell->scratch->owner[index] = reserved_owner(cell, cell->rules->bands.groups[index]);
  apply_load(cell);
}

MODEL void note_rbs(const Cell *cell, uint32_t local_ue) {
  uint32_t rbs = cell->rules->rbs, *marks = cell->ues[local_ue].rb_marks;
  NOT_UNROLLED
  for (uint32_t first = 0; first < rbs; first += 32)
    marks[first / 32] = mark_equal(cell->scratch->rb_owner, local_ue, first, min_u32(rbs - first, 32));
}

MODEL void schedule_cell(const Cell *cell) {
  const MacRules *rules = cell->rules;
  int32_t *owner = cell->scratch->owner;
  if (!open_slot(cell))
    return;
  reserve_groups(cell);
  if (rules->scheduler != EQUAL_SHARE && cell->ue_count && !cell->step->idle)
    schedule_ues(cell);
  FOR_STRIDED (index, rules->bands.group_count, cell->threads) {
    if (rules->scheduler == EQUAL_SHARE && owner[index] == OWNER_NONE)
      owner[index] = OWNER_ALL;
    grant_group(cell, index);
  }
  sync_threads();
  FOR_STRIDED (local_ue, cell->ue_count, cell->threads)
    if (cell->ues[local_ue].rbs)
      note_rbs(cell, local_ue);
  if (rules->link.count)
    start_blocks(cell, rb_blocks(cell, cell->scratch->reported_sinr));
}
