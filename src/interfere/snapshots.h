// Snapshots as ITU-R M.2101 has them: in each drop, each sector serves a few of its UEs, and steers its panel
// along the straight line to each.
#pragma once

#include "interfere/victims.h"

LARGE_MODEL void attach_in_snapshot(const CoexistenceStep *step, uint32_t drop, uint32_t ue) {
  DroppedUe dropped = drop_batch_ue(&step->drop, drop, ue);
  LinkWalk walk = start_walk();
  while (next_link(&step->drop.large_scale, &dropped, &walk)) {
  }
  step->arrays.serving[(size_t)drop * step->own_ues + ue] = walk.best.sector;
}

MODEL Beam *sector_beams(const CoexistenceStep *step, uint32_t drop, uint32_t sector) {
  return step->arrays.beams + ((size_t)drop * step->own_sectors + sector) * step->model.snapshots.beams;
}

// The sector is on with the chance of the load. It takes its UEs in turn, from a random one.
MODEL void choose_ues(const CoexistenceStep *step, uint32_t drop, uint32_t sector) {
  const uint32_t *serving = step->arrays.serving + (size_t)drop * step->own_ues;
  Words words =
      draw(step->drop.large_scale.seed, DRAW_SNAPSHOT, step->drop.batch.first_drop + drop, sector, 0);
  uint32_t ues = uniform(words.a) <= step->model.snapshots.load ? step->own_ues : 0, count = 0,
           beams = step->model.snapshots.beams;
  Beam *chosen = sector_beams(step, drop, sector);
  for (uint32_t beam = 0; beam < beams; beam++)
    chosen[beam].index = -1;
  for (uint32_t ue = 0; ue < ues; ue++)
    count += serving[ue] == sector;
  uint32_t turn = uniform_below(words.b, count), first_beam = uniform_below(words.c, beams);
  for (uint32_t ue = 0; ue < ues; ue++)
    if (serving[ue] == sector) {
      if (turn < beams)
        chosen[(first_beam + turn) % beams].index = (int32_t)ue;
      turn = turn + 1 < count ? turn + 1 : 0;
    }
}

LARGE_MODEL void steer_beam(const CoexistenceStep *step, uint32_t drop, uint32_t s, uint32_t index) {
  const LargeScale *model = &step->drop.large_scale;
  const SnapshotRules *rules = &step->model.snapshots;
  const Sector *sector = &model->sectors[s];
  Beam *beam = sector_beams(step, drop, s) + index;
  if (beam->index < 0)
    return;
  DroppedUe dropped = drop_batch_ue(&step->drop, drop, (uint32_t)beam->index);
  Path path = trace_path(model, sector, &dropped);
  adjust_path(model, sector, &dropped, &path);
  Bearing to = antenna_bearing(&sector->antenna, path.east_m, path.north_m, path.up_m);
  float azimuth =
            clamp_float(to.azimuth_deg, rules->azimuth_range_deg[0], rules->azimuth_range_deg[1]) / 360.0f,
        tilt = clamp_float(-to.elevation_deg, rules->tilt_range_deg[0], rules->tilt_range_deg[1]) / 360.0f;
  beam->ue = dropped.ue;
  beam->up = -sin_turns(tilt);
  beam->left = -cos_turns(tilt) * sin_turns(azimuth);
  beam->rb_power_mw = rb_power_mw(&step->power_control, sector->p0_offset_db,
                                  link_budget(model, sector, &dropped, &path).coupling_loss_db);
}

// The composite pattern of Table 4, with the sub-arrays of TR 38.803 clause 5.2.3.2.4, which keep their
// electrical tilt. An antenna that is not made of elements is a whole column.
MODEL float steered_gain(const SnapshotRules *rules, const Antenna *antenna, const Pattern *patterns,
                         const Beam *beam, Vector to) {
  PanelAxes axes = sector_axes(antenna);
  float field =
      array_factor(rules->columns, rules->column_spacing_wavelengths * (along(axes.left, to) - beam->left));
  if (antenna->kind != ANTENNA_3GPP)
    return field * field * from_db(gain_along(antenna, patterns, to.east, to.north, to.up));
  Bearing bearing = antenna_bearing(antenna, to.east, to.north, to.up);
  float rows = rules->subarray_rows, spacing = antenna->spacing_wavelengths;
  field *= array_factor(rows, spacing * (bearing.sin_elevation + antenna->sin_electrical_tilt)) *
           array_factor(antenna->elements / rows, rows * spacing * (bearing.sin_elevation - beam->up));
  return field * field * from_db(element_gain_db(antenna, bearing));
}

// The beams have equal shares of the band and of the power. With TDD a snapshot is a random instant of the
// pattern.
LARGE_MODEL void hear_snapshot(const CoexistenceStep *step, uint32_t drop, uint32_t index, uint32_t s) {
  const LargeScale *model = &step->drop.large_scale;
  const Sector *sector = &model->sectors[s];
  float instant = uniform(draw(model->seed, DRAW_SNAPSHOT, step->drop.batch.first_drop + drop, 0, 1).a);
  bool down = instant <= step->down.own_share, up = 1.0f - instant < step->up.own_share && !down;
  float beams = (float)step->model.snapshots.beams, sum = 0.0f;
  CrossPath path = path_to_victim(step, drop, index, sector->position, false, sector->site);
  for (uint32_t turn = 0; (down || up) && turn < step->model.snapshots.beams; turn++) {
    const Beam *beam = sector_beams(step, drop, s) + turn;
    if (beam->index < 0)
      continue;
    float heard =
        down ? over_noise(sector->power_dbm - sector->feeder_loss_db, path.loss_db) / beams *
                   steered_gain(&step->model.snapshots, &sector->antenna, model->patterns, beam,
                                path.direction)
             : min_float(beam->rb_power_mw * (float)step->rbs / beams, step->power_control.max_power_mw) *
                   ue_to_victim(step, drop, index, &beam->ue, (uint32_t)beam->index);
    sum = fmaf(heard,
               share_taken_in(&step->model.victims[index], (float)turn / beams, (float)(turn + 1) / beams),
               sum);
  }
  step->arrays.heard[victim_sector(step, drop, index, s)] = sum;
}
