// Finds the first illegal action of a stepping caller in one sector, before any of them takes effect.
#pragma once

#include "schedule/observe.h"

#define POWER_ROUNDING 1e-4f // of a sum, which the caller may have normalised in single precision

// False for NaN.
MODEL bool is_amount(float value) {
  return value >= 0.0f && value < INFINITY;
}

// With several antennas, which have no owners, a subband has one power.
MODEL Violation check_power(const Cell *cell, RbGroup group, uint32_t rb) {
  const float *power = cell->step->actions.relative_power + cell_rb(cell, 0);
  if (!is_amount(power[rb]))
    return BAD_POWER;
  if (band_power(cell, group) == 0.0f && power[rb] >= MIN_RELATIVE_POWER)
    return POWER_OUTSIDE_BAND;
  return !cell->step->observation.owners && power[rb] != power[group.first_rb] ? POWER_SPLITS_SUBBAND : LEGAL;
}

MODEL bool exceeds_total_power(const Cell *cell) {
  float sum = 0.0f;
  for (uint32_t rb = 0; rb < cell->rules->rbs; rb++)
    sum += cell->step->actions.relative_power[cell_rb(cell, rb)];
  return sum > (1.0f + POWER_ROUNDING) * (float)cell->rules->rbs;
}

MODEL Violation check_owner(const Cell *cell, uint32_t index, uint32_t rb) {
  const int32_t *owners = cell->step->actions.owners + cell_rb(cell, 0);
  int32_t reserved = cell->scratch->owner[index], local_ue = find_ue(cell, owners[rb]);
  if (local_ue < 0 && owners[rb] != OWNER_NONE)
    return OWNER_NOT_SERVED;
  if (owners[rb] != owners[cell->rules->bands.groups[index].first_rb])
    return OWNER_SPLITS_GROUP;
  if (reserved >= 0)
    return local_ue == reserved ? LEGAL : OWNER_DISPLACES_RESENT;
  if (local_ue < 0)
    return LEGAL;
  if (reserved == OWNER_OFF)
    return OWNER_OF_SILENT_RB;
  return is_schedulable(cell, (uint32_t)local_ue) ? LEGAL : OWNER_NOT_SCHEDULABLE;
}

MODEL void note_violation(const Cell *cell, Violation violation, uint32_t index) {
  if (violation != LEGAL)
    atomic_max(&cell->step->observation.violations[cell->index], violation_word(violation, index));
}

MODEL void check_actions(const Cell *cell) {
  const Actions *actions = &cell->step->actions;

  if (actions->owners)
    reserve_groups(cell);
  FOR_STRIDED (local_ue, cell->ue_count, cell->threads)
    if (!is_amount(chosen_weight(cell, &cell->ues[local_ue])))
      note_violation(cell, BAD_WEIGHT, cell->ues[local_ue].ue);
  FOR_STRIDED (rb, cell->rules->rbs, cell->threads) {
    uint32_t index = group_of_rb(cell->rules, rb);
    if (actions->relative_power)
      note_violation(cell, check_power(cell, cell->rules->bands.groups[index], rb), rb);
    if (actions->owners)
      note_violation(cell, check_owner(cell, index, rb), rb);
  }
  if (actions->relative_power && cell->threads.rank == cell->threads.size - 1 && exceeds_total_power(cell))
    note_violation(cell, POWER_ABOVE_TOTAL, cell->rules->rbs);
}
