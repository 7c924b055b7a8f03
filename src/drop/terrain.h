// What a link takes from the terrain: the loss over its own profile, and the class of clutter at its UE.
#pragma once

#include "drop/p1812.h"

#define DEG_PER_M_NORTH 8.9932e-6f // on a sphere of 6,371 km

// From a mast, which is a position and a height that sectors share, to a UE.
typedef struct {
  float loss_db;
  float ground_rise_m;
  uint32_t los;
} TerrainPath;

typedef struct {
  TerrainGrid grid;
  const float *class_loss_db; // by LandCover.class_index; NULL if all are 0
  // With ITU-R P.1812:
  P1812 p1812;
  float step_m, clutter_m;
  float latitude_deg, deg_per_m; // at y = 0, and its change to the north
  uint32_t mast_count;           // 0 with another model
  const Position *masts;
} Terrain;

MODEL float ground_below(const TerrainGrid *grid, Position position) {
  return grid->ground_m ? ground_at(grid, grid_place(grid, position.x_m, position.y_m)) : 0.0f;
}

MODEL uint32_t class_below(const TerrainGrid *grid, Position position) {
  return cover_at(grid, grid_place(grid, position.x_m, position.y_m)).class_index;
}

MODEL Profile terrain_profile(const Terrain *terrain, Position from, Position to) {
  Profile profile = grid_profile(&terrain->grid, from, to, terrain->step_m, terrain->clutter_m);
  profile.latitude_deg = fmaf(0.5f * (from.y_m + to.y_m), terrain->deg_per_m, terrain->latitude_deg);
  return profile;
}

MODEL TerrainPath trace_terrain(const Terrain *terrain, Position from, Position to) {
  Profile profile = terrain_profile(terrain, from, to);
  P1812Terms terms = p1812_terms(&terrain->p1812, &profile, from.height_m, to.height_m, false);
  TerrainPath path = {terms.loss_db, ground_below(&terrain->grid, to) - ground_below(&terrain->grid, from),
                      terms.los};
  return path;
}
