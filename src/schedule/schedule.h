// The first half of a slot in one sector: new files, RBs, powers and each UE's MCS.
#ifndef SECTORSIM_SCHEDULE_SCHEDULE_H
#define SECTORSIM_SCHEDULE_SCHEDULE_H

#include "schedule/allocate.h"
#include "schedule/external.h"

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
  ue->open = !is_resending(cell, local_ue) && has_room(cell, ue, 0, 0);
}

MODEL int32_t reserved_owner(const Cell *cell, RbGroup group) {
  if (band_power(cell, group) == 0.0f)
    return OWNER_OFF;
  int32_t local_ue = cell->rules->link.count && cell->ue_count
                         ? current_soft_buffers(cell)[group.first_rb].local_ue
                         : OWNER_NONE;
  return local_ue >= 0 && is_resending(cell, (uint32_t)local_ue) ? local_ue : OWNER_NONE;
}

// Counts the UE's RBs, which set its uplink power, and moves its average on.
MODEL void plan_ue(const Cell *cell, uint32_t local_ue) {
  const BandPlan *bands = &cell->rules->bands;
  UeState *ue = &cell->ues[local_ue];
  uint32_t rbs = 0;
  float rate = 0.0f;
  for (uint32_t index = 0; index < bands->group_count; index++)
    if (cell->scratch->owner[index] == (int32_t)local_ue) {
      rbs += bands->groups[index].rbs;
      rate += cell->scratch->bits[index];
    }
  ue->rbs = rbs;
  ue->average_rate = fmaf(cell->rules->forgetting, rate - ue->average_rate, ue->average_rate);
  if (rbs && cell->rules->uplink)
    ue->power_mw = power_per_rb_mw(cell_power_control(cell), ue->single_rb_mw, rbs);
}

// Tells the interference step, and leaves each RB's owner in `claimant` and its reported SINR in `value`.
MODEL void grant_group(const Cell *cell, uint32_t index) {
  const MacRules *rules = cell->rules;
  RbGroup group = rules->bands.groups[index];
  int32_t local_ue = cell->scratch->owner[index];
  Grant grant = {local_ue, 0, local_ue == OWNER_ALL ? band_power(cell, group) : 0.0f};
  if (local_ue >= 0) {
    grant.ue = cell->ues[local_ue].ue;
    grant.power = rules->uplink ? cell->ues[local_ue].power_mw : band_power(cell, group);
  }
  for (uint32_t rb = group.first_rb; rb < (uint32_t)group.first_rb + group.rbs; rb++) {
    set_grant(cell, rb, grant);
    cell->scratch->claimant[rb] = local_ue;
    cell->scratch->value[rb] = local_ue >= 0 ? sinr_at_power(cell, grant.ue, rb, grant.power) : 0.0f;
  }
}

// These two read each RB's owner from `claimant` and its SINR from `value`.
MODEL void measure_rbs(const Cell *cell, uint32_t local_ue) {
  float weakest = INFINITY, sum = 0.0f;
  for (uint32_t rb = 0; rb < cell->rules->rbs; rb++)
    if (cell->scratch->claimant[rb] == (int32_t)local_ue) {
      weakest = min_float(weakest, cell->scratch->value[rb]);
      sum += cell->scratch->value[rb];
    }
  cell->ues[local_ue].weakest_sinr = weakest;
  cell->ues[local_ue].mean_sinr = sum / (float)cell->ues[local_ue].rbs;
}

MODEL float ue_eesm(const Cell *cell, uint32_t local_ue, const Mcs *mcs) {
  float weakest = cell->ues[local_ue].weakest_sinr, sum = 0.0f;
  for (uint32_t rb = 0; rb < cell->rules->rbs; rb++)
    if (cell->scratch->claimant[rb] == (int32_t)local_ue)
      sum += eesm_term(cell->scratch->value[rb], weakest, mcs->beta);
  return eesm(sum, cell->ues[local_ue].rbs, weakest, mcs->beta);
}

// The effective SINR lies between the weakest RB's and the mean, which settles most cases.
MODEL bool reaches_threshold(const Cell *cell, uint32_t local_ue, const Mcs *mcs, float offset_db) {
  const UeState *ue = &cell->ues[local_ue];
  float needed = mcs->threshold * from_db(-offset_db);
  return ue->weakest_sinr >= needed || (ue->mean_sinr >= needed && ue_eesm(cell, local_ue, mcs) >= needed);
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
      measure_rbs(cell, local_ue);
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
      if (current_process(cell, local_ue)
              ->outage) // the outer loop does not hear of it, so its offset must not count
        ue->mcs = 0;
      current_process(cell, local_ue)->mcs = (uint8_t)ue->mcs;
      current_process(cell, local_ue)->bits = take_bits(cell, ue, block_bits(&link->mcs[ue->mcs], ue->rbs));
    }
}

MODEL void schedule_ues(const Cell *cell) {
  const BandPlan *bands = &cell->rules->bands;
  Scratch *scratch = cell->scratch;
  allocate_groups(cell);
  FOR_STRIDED (index, bands->group_count, cell->threads)
    if (scratch->owner[index] >= 0)
      scratch->bits[index] =
          reported_rate(cell, &cell->ues[scratch->owner[index]], bands->groups[index]).usable;
  sync_threads();
  FOR_STRIDED (local_ue, cell->ue_count, cell->threads)
    plan_ue(cell, local_ue);
  sync_threads();
}

MODEL void schedule_cell(const Cell *cell) {
  const MacRules *rules = cell->rules;
  int32_t *owner = cell->scratch->owner;
  if (cell->step->slot == rules->warmup_slots)
    end_warmup(cell);
  if (cell->network == EXTERNAL) {
    run_interferer(cell);
    return;
  }
  FOR_STRIDED (local_ue, cell->ue_count, cell->threads)
    prepare_ue(cell, local_ue);
  FOR_STRIDED (index, rules->bands.group_count, cell->threads)
    owner[index] = reserved_owner(cell, rules->bands.groups[index]);
  sync_threads();
  if (cell_load(cell) < 1.0f && cell->threads.rank == 0)
    limit_load(cell);
  sync_threads();

  if (rules->scheduler != EQUAL_SHARE && cell->ue_count)
    schedule_ues(cell);
  FOR_STRIDED (index, rules->bands.group_count, cell->threads) {
    if (rules->scheduler == EQUAL_SHARE && owner[index] == OWNER_NONE)
      owner[index] = OWNER_ALL;
    grant_group(cell, index);
  }
  sync_threads();
  if (rules->link.count)
    start_blocks(cell);
}

#endif
