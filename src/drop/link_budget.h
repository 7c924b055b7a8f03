// One sector-to-UE link without fast fading, term by term.
#pragma once

#include "drop/antenna.h"
#include "drop/propagation.h"
#include "drop/shadow_field.h"
#include "drop/terrain.h"
#include "drop/ue.h"

#define THERMAL_NOISE_DBM_PER_HZ (-174.0f)
#define MAX_COUPLING_LOSS_DB 250.0f
#define SWITCHED_OFF_DB 1000.0f   // isolates a sector by more than any two links can differ
#define MIN_LINK_SNR_DB (-200.0f) // keeps denormals out of the interference sums

enum { OWN_NETWORK, SECOND_NETWORK, EXTERNAL };

typedef struct {
  alignas(16) Position position;
  uint32_t site;      // sectors at one x and y share line of sight and shadowing
  uint32_t mast;      // in Terrain.masts
  bool same_position; // as the sector before, whose path is then reused
  uint8_t reuse_group, network;
  bool switched_off;
  float power_dbm, feeder_loss_db, selection_bias_db;
  float rb_noise_dbm, p0_offset_db; // in the uplink
  Antenna antenna;
  // Aggressors:
  float isolation_db;        // the ACIR towards the networks before its own
  float load;                // or its duty cycle
  float activity;            // the same, over the first network's downlink slots
  uint16_t first_rb, end_rb; // an interferer's
} Sector;

// Their sectors and UEs follow the network's own: first the second network's, then the interferers'.
typedef struct {
  uint32_t first_sector, first_external;
  uint32_t first_ue, first_external_ue;
  Placement placement; // of the second network's UEs, before the shift
  Point shift;
  bool listed; // the second network has sites and an area of its own
} Aggressors;

// TR 38.901 clauses 7.4.4 and 7.6.3.3.
typedef struct {
  const FieldWave *waves;          // NULL if UEs are independent
  float own_weight, common_weight; // of a site's own shadowing and of the part that all sites share
  bool by_floor;                   // each floor has fields of its own, as clause 7.5 step 4 asks
} Correlation;

// Added to any model's path loss.
typedef struct {
  float offset_db, slope_db; // the second for each tenfold distance, from 1 km
} Tuning;

// All that decides the large-scale results.
typedef struct {
  uint64_t seed;
  uint32_t sector_count;
  const Sector *sectors;
  const Pattern *patterns;
  bool wrap_around;
  Point wrap_shifts[WRAP_IMAGES];
  Placement placement;
  Propagation propagation;
  Terrain terrain;
  Tuning tuning;
  float min_coupling_loss_db; // -INFINITY for none
  Correlation correlation;
  Aggressors aggressors;
  bool uplink;
  float noise_dbm;                        // at a UE, over all resource blocks
  float subcarriers_db, server_margin_db; // maps: from a sector's power to one subcarrier's, and a key
} LargeScale;

// What the sectors on one mast have in common.
typedef struct {
  float east_m, north_m, up_m; // from the sector to the UE
  PathGeometry geometry;
  float los_probability, path_loss_db, shadowing_db;
  bool los;
} Path;

typedef struct {
  float antenna_gain_db, coupling_loss_db, isolation_db, received_dbm;
  float selection_dbm; // what the UE attaches by
  bool may_serve;
} LinkBudget;

// An interferer or a listed network is where it is said to be, also outside the grid.
MODEL bool wraps_around(const LargeScale *model, uint8_t network) {
  return model->wrap_around && network < (model->aggressors.listed ? SECOND_NETWORK : EXTERNAL);
}

// Wrap-around by geographical distance: the nearest of a site and its six images.
MODEL Point nearest_image_offset(const LargeScale *model, Position from, Position to, bool wraps) {
  Point direct = {to.x_m - from.x_m, to.y_m - from.y_m}, best = direct;
  if (!wraps)
    return direct;
  float best_m2 = squared_norm(direct.x_m, direct.y_m);
  for (int image = 0; image < WRAP_IMAGES; image++) {
    Point offset = {direct.x_m - model->wrap_shifts[image].x_m, direct.y_m - model->wrap_shifts[image].y_m};
    float offset_m2 = squared_norm(offset.x_m, offset.y_m);
    if (offset_m2 < best_m2) {
      best = offset;
      best_m2 = offset_m2;
    }
  }
  return best;
}

typedef enum { FIELD_LINE_OF_SIGHT, FIELD_LOS, FIELD_NLOS, FIELD_INDOOR, FIELD_KINDS } FieldKind;
#define COMMON_SITE 0xffffffffu

// The cluster channel has further kinds, from FIELD_KINDS on.
MODEL float field_of_kind(const LargeScale *model, uint32_t drop, uint32_t site, uint32_t kind, const Ue *ue,
                          float distance_m) {
  uint32_t floor = model->correlation.by_floor && ue->behind_wall && kind != FIELD_LINE_OF_SIGHT
                       ? (uint32_t)(ue->position.height_m / FLOOR_HEIGHT_M)
                       : 0;
  return field_value(model->correlation.waves, draw_part(model->seed, DRAW_FIELD, floor, drop, kind, site),
                     ue->position.x_m, ue->position.y_m, distance_m);
}

