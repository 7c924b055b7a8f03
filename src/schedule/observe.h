// Shows a stepping caller one sector as its scheduler is about to find it. It changes no state.
#pragma once

#include "schedule/schedule.h"

// With the files that arrive in this slot.
MODEL uint64_t coming_queue_bits(const Cell *cell, const UeState *ue) {
  const Traffic *traffic = &cell->rules->traffic;
  return ue->queue.unsent_bits +
         min_u32(arriving_files(cell, ue), traffic->queue_files - ue->queue.files) * traffic->file_bits;
}

MODEL bool is_schedulable(const Cell *cell, uint32_t local_ue) {
  return !is_resending(cell, local_ue) &&
         (!has_queues(cell) || coming_queue_bits(cell, &cell->ues[local_ue]) > 0);
}

// That which a UE's report is shown at.
MODEL float observed_power(const Cell *cell, const UeState *ue) {
  return cell->rules->uplink ? ue->single_rb_mw : 1.0f;
}

// The counters started again in the first measured slot.
MODEL void observe_ue(const Cell *cell, uint32_t local_ue) {
  const Observation *seen = &cell->step->observation;
  const UeState *ue = &cell->ues[local_ue];
  size_t at = ue_at(cell, ue->ue);
  bool restarted = cell->step->slot == 0 || cell->step->slot == cell->rules->warmup_slots + 1;
  seen->delivered_bits[at] =
      (float)(ue->counters.delivered_bits - (restarted ? 0 : seen->delivered_before[at]));
  seen->delivered_before[at] = ue->counters.delivered_bits;
  seen->queued_bits[at] = has_queues(cell) ? (float)coming_queue_bits(cell, ue) : INFINITY;
  seen->average_rate_mbps[at] = ue->average_rate * seen->rb_mhz;
  seen->schedulable[at] = is_schedulable(cell, local_ue);
  seen->granted_rbs[at] = (int32_t)ue->rbs;
}

// An OWNER_ value stays as it is.
MODEL int32_t ue_of_owner(const Cell *cell, int32_t local_ue) {
  return local_ue < 0 ? local_ue : (int32_t)cell->ues[local_ue].ue;
}

// With one antenna, where an RB has one owner.
MODEL void observe_rbs(const Cell *cell) {
  const Observation *seen = &cell->step->observation;
  uint32_t rbs = cell->rules->rbs;
  reserve_groups(cell);
  FOR_STRIDED (rb, rbs, cell->threads) {
    Grant grant = cell_grants(cell)[rb];
    seen->reserved[cell_rb(cell, rb)] = ue_of_owner(cell, cell->scratch->owner[group_of_rb(cell->rules, rb)]);
    seen->owners[cell_rb(cell, rb)] = grant.local_ue < 0 ? OWNER_NONE : (int32_t)grant.ue;
    if (seen->relative_power)
      seen->relative_power[cell_rb(cell, rb)] = grant.power;
  }
  FOR_STRIDED (task, cell->ue_count * rbs, cell->threads) {
    const UeState *ue = &cell->ues[task / rbs];
    seen->reported_sinr[ue_at(cell, ue->ue) * rbs + task % rbs] =
        sinr_at_power(cell, ue->ue, task % rbs, observed_power(cell, ue));
  }
}

MODEL void observe_cell(const Cell *cell) {
  const Observation *seen = &cell->step->observation;
  FOR_STRIDED (local_ue, cell->ue_count, cell->threads)
    observe_ue(cell, local_ue);
  FOR_STRIDED (rb, seen->full_power && cell->step->slot == 0 ? cell->rules->rbs : 0, cell->threads)
    seen->full_power[cell_rb(cell, rb)] =
        band_power(cell, cell->rules->bands.groups[group_of_rb(cell->rules, rb)]);
  if (seen->owners)
    observe_rbs(cell);
}
