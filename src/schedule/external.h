// An external interferer's slot: on or off by its duty cycle, with its power spread over its part of the
// band.
#pragma once

#include "schedule/state.h"

MODEL void run_interferer(const Cell *cell) {
  const MacRules *rules = cell->rules;
  const Sector *sector = &cell->step->sectors[cell->sector];
  bool on = uniform(cell_draw(cell, DRAW_LOAD, cell->sector).a) <= sector->activity;
  float total = rules->uplink ? from_db(sector->power_dbm) : (float)rules->rbs;
  FOR_STRIDED (rb, rules->rbs, cell->threads) {
    bool covered = on && rb >= sector->first_rb && rb < sector->end_rb;
    Grant grant = {covered ? 0 : OWNER_NONE, rules->uplink ? cell->ues[0].ue : 0,
                   covered ? total / (float)(sector->end_rb - sector->first_rb) : 0.0f};
    set_grant(cell, rb, grant);
  }
  if (on && rules->uplink && !cell->step->unheard && cell->threads.rank == 0)
    cell->ues[0].counters.power_mw += total;
}
