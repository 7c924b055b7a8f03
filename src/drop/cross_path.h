// A path that is not from a sector to a UE: between two masts, between two UEs, or to a victim receiver.
#pragma once

#include "drop/link_budget.h"
#include "drop/panel.h"

#define MIN_TERRAIN_PATH_M 250.0f // ITU-R P.1812 Table 1

// P.1812 from `terrain_from_m` on, if `over_terrain`; otherwise `propagation`, with free space under 10 m.
typedef struct {
  bool over_terrain;
  float terrain_from_m;
  Propagation propagation;
} PathRule;

typedef struct {
  Vector direction; // of length 1; straight up between two points that coincide
  float distance_m, loss_db;
} CrossPath;

// The higher end takes the base station's place in the formulas, so the loss is the same both ways.
MODEL float modelled_loss_db(const Propagation *propagation, Point offset, float first_height_m,
                             float second_height_m, Words words) {
  Path path = lay_path(propagation, offset, max_float(first_height_m, second_height_m),
                       min_float(first_height_m, second_height_m), words.b);
  const PathGeometry *geometry = &path.geometry;
  if (geometry->distance_2d_m < min_float(propagation->traits.range.min_m, 10.0f))
    return free_space_loss_db(strict_log10(geometry->distance_3d_m), propagation->log10_frequency);
  bool los = uniform(words.a) <= los_probability(propagation, geometry->distance_2d_m, geometry->ue_height_m);
  float sigma_db = propagation->shadowing ? shadowing_sigma_db(propagation, geometry, los, false) : 0.0f;
  return fmaf(sigma_db, standard_normal(words.c, words.d), path_loss_db(propagation, geometry, los));
}

LARGE_MODEL CrossPath cross_path(const LargeScale *model, const PathRule *rule, Position from, Position to,
                                 bool wraps, Words words) {
  Point offset = nearest_image_offset(model, from, to, wraps);
  float ground_m2 = squared_norm(offset.x_m, offset.y_m), up_m = to.height_m - from.height_m;
  CrossPath path;
  if (rule->over_terrain && sqrtf(ground_m2) >= rule->terrain_from_m) {
    TerrainPath over = trace_terrain(&model->terrain, from, to);
    float sigma_db = model->propagation.shadowing ? model->propagation.traits.sigma_db.nlos : 0.0f;
    path.loss_db = fmaf(sigma_db, standard_normal(words.c, words.d), over.loss_db);
    up_m += over.ground_rise_m;
  } else {
    path.loss_db = modelled_loss_db(&rule->propagation, offset, from.height_m, to.height_m, words);
  }
  path.distance_m = sqrtf(fmaf(up_m, up_m, ground_m2));
  path.direction = path.distance_m > 0.0f ? vector_of(offset.x_m / path.distance_m,
                                                      offset.y_m / path.distance_m, up_m / path.distance_m)
                                          : vector_of(0.0f, 0.0f, 1.0f);
  return path;
}

MODEL Vector opposite(Vector vector) {
  return vector_of(-vector.east, -vector.north, -vector.up);
}
