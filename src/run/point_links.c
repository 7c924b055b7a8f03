#include "run/point_links.h"

#include "drop/large_scale.h"
#include "network/ue_region.h"
#include "run/model_ranges.h"

#include <stdlib.h>

#define MARGIN_M 1.0

static bool load_around(Network *wider, const ConfigSource *source, Area area, Error *error) {
  ShortText setting = textf("map={ area_m = [%.3f, %.3f, %.3f, %.3f]; }", area.west_m - MARGIN_M,
                            area.south_m - MARGIN_M, area.east_m + MARGIN_M, area.north_m + MARGIN_M);
  const char **overrides = allocate(source->override_count + 1, sizeof(char *), error);
  if (!overrides)
    return false;
  ConfigSource widened = *source;
  for (size_t i = 0; i < source->override_count; i++)
    overrides[i] = source->overrides[i];
  overrides[widened.override_count++] = setting.text;
  widened.overrides = overrides;
  bool loaded = network_load(wider, &widened, NULL, error);
  free(overrides);
  return loaded;
}

// The points stand in for the network's UEs, so that the rasters are checked along their paths.
bool point_model_build(PointModel *it, const Network *network, const ConfigSource *source, List points,
                       bool downlink, Error *error) {
  memset(it, 0, sizeof *it);
  Area area = EMPTY_AREA;
  const PositionSettings *given = points.items;
  for (size_t i = 0; i < points.count; i++)
    area = area_including(area, given[i].x_m, given[i].y_m);
  bool has_rasters = has_points(&network->terrain);
  if (has_rasters && !load_around(&it->wider, source, area, error))
    return false;
  Network seen = has_rasters ? it->wider : *network;
  seen.scenario.ue.positions = points;
  seen.density = (RasterLayer){0};
  if (downlink && seen.scenario.carrier.downlink_ghz > 0)
    seen.scenario.carrier.frequency_ghz = seen.scenario.carrier.downlink_ghz;
  return large_scale_build(&it->model, &seen, NULL, error);
}

void point_model_free(PointModel *it) {
  large_scale_free(&it->model);
  network_free(&it->wider);
}

PointLink link_to_point(const LargeScale *model, uint32_t sector_index, Position position) {
  LargeScale listed = *model;
  listed.placement.kind = PLACE_AS_LISTED;
  listed.placement.listed = &position;
  DroppedUe dropped = drop_ue(&listed, 0, 0);
  const Sector *sector = &model->sectors[sector_index];
  TerrainPath over;
  if (model->terrain.mast_count) {
    over = trace_terrain(&model->terrain, sector->position, position);
    dropped.terrain_paths = &over; // for every mast, as the stride is 0
  }
  PointLink link = {.path = trace_path(model, sector, &dropped)};
  link.model_db = dropped.terrain_paths ? over.loss_db : link.path.path_loss_db;
  adjust_path(model, sector, &dropped, &link.path);
  const Path *path = &link.path;
  link.los_db = link.nlos_db = link.mean_db = path->path_loss_db;
  if (model->propagation.los == LOS_RANDOM) {
    float tuning_db = path->path_loss_db - link.model_db;
    link.los_db = path_loss_db(&model->propagation, &path->geometry, true) + tuning_db;
    link.nlos_db = path_loss_db(&model->propagation, &path->geometry, false) + tuning_db;
    link.mean_db = fmaf(path->los_probability, link.los_db - link.nlos_db, link.nlos_db);
  }
  link.class_index = model->terrain.grid.cover ? class_below(&model->terrain.grid, position) : 0;
  link.in_range = distance_in_range(&model->propagation.traits.range, &path->geometry, path->los);
  return link;
}

void warn_of_point_ranges(const Network *network, float sector_height_m, float ue_height_m, size_t outside,
                          size_t links, const Callbacks *callbacks) {
  Sector sector = {.position.height_m = sector_height_m};
  Job job = {.plan = {.network = network,
                      .large_scale = {.sector_count = 1,
                                      .sectors = &sector,
                                      .aggressors = {.first_sector = 1, .first_external = 1},
                                      .placement = {.kind = PLACE_ON_GRID, .height_m = ue_height_m},
                                      .propagation.traits =
                                          propagation_models[network->scenario.propagation.model]}},
             .output = {.drops = 1, .ues = (uint32_t)links, .sectors = 1, .all_sectors = 1}};
  warn_of_heights(&job, callbacks);
  warn_of_distances(&job, outside, callbacks);
}
