// The first half of a slot in one sector: new files, RBs, powers and each UE's MCS.
#ifndef SECTORSIM_LOOP_SCHEDULE_H
#define SECTORSIM_LOOP_SCHEDULE_H

#include "loop/allocate.h"
#include "loop/external.h"

MODEL void end_warmup(const Cell *cell) {
  FOR_SHARE (member, cell->ue_count, cell->team) {
    memset(&cell->ues[member].counters, 0, sizeof(UeCounters));
    cell->ues[member].counters.offered_bits = backlog_bits(cell, member);
  }
  if (cell->team.rank == 0)
    memset(&cell->state->counters, 0, sizeof(SectorCounters));
}

// A UE has one block a slot, so one that is resending takes nothing new.
MODEL void prepare_member(const Cell *cell, uint32_t member) {
  UeState *ue = &cell->ues[member];
  if (has_queues(cell))
    receive_files(cell, member);
  ue->rbs = ue->mcs = 0;
  ue->planned_bits = 0;
  ue->power_mw = ue->alone_mw;
  ue->open = !is_resending(cell, member) && has_room(cell, ue, 0, 0);
}

MODEL int32_t reserved_owner(const Cell *cell, RbGroup group) {
  if (band_power(cell, group) == 0.0f)
    return OWNER_OFF;
  int32_t member =
      cell->rules->link.count && cell->ue_count ? current_soft_rbs(cell)[group.first_rb].member : OWNER_NONE;
  return member >= 0 && is_resending(cell, (uint32_t)member) ? member : OWNER_NONE;
}

// Counts the UE's RBs, which set its uplink power, and moves its average on.
MODEL void plan_member(const Cell *cell, uint32_t member) {
  const BandPlan *bands = &cell->rules->bands;
  UeState *ue = &cell->ues[member];
  uint32_t rbs = 0;
  float rate = 0.0f;
  for (uint32_t index = 0; index < bands->group_count; index++)
    if (cell->scratch->owner[index] == (int32_t)member) {
      rbs += bands->groups[index].rbs;
      rate += cell->scratch->bits[index];
    }
  ue->rbs = rbs;
  ue->average_rate = fmaf(cell->rules->forgetting, rate - ue->average_rate, ue->average_rate);
  if (rbs && cell->rules->uplink)
    ue->power_mw = power_per_rb_mw(cell_power_control(cell), ue->alone_mw, rbs);
}

// Tells the interference step, and leaves each RB's owner in `claimant` and its reported SINR in `value`.
MODEL void grant_group(const Cell *cell, uint32_t index) {
  const LoopRules *rules = cell->rules;
  RbGroup group = rules->bands.groups[index];
  int32_t member = cell->scratch->owner[index];
  Grant grant = {member, 0, member == OWNER_ALL ? band_power(cell, group) : 0.0f};
  if (member >= 0) {
    grant.ue = cell->ues[member].ue;
    grant.power = rules->uplink ? cell->ues[member].power_mw : band_power(cell, group);
  }
  for (uint32_t rb = group.first_rb; rb < (uint32_t)group.first_rb + group.rbs; rb++) {
    set_grant(cell, rb, grant);
    cell->scratch->claimant[rb] = member;
    cell->scratch->value[rb] = member >= 0 ? sinr_at_power(cell, grant.ue, rb, grant.power) : 0.0f;
  }
}

// These two read each RB's owner from `claimant` and its SINR from `value`.
MODEL void survey_rbs(const Cell *cell, uint32_t member) {
  float weakest = INFINITY, sum = 0.0f;
  for (uint32_t rb = 0; rb < cell->rules->rbs; rb++)
    if (cell->scratch->claimant[rb] == (int32_t)member) {
      weakest = min_float(weakest, cell->scratch->value[rb]);
      sum += cell->scratch->value[rb];
    }
  cell->ues[member].weakest_sinr = weakest;
  cell->ues[member].mean_sinr = sum / (float)cell->ues[member].rbs;
}

