// One sector-to-UE link without fast fading, term by term.
#ifndef SECTORSIM_MODEL_LINK_BUDGET_H
#define SECTORSIM_MODEL_LINK_BUDGET_H

#include "model/antenna.h"
#include "model/propagation.h"
#include "model/ue.h"

#define THERMAL_NOISE_DBM_PER_HZ (-174.0f)
#define MAX_COUPLING_LOSS_DB 250.0f
#define MIN_LINK_SNR_DB (-200.0f) // keeps denormals out of the interference sums
#define WRAP_IMAGES 6

typedef struct {
  alignas(16) Position position;
  uint32_t site;      // sectors at one x and y share line of sight and shadowing
  bool same_position; // as the sector before, whose path then serves again
  float power_dbm, feeder_loss_db;
  Antenna antenna;
} Sector;

// All that decides the large-scale results.
typedef struct {
  uint64_t seed;
  uint32_t sector_count;
  const Sector *sectors;
  bool wrap_around;
  Point wrap_shifts[WRAP_IMAGES];
  Placement placement;
  Propagation propagation;
  float noise_dbm; // at a UE, over all resource blocks
} World;

// What the sectors on one mast have in common.
typedef struct {
  float east_m, north_m, up_m; // from the sector to the UE
  PathGeometry geometry;
  float los_probability, path_loss_db, shadowing_db;
  bool los;
} Path;

typedef struct {
  float antenna_gain_db, coupling_loss_db, received_dbm;
} LinkBudget;

// Wrap-around by geographical distance: the nearest of a site and its six images.
MODEL Point nearest_image_offset(const World *world, Position from, Position to) {
  Point direct = {to.x_m - from.x_m, to.y_m - from.y_m}, best = direct;
  if (!world->wrap_around)
    return direct;
  float best_m2 = squared_norm(direct.x_m, direct.y_m);
  for (int image = 0; image < WRAP_IMAGES; image++) {
    Point offset = {direct.x_m - world->wrap_shifts[image].x_m, direct.y_m - world->wrap_shifts[image].y_m};
    float offset_m2 = squared_norm(offset.x_m, offset.y_m);
    if (offset_m2 < best_m2) {
      best = offset;
      best_m2 = offset_m2;
    }
  }
  return best;
}

MODEL Path trace_path(const World *world, const Sector *sector, const Ue *ue, uint32_t drop,
                      uint32_t ue_index) {
  const Propagation *propagation = &world->propagation;
  Point offset = nearest_image_offset(world, sector->position, ue->position);
  Words words = draw(world->seed, DRAW_PATH, drop, ue_index, sector->site);
  Path path;
  path.east_m = offset.x_m;
  path.north_m = offset.y_m;
  path.up_m = ue->position.height_m - sector->position.height_m;

  PathGeometry *geometry = &path.geometry;
  float ground_m2 = squared_norm(offset.x_m, offset.y_m);
  geometry->distance_2d_m = sqrtf(ground_m2);
  geometry->distance_3d_m = max_float(sqrtf(fmaf(path.up_m, path.up_m, ground_m2)), MIN_DISTANCE_3D_M);
  geometry->bs_height_m = sector->position.height_m;
  geometry->ue_height_m = ue->position.height_m;
  geometry->environment_height_m =
      environment_height_m(propagation, geometry->distance_2d_m, geometry->ue_height_m, words.b);

  path.los_probability =
      los_probability(propagation, geometry->distance_2d_m - ue->indoor_distance_m, geometry->ue_height_m);
  path.los = uniform(words.a) <= path.los_probability;
  path.path_loss_db = path_loss_db(propagation, geometry, path.los);
  path.shadowing_db = propagation->shadowing
                          ? shadowing_sigma_db(propagation, geometry, path.los, ue->behind_wall) *
                                standard_normal(words.c, words.d)
                          : 0.0f;
  return path;
}

MODEL LinkBudget link_budget(const Sector *sector, const Ue *ue, const Path *path) {
  LinkBudget budget;
  budget.antenna_gain_db = antenna_gain_db(&sector->antenna, path->east_m, path->north_m, path->up_m);
  float loss_db = path->path_loss_db + ue->penetration_loss_db + path->shadowing_db + sector->feeder_loss_db;
  budget.coupling_loss_db = min_float(loss_db - budget.antenna_gain_db, MAX_COUPLING_LOSS_DB);
  budget.received_dbm = sector->power_dbm - budget.coupling_loss_db;
  return budget;
}

// Power and noise are both spread over all resource blocks, so this is also the ratio on each.
MODEL float over_noise(float power_dbm, float noise_dbm) {
  return from_db(max_float(power_dbm - noise_dbm, MIN_LINK_SNR_DB));
}

// The strongest sector so far, and the sum of the others. Powers are relative to the noise.
typedef struct {
  uint32_t sector;
  float received_dbm, coupling_loss_db, signal;
  double interference;
} Attachment;

MODEL Attachment no_attachment(void) {
  Attachment none = {0, -INFINITY, 0.0f, 0.0f, 0.0};
  return none;
}

// Sectors come in ascending order; a tie goes to the first.
MODEL void consider_sector(Attachment *best, uint32_t sector, const LinkBudget *budget, float snr) {
  bool stronger = budget->received_dbm > best->received_dbm;
  best->interference += (double)(stronger ? best->signal : snr);
  if (stronger) {
    best->sector = sector;
    best->received_dbm = budget->received_dbm;
    best->coupling_loss_db = budget->coupling_loss_db;
    best->signal = snr;
  }
}

MODEL float geometry_db(const Attachment *best) {
  return to_db(best->signal) - to_db((float)(best->interference + 1.0));
}

MODEL float sir_db(const Attachment *best) {
  return best->interference > 0.0 ? to_db(best->signal) - to_db((float)best->interference) : INFINITY;
}

#endif
