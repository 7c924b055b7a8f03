// The drop step's large-scale results. A link model's kernel places each UE, walks its links and records
// them.
#pragma once

#include "drop/batch.h"
#include "drop/link_walk.h"

// Arrays over the batch; NULL where the job does not ask for one. results/fields.c describes them.
typedef struct {
  // [drop][ue]
  float *x_m, *y_m, *height_m, *heading_deg;
  float *ground_m;           // also of a map
  double *far_x_m, *far_y_m; // in place of x_m and y_m, if the origin is not 0
  uint8_t *indoor, *high_loss, *in_car;
  float *indoor_distance_m, *penetration_loss_db;
  int32_t *serving_sector;
  float *coupling_loss_db, *geometry_db, *sir_db, *inr_db;
  uint32_t *links_out_of_range;
  float *panel_azimuth_deg, *delay_spread_ns, *asd_deg, *asa_deg, *zsd_deg, *zsa_deg, *beam_gain_db;
  int32_t *beam;
  float *singular_values_db; // [drop][ue][index]
  // [drop][ue][sector]
  float *link_path_loss_db, *link_shadowing_db, *link_antenna_gain_db, *link_coupling_loss_db;
  float *link_environment_height_m;
  uint8_t *link_los;
  // [y][x]: a map has these instead
  int32_t *best_server, *servers;
  float *rsrp_dbm, *map_sinr_db;
  float *snapshot_inr_db; // [drop][receiver]: snapshots have this alone
  Origin origin;          // of the positions
} DropResults;

typedef struct {
  LargeScale large_scale;
  Batch batch;
  DropResults results;
  float *received;  // [tile][sector][TILE_UES], for the matrix; NULL without one
  uint64_t *matrix; // [victim][interferer], added to
  // With P.1812, or else NULL:
  Position *ue_positions;     // [drop][ue]
  TerrainPath *terrain_paths; // [mast][drop][ue]
} DropStep;

// `drop` and `ue` count within the batch.
MODEL DroppedUe drop_batch_ue(const DropStep *step, uint32_t drop, uint32_t ue) {
  DroppedUe dropped = drop_ue(&step->large_scale, step->batch.first_drop + drop, step->batch.first_ue + ue);
  dropped.terrain_paths = step->terrain_paths ? step->terrain_paths + (drop * step->batch.ues + ue) : NULL;
  dropped.path_stride = batch_ues(&step->batch);
  return dropped;
}

MODEL float *received_snr(const DropStep *step, uint32_t tile, uint32_t sector, uint32_t tile_ue) {
  return step->received + ((size_t)tile * step->large_scale.sector_count + sector) * TILE_UES + tile_ue;
}

// `receiver` counts as batch_receiver does, and `at` in [drop][ue].
MODEL void record_link(const DropStep *step, uint32_t receiver, size_t at, const LinkWalk *link) {
  const DropResults *results = &step->results;
  if (step->received)
    *received_snr(step, receiver / TILE_UES, link->sector, receiver % TILE_UES) = link->snr;
  if (!results->link_los)
    return;
  at = at * step->large_scale.sector_count + link->sector;
  results->link_path_loss_db[at] = link->path.path_loss_db;
  results->link_shadowing_db[at] = link->path.shadowing_db;
  results->link_environment_height_m[at] = link->path.geometry.environment_height_m;
  results->link_los[at] = link->path.los;
  results->link_antenna_gain_db[at] = link->budget.antenna_gain_db;
  results->link_coupling_loss_db[at] = link->budget.coupling_loss_db;
}

MODEL void record_ue(const DropResults *results, size_t at, const Ue *ue) {
  if (results->far_x_m) {
    results->far_x_m[at] = results->origin.x_m + (double)ue->position.x_m;
    results->far_y_m[at] = results->origin.y_m + (double)ue->position.y_m;
  } else {
    results->x_m[at] = ue->position.x_m;
    results->y_m[at] = ue->position.y_m;
  }
  results->height_m[at] = ue->position.height_m;
  results->heading_deg[at] = 360.0f * ue->heading_turns;
  results->indoor[at] = ue->indoor;
  results->high_loss[at] = ue->high_loss;
  if (results->in_car)
    results->in_car[at] = ue->in_car;
  results->indoor_distance_m[at] = ue->indoor_distance_m;
  results->penetration_loss_db[at] = ue->penetration_loss_db;
}

MODEL void record_attachment(const DropResults *results, size_t at, const LinkWalk *walk) {
  const Attachment *best = &walk->best;
  results->links_out_of_range[at] = walk->out_of_range;
  results->serving_sector[at] = (int32_t)best->sector;
  results->coupling_loss_db[at] = best->coupling_loss_db;
  results->geometry_db[at] = geometry_db(best);
  results->sir_db[at] = sir_db(best);
  if (results->inr_db)
    results->inr_db[at] = inr_db(best->from_aggressors);
}