MODEL float member_eesm(const Cell *cell, uint32_t member, const Mcs *mcs) {
  float weakest = cell->ues[member].weakest_sinr, sum = 0.0f;
  for (uint32_t rb = 0; rb < cell->rules->rbs; rb++)
    if (cell->scratch->claimant[rb] == (int32_t)member)
      sum += eesm_term(cell->scratch->value[rb], weakest, mcs->beta);
  return eesm(sum, cell->ues[member].rbs, weakest, mcs->beta);
}

// The effective SINR lies between the weakest RB's and the mean, which settles most cases.
MODEL bool reaches_threshold(const Cell *cell, uint32_t member, const Mcs *mcs, float offset_db) {
  const UeState *ue = &cell->ues[member];
  float needed = mcs->threshold * from_db(-offset_db);
  return ue->weakest_sinr >= needed || (ue->mean_sinr >= needed && member_eesm(cell, member, mcs) >= needed);
}

MODEL bool starts_block(const Cell *cell, uint32_t member) {
  return cell->ues[member].rbs && !is_resending(cell, member);
}

// Every MCS is tried, since EESM's beta jumps with the modulation: one may fail where a higher one passes.
MODEL void start_blocks(const Cell *cell) {
  enum { TRIES = 32 }; // a warp for each UE
  const LinkAdaptation *link = &cell->rules->link;
  FOR_SHARE (member, cell->ue_count, cell->team)
    if (starts_block(cell, member))
      survey_rbs(cell, member);
  team_sync();
  FOR_SHARE (task, cell->ue_count * TRIES, cell->team) {
    uint32_t member = task / TRIES, mcs = task % TRIES;
    if (mcs >= link->count || !starts_block(cell, member))
      continue;
    if (mcs == 0)
      current_block(cell, member)->outage = !reaches_threshold(cell, member, &link->mcs[0], 0.0f);
    else if (reaches_threshold(cell, member, &link->mcs[mcs], cell->ues[member].offset_db))
      team_raise(&cell->ues[member].mcs, mcs);
  }
  team_sync();
  FOR_SHARE (member, cell->ue_count, cell->team)
    if (starts_block(cell, member)) {
      UeState *ue = &cell->ues[member];
      if (current_block(cell, member)
              ->outage) // the outer loop does not hear of it, so its offset must not count
        ue->mcs = 0;
      current_block(cell, member)->mcs = (uint8_t)ue->mcs;
      current_block(cell, member)->bits = take_bits(cell, ue, block_bits(&link->mcs[ue->mcs], ue->rbs));
    }
}

MODEL void schedule_members(const Cell *cell) {
  const BandPlan *bands = &cell->rules->bands;
  Scratch *scratch = cell->scratch;
  allocate_groups(cell);
  FOR_SHARE (index, bands->group_count, cell->team)
    if (scratch->owner[index] >= 0)
      scratch->bits[index] =
          reported_rate(cell, &cell->ues[scratch->owner[index]], bands->groups[index]).usable;
  team_sync();
  FOR_SHARE (member, cell->ue_count, cell->team)
    plan_member(cell, member);
  team_sync();
}

MODEL void schedule_cell(const Cell *cell) {
  const LoopRules *rules = cell->rules;
  int32_t *owner = cell->scratch->owner;
  if (cell->step->slot == rules->warmup_slots)
    end_warmup(cell);
  if (cell->network == EXTERNAL) {
    run_interferer(cell);
    return;
  }
  FOR_SHARE (member, cell->ue_count, cell->team)
    prepare_member(cell, member);
  FOR_SHARE (index, rules->bands.group_count, cell->team)
    owner[index] = reserved_owner(cell, rules->bands.groups[index]);
  team_sync();
  if (cell_load(cell) < 1.0f && cell->team.rank == 0)
    limit_load(cell);
  team_sync();

  if (rules->scheduler != EQUAL_SHARE && cell->ue_count)
    schedule_members(cell);
  FOR_SHARE (index, rules->bands.group_count, cell->team) {
    if (rules->scheduler == EQUAL_SHARE && owner[index] == OWNER_NONE)
      owner[index] = OWNER_ALL;
    grant_group(cell, index);
  }
  team_sync();
  if (rules->link.count)
    start_blocks(cell);
}

#endif
