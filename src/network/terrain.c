#include "network/terrain.h"

#include <stdlib.h>

bool terrain_load(TerrainGrid *grid, Layout *layout, Scenario *scenario, Error *error) {
  (void)layout;
  *grid = (TerrainGrid){0};
  return !(scenario->terrain.file || scenario->terrain.clutter_file) ||
         refuse(error, "rasters cannot be read yet.");
}

void terrain_free(TerrainGrid *grid) {
  free((void *)grid->ground_m);
  free((void *)grid->cover);
}

bool check_terrain_covers(const TerrainGrid *grid, const Layout *layout, const Scenario *scenario,
                          const Grid *map, Error *error) {
  (void)grid, (void)layout, (void)scenario, (void)map, (void)error;
  return true;
}
