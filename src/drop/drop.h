// The drop step for one receiver: place it, work out every link, attach it.
#ifndef SECTORSIM_DROP_DROP_H
#define SECTORSIM_DROP_DROP_H

#include "drop/batch.h"
#include "drop/link_budget.h"

typedef struct {
  float server_margin_db;
  float subcarriers_db; // from a sector's power to that of one subcarrier
} MapRules;

typedef struct {
  LargeScale large_scale;
  Fading fading;
  Batch batch;
  LinkRow *links; // NULL if no slots follow
  Results results;
  float *received;  // [tile][sector][TILE_UES], for the matrix; NULL without one
  uint64_t *matrix; // [victim][interferer], added to
  MapRules map;
} DropStep;

MODEL bool is_map_step(const DropStep *step) {
  return step->large_scale.placement.kind == PLACE_ON_GRID;
}

MODEL float *received_snr(const DropStep *step, uint32_t tile, uint32_t sector, uint32_t tile_ue) {
  return step->received + ((size_t)tile * step->large_scale.sector_count + sector) * TILE_UES + tile_ue;
}

MODEL void record_link(const Results *results, size_t at, const Path *path, const LinkBudget *budget) {
  results->link_path_loss_db[at] = path->path_loss_db;
  results->link_shadowing_db[at] = path->shadowing_db;
  results->link_environment_height_m[at] = path->geometry.environment_height_m;
  results->link_los[at] = path->los;
  results->link_antenna_gain_db[at] = budget->antenna_gain_db;
  results->link_coupling_loss_db[at] = budget->coupling_loss_db;
}

MODEL void record_ue(const Results *results, size_t at, const Ue *ue) {
  results->x_m[at] = ue->position.x_m;
  results->y_m[at] = ue->position.y_m;
  results->height_m[at] = ue->position.height_m;
  results->heading_deg[at] = 360.0f * ue->heading_turns;
  results->indoor[at] = ue->indoor;
  results->high_loss[at] = ue->high_loss;
  results->indoor_distance_m[at] = ue->indoor_distance_m;
  results->penetration_loss_db[at] = ue->penetration_loss_db;
}

MODEL void record_attachment(const Results *results, size_t at, const Attachment *best) {
  results->serving_sector[at] = (int32_t)best->sector;
  results->coupling_loss_db[at] = best->coupling_loss_db;
  results->geometry_db[at] = geometry_db(best);
  results->sir_db[at] = sir_db(best);
  if (results->inr_db)
    results->inr_db[at] = inr_db(best->from_aggressors);
}

// Kernels fade whole tiles, so padding gets links that carry nothing.
MODEL void silence_links(LinkRow *rows, uint32_t sector_count, uint32_t tile_ue) {
  Link silent = {0, 0.0f, tile_ue % PROCESS_BANKS << POINT_SHIFT, 0};
  for (uint32_t row = 0; row <= sector_count; row++)
    rows[row].to[tile_ue] = silent;
}

MODEL void move_to_serving_row(LinkRow *rows, uint32_t sector, uint32_t tile_ue) {
  rows[SERVING_ROW].to[tile_ue] = rows[sector_row(sector)].to[tile_ue];
  rows[sector_row(sector)].to[tile_ue].gain = 0.0f;
}

MODEL void drop_receiver(const DropStep *step, uint32_t index) {
  const LargeScale *large_scale = &step->large_scale;
  Receiver receiver = batch_receiver(&step->batch, index);
  LinkRow *rows = step->links ? step->links + first_row(index / TILE_UES, large_scale->sector_count) : NULL;
  uint32_t tile_ue = index % TILE_UES;
  if (!receiver.real) {
    if (rows)
      silence_links(rows, large_scale->sector_count, tile_ue);
    return;
  }

  uint32_t drop = step->batch.first_drop + receiver.drop, ue_index = step->batch.first_ue + receiver.ue;
  size_t at = (size_t)receiver.drop * step->batch.ues + receiver.ue;
  DroppedUe dropped = drop_ue(large_scale, drop, ue_index);
  const Ue ue = dropped.ue;
  record_ue(&step->results, at, &ue);
  float heading_east = sin_turns(ue.heading_turns), heading_north = cos_turns(ue.heading_turns);

  Attachment best = no_attachment();
  uint32_t out_of_range = 0;
  Words keys = {0, 0, 0, 0}, offsets = keys;
  for (uint32_t sector = 0; sector < large_scale->sector_count;) {
    Path path = trace_path(large_scale, &large_scale->sectors[sector], &dropped);
    bool in_range = distance_in_range(&large_scale->propagation, &path.geometry, path.los);
    float approach =
        -fmaf(heading_east, path.east_m, heading_north * path.north_m) / path.geometry.distance_3d_m;
    do {
      LinkBudget budget = link_budget(large_scale, &large_scale->sectors[sector], &dropped, &path);
      float snr = over_noise(budget.received_dbm, large_scale->noise_dbm);
      consider_sector(large_scale, &best, sector, &budget, snr);
      out_of_range += budget.may_serve && !in_range;
      if (step->received)
        *received_snr(step, index / TILE_UES, sector, tile_ue) = snr;
      if (step->results.link_los)
        record_link(&step->results, at * large_scale->sector_count + sector, &path, &budget);
      if (rows) {
        if (large_scale->uplink) // for 1 mW on an RB
          snr = over_noise(uplink_gain_db(large_scale, &dropped, &path, &budget),
                           large_scale->sectors[sector].rb_noise_dbm);
        if (sector % 4 == 0) {
          keys = draw(large_scale->seed, DRAW_FADING_KEY, drop, ue_index, sector / 4);
          offsets = draw(large_scale->seed, DRAW_FADING_OFFSET, drop, ue_index / TILE_UES, sector / 4);
        }
        rows[sector_row(sector)].to[tile_ue] =
            make_link(&step->fading, snr, path.los && !ue.behind_wall, approach, word_at(keys, sector),
                      word_at(offsets, sector), ue_index);
      }
    } while (++sector < large_scale->sector_count && large_scale->sectors[sector].same_position);
  }

  record_attachment(&step->results, at, &best);
  step->results.links_out_of_range[at] = out_of_range;
  if (rows)
    move_to_serving_row(rows, best.sector, tile_ue);
}

#endif
