// The rasters that a config names, on the network's own grid.
#pragma once

#include "network/layout.h"
#include "network/terrain_grid.h"

enum { NO_COVER = MAX_CLUTTER_CLASSES }; // the class_index of a point that no raster gives

// Sets each sector's ground_m. Free the grid whatever the outcome.
bool terrain_load(TerrainGrid *grid, Layout *layout, Scenario *scenario, Error *error);
void terrain_free(TerrainGrid *grid);

// Refuses a job whose paths could meet a point that the rasters do not give: those from any sector to the
// pixels of `map`, or with NULL to the UEs.
bool check_terrain_covers(const TerrainGrid *grid, const Layout *layout, const Scenario *scenario,
                          const Grid *map, Error *error);
// If the map would be refused, leaves out a last row and column whose centres lie past its area.
void fit_map_to_terrain(Grid *map, const TerrainGrid *grid, const Layout *layout, const Scenario *scenario);