MODEL float field_at(const LargeScale *model, uint32_t drop, uint32_t site, FieldKind kind, const Ue *ue) {
  const PropagationModel *traits = &model->propagation.traits;
  float distance_m = kind == FIELD_LINE_OF_SIGHT ? traits->los_correlation_m
                     : kind == FIELD_LOS         ? traits->correlation_m.los
                     : kind == FIELD_NLOS        ? traits->correlation_m.nlos
                                                 : traits->correlation_m.indoor;
  return field_of_kind(model, drop, site, kind, ue, distance_m);
}

// A link's antenna gain as the sum over its rays.
typedef struct {
  float gain_db, beam_db; // the second is the best beam's, over port 0's
  uint32_t beam;
} RayGain;

// A UE, with what all its paths share.
typedef struct {
  Ue ue;
  uint32_t drop;
  uint32_t key; // of its draws: its index, or its position if UEs at one spot must agree
  float common_shadowing;
  const Sector *home;               // one of its own network; an interferer's own
  const RayGain *ray_gains;         // by sector; NULL for the gain along the straight line
  const TerrainPath *terrain_paths; // by mast, `path_stride` apart; NULL without P.1812
  uint32_t path_stride;
} DroppedUe;

MODEL DroppedUe place_any_ue(const LargeScale *model, uint32_t drop, uint32_t index) {
  const Aggressors *aggressors = &model->aggressors;
  if (index >= aggressors->first_external_ue) {
    const Sector *home = &model->sectors[aggressors->first_external + index - aggressors->first_external_ue];
    DroppedUe external = {{home->position, 0.0f, 0.0f, 0.0f, false, false, false, false},
                          drop,
                          index,
                          0.0f,
                          home,
                          NULL,
                          NULL,
                          0};
    return external;
  }
  bool second = index >= aggressors->first_ue;
  DroppedUe dropped = {
      place_ue(second ? &aggressors->placement : &model->placement, model->seed, drop, index),
      drop,
      index,
      0.0f,
      &model->sectors[second ? aggressors->first_sector : 0],
      NULL,
      NULL,
      0};
  if (second) {
    dropped.ue.position.x_m += aggressors->shift.x_m;
    dropped.ue.position.y_m += aggressors->shift.y_m;
  }
  return dropped;
}

MODEL DroppedUe drop_ue(const LargeScale *model, uint32_t drop, uint32_t index) {
  DroppedUe dropped = place_any_ue(model, drop, index);
  const Ue *ue = &dropped.ue;
  if (model->correlation.waves)
    dropped.key = bits_of_float(ue->position.x_m) * 0x9e3779b1u + bits_of_float(ue->position.y_m);
  if (model->correlation.common_weight > 0.0f) {
    Words words = draw(model->seed, DRAW_COMMON_SHADOWING, drop, index, 0);
    dropped.common_shadowing =
        model->correlation.waves
            ? field_at(model, drop, COMMON_SITE, ue->behind_wall ? FIELD_INDOOR : FIELD_NLOS, ue)
            : standard_normal(words.a, words.b);
  }
  return dropped;
}

// A standard normal value.
MODEL float draw_shadowing(const LargeScale *model, const DroppedUe *dropped, uint32_t site, bool los,
                           Words words) {
  const Correlation *correlation = &model->correlation;
  FieldKind kind = dropped->ue.behind_wall ? FIELD_INDOOR : los ? FIELD_LOS : FIELD_NLOS;
  float own = correlation->waves ? field_at(model, dropped->drop, site, kind, &dropped->ue)
                                 : standard_normal(words.c, words.d);
  return fmaf(correlation->common_weight, dropped->common_shadowing, correlation->own_weight * own);
}

// All but the line of sight and the losses. `word` is random.
MODEL Path lay_path(const Propagation *propagation, Point offset, float bs_height_m, float ue_height_m,
                    uint32_t word) {
  Path path;
  path.east_m = offset.x_m;
  path.north_m = offset.y_m;
  path.up_m = ue_height_m - bs_height_m;
  PathGeometry *geometry = &path.geometry;
  float ground_m2 = squared_norm(offset.x_m, offset.y_m);
  geometry->distance_2d_m = sqrtf(ground_m2);
  geometry->distance_3d_m = max_float(sqrtf(fmaf(path.up_m, path.up_m, ground_m2)), MIN_DISTANCE_3D_M);
  geometry->bs_height_m = bs_height_m;
  geometry->ue_height_m = ue_height_m;
  geometry->environment_height_m =
      environment_height_m(propagation, geometry->distance_2d_m, ue_height_m, word);
  return path;
}

