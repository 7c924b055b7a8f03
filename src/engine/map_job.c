#include "engine/map_job.h"

#include "network/carrier.h"

#define DEFAULT_PIXELS 400 // along the longer side

// Pixels are square, unless both counts are given.
static bool build_grid(Grid *grid, const Job *job, Error *error) {
  const MapSettings *settings = &job->scenario.map;
  Area area = job->layout.area;
  if (!chosen_area(&area, &job->layout, &job->scenario, "map", &settings->area_m, &settings->area_deg, error))
    return false;
  double width_m = area.east_m - area.west_m, height_m = area.north_m - area.south_m;
  double columns = (double)settings->width_pixels, rows = (double)settings->height_pixels;
  bool counted = isnan(settings->pixel_m);
  double pixel_m = !counted      ? settings->pixel_m
                   : columns > 0 ? width_m / columns
                   : rows > 0    ? height_m / rows
                                 : fmax(width_m, height_m) / DEFAULT_PIXELS;
  double pixel_height_m = counted && rows > 0 ? height_m / rows : pixel_m;
  columns = fmax(1, ceil(width_m / pixel_m - 1e-6));
  rows = fmax(1, ceil(height_m / pixel_height_m - 1e-6));
  if (columns * rows > MAX_UES)
    return refuse_key(&job->scenario,
                      !counted                     ? "map.pixel_m"
                      : settings->width_pixels > 0 ? "map.width_pixels"
                                                   : "map.height_pixels",
                      error, "makes a map of %.0f by %.0f pixels; the limit is %d in all.", columns, rows,
                      MAX_UES);
  *grid = (Grid){area.west_m, area.south_m, pixel_m, pixel_height_m, (uint32_t)columns, (uint32_t)rows};
  return true;
}

bool map_job(Job *map, const Job *job, Error *error) {
  *map = *job;
  map->joint = NULL; // no sector of the aggressors is stored or serves, so their signals are all it needs
  map->has_aggressors = false;
  map->large_scale = joint_job(job)->large_scale;
  map->large_scale.uplink = false;
  map->large_scale.aggressors.first_ue = map->large_scale.aggressors.first_external_ue = UINT32_MAX;
  Placement *placement = &map->large_scale.placement;
  if (!build_grid(&placement->grid, job, error))
    return false;
  placement->kind = PLACE_ON_GRID;
  placement->listed = NULL;
  map->is_map = true;
  map->drops = 1;
  map->slots = map->mac.warmup_slots = 0;
  map->mac.scheduled = map->has_matrix = false;
  map->ues = placement->grid.columns * placement->grid.rows;
  map->map =
      (MapRules){(float)job->scenario.map.server_margin_db, to_db((float)(SUBCARRIERS_PER_RB * job->rbs))};
  return true;
}
