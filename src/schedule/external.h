// An external interferer's slot: on or off by its duty cycle, with its power spread over its part of the
// band.
#ifndef SECTORSIM_SCHEDULE_EXTERNAL_H
#define SECTORSIM_SCHEDULE_EXTERNAL_H

#include "schedule/state.h"

MODEL void run_interferer(const Cell *cell) {
  const MacRules *rules = cell->rules;
  const Sector *sector = &cell->step->sectors[cell->sector];
  bool on = uniform(cell_draw(cell, DRAW_LOAD, cell->sector).a) <= sector->activity;
  float total = rules->uplink ? from_db(sector->power_dbm) : (float)rules->rbs;
  FOR_STRIDED (rb, rules->rbs, cell->threads) {
    bool covered = on && rb >= sector->first_rb && rb < sector->end_rb;
    Grant grant = {covered ? 0 : OWNER_NONE, cell->ues[0].ue,
                   covered ? total / (float)(sector->end_rb - sector->first_rb) : 0.0f};
    set_grant(cell, rb, grant);
  }
  if (on && cell->threads.rank == 0)
    cell->ues[0].counters.power_mw += total;
}

// The energy that a sector has received from the aggressors' UEs, without fast fading, over one RB's noise.
MODEL double aggressor_energy(const Cell *cell) {
  const MacStep *step = cell->step;
  double energy = 0.0;
  for (uint32_t place = step->own_ues; place < step->batch.ues; place++) {
    const UeState *ue = &step->state.ues[(size_t)cell->drop * step->batch.ues + place];
    const Link *link =
        batch_link(step->links, &step->batch, step->rules.sector_count, cell->drop, ue->ue, cell->sector);
    energy += ue->counters.power_mw * link->gain /
              (link->offset & 1 ? step->scale_with_ray : step->scale_without_ray);
  }
  return energy;
}

#endif
