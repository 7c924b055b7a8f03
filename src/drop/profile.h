// The ground along one path, from the transmitter: given point by point, or read from the terrain's grid in
// equal steps.
#pragma once

#include "base/maths.h"
#include "network/terrain_grid.h"

#define MAX_PATH_M 3e6f // the end of ITU-R P.1812's range

typedef struct {
  float distance_km, remaining_km; // from each end
  float ground_m, clutter_m;
  Zone zone;
} ProfilePoint;

typedef struct {
  uint32_t steps; // there is one more point
  float length_km, latitude_deg;
  bool has_zones;
  const ProfilePoint *given; // or NULL, and:
  const TerrainGrid *grid;
  GridPlace start;
  float east_per_step, north_per_step, step_km;
  float clutter_m; // where the grid has none
} Profile;

MODEL bool has_points(const TerrainGrid *grid) {
  return grid->ground_m || grid->cover;
}

// In the fewest equal steps of at most `step_m`.
MODEL Profile grid_profile(const TerrainGrid *grid, Position from, Position to, float step_m,
                           float clutter_m) {
  float length_m = clamp_float(sqrtf(squared_norm(to.x_m - from.x_m, to.y_m - from.y_m)), 1.0f, MAX_PATH_M);
  float steps = ceilf(length_m / step_m);
  Profile profile = {(uint32_t)steps,
                     0.001f * length_m,
                     0.0f,
                     grid->has_zones,
                     NULL,
                     grid,
                     {0, 0.0f, 0.0f},
                     0.0f,
                     0.0f,
                     0.001f * length_m / steps,
                     clutter_m};
  if (has_points(grid)) {
    profile.start = grid_place(grid, from.x_m, from.y_m);
    profile.east_per_step = (pixels_within(grid, to.x_m, grid->first_column, grid->columns) -
                             pixels_within(grid, from.x_m, grid->first_column, grid->columns)) /
                            steps;
    profile.north_per_step = (pixels_within(grid, to.y_m, grid->first_row, grid->rows) -
                              pixels_within(grid, from.y_m, grid->first_row, grid->rows)) /
                             steps;
  }
  return profile;
}

MODEL GridPlace place_of_point(const Profile *profile, float steps) {
  GridPlace place = {profile->start.point, fmaf(steps, profile->east_per_step, profile->start.east),
                     fmaf(steps, profile->north_per_step, profile->start.north)};
  return place;
}

MODEL ProfilePoint profile_point(const Profile *profile, uint32_t index) {
  if (profile->given)
    return profile->given[index];
  float steps = (float)index;
  GridPlace place = place_of_point(profile, steps);
  ProfilePoint point = {steps * profile->step_km, ((float)profile->steps - steps) * profile->step_km,
                        ground_at(profile->grid, place), profile->clutter_m, ZONE_INLAND};
  if (profile->grid->cover) {
    LandCover cover = cover_at(profile->grid, place);
    point.clutter_m = 0.01f * (float)cover.height_cm;
    point.zone = (Zone)cover.zone;
  }
  return point;
}

// A processor reads the ground a block of points ahead, in vectors and with many reads in flight. A GPU has
// other warps to run.
#ifdef __CUDA_ARCH__
enum { GROUND_BLOCK = 1 };
#else
enum { GROUND_BLOCK = 32 };
#endif

// Points past the end repeat the last.
MODEL void read_ground(const Profile *profile, uint32_t first, float ground_m[GROUND_BLOCK]) {
  if (profile->given || !profile->grid->ground_m) {
    for (uint32_t i = 0; i < GROUND_BLOCK; i++)
      ground_m[i] = profile_point(profile, min_u32(first + i, profile->steps)).ground_m;
    return;
  }
  for (int32_t i = 0; i < GROUND_BLOCK; i++)
    ground_m[i] =
        ground_at(profile->grid,
                  place_of_point(profile, min_float((float)((int32_t)first + i), (float)profile->steps)));
}
