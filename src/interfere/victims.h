// What victim receivers hear of the network: its sectors in the downlink, and its UEs in the uplink.
#pragma once

#include "interfere/coexistence_step.h"

// From a transmitter's EIRP in dBm to the receiver's I / N in dB. `who` is a site, or a UE: a site's sectors
// share their path and its clutter.
MODEL CrossPath path_to_victim(const CoexistenceStep *step, uint32_t drop, uint32_t index, Position from,
                               bool of_ue, uint32_t who) {
  const LargeScale *model = &step->drop.large_scale;
  const VictimReceiver *victim = &step->model.victims[index];
  drop += step->drop.batch.first_drop;
  CrossPath path = cross_path(model, &step->model.path_rules[victim->path], from, victim->position, false,
                              draw_part(model->seed, DRAW_VICTIM_PATH, index, drop, who, of_ue));
  Words clutter = draw_part(model->seed, DRAW_VICTIM_PATH, index, drop, who, 2 + of_ue);
  path.loss_db += clutter_loss_db(victim->clutter, model->propagation.log10_frequency, path.distance_m,
                                  victim->random_clutter ? standard_normal(clutter.a, clutter.b)
                                                         : victim->clutter_deviate) -
                  victim_gain_db(victim, step->model.victim_patterns, opposite(path.direction)) +
                  victim->noise_dbm;
  return path;
}

MODEL float ue_to_victim(const CoexistenceStep *step, uint32_t drop, uint32_t index, const Ue *ue,
                         uint32_t ue_index) {
  return over_noise(-ue->penetration_loss_db,
                    path_to_victim(step, drop, index, ue->position, true, ue_index).loss_db);
}

// In [drop][receiver][own sector].
MODEL size_t victim_sector(const CoexistenceStep *step, uint32_t drop, uint32_t index, uint32_t sector) {
  return ((size_t)drop * step->model.victim_count + index) * step->own_sectors + sector;
}

MODEL Complex *victim_steering(const CoexistenceStep *step, size_t at) {
  return step->subbands ? step->arrays.victim_steering + at * step->spatial.sector.positions : NULL;
}

MODEL void link_sector_to_victim(const CoexistenceStep *step, uint32_t drop, uint32_t index, uint32_t s) {
  const Sector *sector = &step->drop.large_scale.sectors[s];
  size_t at = victim_sector(step, drop, index, s);
  CrossPath path = path_to_victim(step, drop, index, sector->position, false, sector->site);
  step->arrays.sector_to_victim[at] =
      over_noise(sector->power_dbm - sector->feeder_loss_db +
                     aim_panel(step, sector, path.direction, victim_steering(step, at)),
                 path.loss_db);
  if (sector->switched_off) // under equal_share it has power on every RB all the same
    step->arrays.sector_to_victim[at] = 0.0f;
}

// A sector's part of the slot's mean I / N.
MODEL void hear_cell(const CoexistenceStep *step, uint32_t drop, uint32_t index, uint32_t sector) {
  size_t at = victim_sector(step, drop, index, sector),
         first_ue = ((size_t)drop * step->model.victim_count + index) * step->own_ues;
  float down = 0.0f, up = 0.0f, rbs = (float)step->rbs;
  for (uint32_t band = 0; band < step->bands; band++) {
    RbGroup group = band_at(step, band);
    size_t sent = sector_band(step, drop, sector, band);
    float taken_rbs =
        (float)group.rbs * share_taken_in(&step->model.victims[index], (float)group.first_rb / rbs,
                                          (float)(group.first_rb + group.rbs) / rbs);
    if (step->down.own_share > 0.0f && step->subbands) {
      BeamPower beam = beam_towards(step, sent, victim_steering(step, at));
      down = fmaf(beam.power[0] + beam.power[1], taken_rbs, down);
    } else if (step->down.own_share > 0.0f) {
      down = fmaf(downlink_power(step, sent), taken_rbs, down);
    }
    for (uint32_t layer = 0; step->up.own_share > 0.0f && layer < uplink_layers(step, sent); layer++)
      up = fmaf(uplink_power_mw(step, sent, layer) *
                    step->arrays.ue_to_victim[first_ue + uplink_ue(step, sent, layer)],
                taken_rbs, up);
  }
  step->arrays.heard[at] =
      fmaf(down / rbs * step->arrays.sector_to_victim[at], step->down.own_share, up * step->up.own_share);
}

MODEL void sum_at_victim(const CoexistenceStep *step, uint32_t drop, uint32_t index) {
  const float *heard = step->arrays.heard + victim_sector(step, drop, index, 0);
  uint32_t count = step->model.victim_count, sectors = step->own_sectors;
  double sum = 0.0;
  for (uint32_t sector = 0; sector < sectors; sector++)
    sum += (double)heard[sector];
  float level_db = inr_db(sum);
  step->results
      .victim_inr_db[((size_t)drop * max_u32(step->drop.batch.slots, 1) + step->slot) * count + index] =
      level_db;
  bool exceeds = level_db > step->model.victims[index].protection_inr_db;
  for (uint32_t sector = 0; sum > 1e-30 && sector < sectors; sector++) {
    uint32_t units = (uint32_t)fmaf(heard[sector] / (float)sum, SHARE_UNITS, 0.5f);
    if (units)
      atomic_add(step->victim_shares + (size_t)index * sectors + sector, units);
    if (units && exceeds)
      atomic_add(step->victim_shares + (size_t)(count + index) * sectors + sector, units);
  }
}