MODEL Path trace_path(const LargeScale *model, const Sector *sector, const DroppedUe *dropped) {
  const Propagation *propagation = &model->propagation;
  const Ue *ue = &dropped->ue;
  bool wraps = wraps_around(model, sector->network) && wraps_around(model, dropped->home->network);
  Point offset = nearest_image_offset(model, sector->position, ue->position, wraps);
  Words words = draw(model->seed, DRAW_PATH, dropped->drop, dropped->key, sector->site);
  Path path = lay_path(propagation, offset, sector->position.height_m, ue->position.height_m, words.b);
  const PathGeometry *geometry = &path.geometry;
  path.los_probability =
      los_probability(propagation, geometry->distance_2d_m - ue->indoor_distance_m, geometry->ue_height_m);
  float chance = model->correlation.waves
                     ? normal_cdf(field_at(model, dropped->drop, sector->site, FIELD_LINE_OF_SIGHT, ue))
                     : uniform(words.a);
  path.los = chance <= path.los_probability;
  path.path_loss_db = path_loss_db(propagation, geometry, path.los);
  path.shadowing_db = propagation->shadowing
                          ? shadowing_sigma_db(propagation, geometry, path.los, ue->behind_wall) *
                                draw_shadowing(model, dropped, sector->site, path.los, words)
                          : 0.0f;
  return path;
}

MODEL float decades_from_1_km(const Path *path) {
  return strict_log10(path->geometry.distance_3d_m) - 3.0f;
}

MODEL float tuning_loss_db(Tuning tuning, const Path *path) {
  return fmaf(tuning.slope_db, decades_from_1_km(path), tuning.offset_db);
}

// For the terrain, and for a tuned model. Heights are then above the sea.
MODEL void adjust_path(const LargeScale *model, const Sector *sector, const DroppedUe *dropped, Path *path) {
  if (dropped->terrain_paths) {
    TerrainPath over = dropped->terrain_paths[(size_t)sector->mast * dropped->path_stride];
    path->path_loss_db = over.loss_db;
    path->los = over.los;
    path->los_probability = over.los ? 1.0f : 0.0f;
    path->up_m += over.ground_rise_m;
    path->geometry.distance_3d_m =
        max_float(sqrtf(squared_norm(path->up_m, path->geometry.distance_2d_m)), MIN_DISTANCE_3D_M);
  }
  if (model->tuning.offset_db != 0.0f || model->tuning.slope_db != 0.0f)
    path->path_loss_db += tuning_loss_db(model->tuning, path);
  if (model->terrain.class_loss_db)
    path->path_loss_db +=
        model->terrain.class_loss_db[class_below(&model->terrain.grid, dropped->ue.position)];
}

MODEL float gain_along(const Antenna *antenna, const Pattern *patterns, float east_m, float north_m,
                       float up_m) {
  return max_float(antenna_gain_db(antenna, patterns, east_m, north_m, up_m), antenna->floor_dbi);
}

MODEL bool may_serve(const Sector *sector, const DroppedUe *dropped) {
  return sector->network == dropped->home->network;
}

MODEL LinkBudget link_budget(const LargeScale *model, const Sector *sector, const DroppedUe *dropped,
                             const Path *path) {
  const Ue *ue = &dropped->ue;
  const Sector *home = dropped->home;
  LinkBudget budget;
  budget.may_serve = may_serve(sector, dropped);
  budget.isolation_db = sector->switched_off ? SWITCHED_OFF_DB
                        : budget.may_serve   ? 0.0f
                                           : (sector->network > home->network ? sector : home)->isolation_db;
  budget.antenna_gain_db = dropped->ray_gains ? dropped->ray_gains[sector - model->sectors].gain_db
                                              : gain_along(&sector->antenna, model->patterns, path->east_m,
                                                           path->north_m, path->up_m);
  float loss_db = path->path_loss_db + ue->penetration_loss_db + path->shadowing_db + sector->feeder_loss_db;
  budget.coupling_loss_db =
      clamp_float(loss_db - budget.antenna_gain_db, model->min_coupling_loss_db, MAX_COUPLING_LOSS_DB);
  budget.received_dbm = sector->power_dbm - budget.coupling_loss_db - budget.isolation_db;
  budget.selection_dbm = dropped->ray_gains
                             ? budget.received_dbm + dropped->ray_gains[sector - model->sectors].beam_db
                             : budget.received_dbm;
  budget.selection_dbm += sector->selection_bias_db;
  return budget;
}

// From a UE's power to what a sector receives. An interferer has an antenna at its end too.
MODEL float uplink_gain_db(const LargeScale *model, const DroppedUe *dropped, const Path *path,
                           const LinkBudget *budget) {
  float gain_db = -budget->coupling_loss_db - budget->isolation_db;
  if (dropped->home->network == EXTERNAL)
    gain_db +=
        antenna_gain_db(&dropped->home->antenna, model->patterns, -path->east_m, -path->north_m, -path->up_m);
  return gain_db;
}

// Power and noise are both spread over all resource blocks, so this is also the ratio on each.
MODEL float over_noise(float power_dbm, float noise_dbm) {
  return from_db(max_float(power_dbm - noise_dbm, MIN_LINK_SNR_DB));
}
