#include "network/terrain.h"

#include "network/raster_layer.h"
#include "network/ue_region.h"

#include <stdlib.h>

#define PIXEL_WITHOUT_PATHS_M 25.0
#define HIGHEST_CLUTTER_M 655.0f  // what LandCover holds
#define LOWEST_CLUTTER_M (-50.0f) // a surface less the ground is noisy about 0

enum { CLASS_VALUES = 65536 };

// Of a map that map_grid has accepted.
static Area map_area(const Layout *layout, const Scenario *scenario) {
  Area area = layout->area;
  chosen_area(&area, layout, scenario, "map", &scenario->map.area_m, &scenario->map.area_deg, &(Error){0});
  return area;
}

// The network does not know yet whether it will be run or mapped. A map that cannot be made is refused then.
static bool find_area(Area *area, const Layout *layout, const Scenario *scenario, Error *error) {
  *area = area_with_region(EMPTY_AREA, &(Region){layout->sites, layout->site_count, false}, layout);
  Grid map;
  if (map_grid(&map, layout, scenario, &(Error){0})) {
    Area asked = map_area(layout, scenario); // all of it, for a rerun with smaller pixels
    *area =
        area_including(area_including(*area, map.west_m, map.south_m),
                       fmax(asked.east_m, pixel_centre_m(map.west_m, map.pixel_width_m, map.columns - 1)),
                       fmax(asked.north_m, pixel_centre_m(map.south_m, map.pixel_height_m, map.rows - 1)));
  }
  bool found = true;
  for (UeGroup group = OWN_UES; found && group < UE_GROUPS; group++) {
    Region region;
    found = ue_region(&region, group, layout, scenario, error);
    *area = area_with_region(*area, &region, layout);
    free(region.points);
  }
  return found;
}

static bool load(RasterLayer *layer, TerrainGrid *grid, RasterSource source, Area area, const Layout *layout,
                 Scenario *scenario, Error *error) {
  source.pixel_key = "terrain.pixel_m";
  source.pixel_m = grid->pixel_m;
  source.origin = layout->origin;
  bool loaded = layer_load(layer, &source, area, GRID_MARGIN_PIXELS, layout, scenario, error);
  grid->first_column = layer->window.first_column;
  grid->first_row = layer->window.first_row;
  grid->columns = layer->window.columns;
  grid->rows = layer->window.rows;
  return loaded;
}

static bool load_ground(TerrainGrid *grid, Area area, Layout *layout, Scenario *scenario, Error *error) {
  const TerrainSettings *settings = &scenario->terrain;
  RasterSource source = {.kind = RASTER_GROUND,
                         .key = "terrain.file",
                         .path = settings->file,
                         .unit_key = "terrain.height_unit",
                         .unit = settings->height_unit};
  RasterLayer layer;
  bool loaded = load(&layer, grid, source, area, layout, scenario, error);
  grid->ground_m = layer.values;
  if (!loaded)
    return false;
  size_t given = 0;
  for (size_t point = 0; !isnan(settings->missing_m) && point < window_points(layer.window); point++)
    if (isnan(layer.values[point]))
      layer.values[point] = (float)settings->missing_m;
    else
      given++;
  if (!given && !isnan(settings->missing_m))
    return refuse_key(scenario, source.key, error,
                      "has no height anywhere near the network, which is at %s. %s",
                      place_text(layout, layout->sectors->x_m, layout->sectors->y_m).text,
                      layer_extent(scenario, source.key, source.path).text);
  for (SectorSettings *sector = layout->sectors; sector < layout->sectors + layout->sector_count; sector++) {
    Point site = layout->sites[sector->site];
    sector->ground_m = ground_at(grid, grid_place(grid, site.x_m, site.y_m));
  }
  return true;
}

static LandCover cover_of(double height_m, size_t class_index, Choice zone) {
  return (LandCover){(uint16_t)(100 * height_m + 0.5), (uint8_t)class_index, (uint8_t)zone};
}

// Rasters of buildings or trees have voids where there are none.
static bool cover_from_heights(LandCover *cover, const RasterLayer *layer, const Scenario *scenario,
                               Error *error) {
  size_t voids = 0, points = window_points(layer->window);
  for (size_t point = 0; point < points; point++) {
    float height_m = layer->values[point];
    if (height_m > HIGHEST_CLUTTER_M || height_m < LOWEST_CLUTTER_M)
      return refuse_key(
          scenario, "terrain.clutter_file", error,
          "has a height of %g m. It must hold heights above the ground, of up to %g m, or classes "
          "for terrain.classes. Its voids need a no-data value.",
          height_m, HIGHEST_CLUTTER_M);
    voids += is_void(height_m);
    cover[point] = cover_of(height_m > 0 ? height_m : 0, isnan(height_m) && !is_void(height_m) ? NO_COVER : 0,
                            ZONE_INLAND);
  }
  if (voids && layer->no_data != 0)
    note(scenario->callbacks, "%s has voids at %.2g%% of the points, which are taken to have no clutter",
         scenario->terrain.clutter_file, 100.0 * (double)voids / (double)points);
  return true;
}

static bool index_classes(uint8_t *indices, const Scenario *scenario, Error *error) {
  const ClutterClassSettings *classes = scenario->terrain.classes.items;
  memset(indices, NO_COVER, CLASS_VALUES);
  for (size_t i = 0; i < scenario->terrain.classes.count; i++) {
    if (indices[classes[i].value] != NO_COVER)
      return refuse(error, "%s: terrain.classes has the value %d twice.",
                    scenario_origin(scenario, textf("terrain.classes.[%zu]", i).text).text,
                    (int)classes[i].value);
    indices[classes[i].value] = (uint8_t)i;
  }
  return true;
}

static uint8_t class_index(const uint8_t *indices, double value) {
  return value >= 0 && value < CLASS_VALUES && value == (int)value ? indices[(int)value] : NO_COVER;
}

// Names them all, as far as a message has room, so that one edit mends the table.
static bool check_classes(const uint8_t *indices, const RasterLayer *layer, const Scenario *scenario,
                          Error *error) {
  enum { MOST_NAMED = 20 };
  float lacking[MOST_NAMED];
  size_t count = 0;
  ShortText names = {""};
  for (size_t point = 0; count < MOST_NAMED && point < window_points(layer->window); point++) {
    float value = layer->values[point];
    bool known = isnan(value) || class_index(indices, value) != NO_COVER;
    for (size_t i = 0; !known && i < count; i++)
      known = lacking[i] == value;
    if (!known) {
      text_append(&names, "%s%g", count ? ", " : "", value);
      lacking[count++] = value;
    }
  }
  return !count || refuse_key(scenario, "terrain.clutter_file", error,
                              "has values that terrain.classes lacks: %s%s. Add each, as in { value = %g; }.",
                              names.text, count == MOST_NAMED ? " and maybe more" : "", lacking[0]);
}

// The no-data value is a class like any other if the table has it.
static bool cover_from_classes(LandCover *cover, bool *has_zones, const RasterLayer *layer,
                               const Scenario *scenario, Error *error) {
  const ClutterClassSettings *classes = scenario->terrain.classes.items;
  bool has_paths = scenario->propagation.model == MODEL_P1812;
  uint8_t *indices = allocate(CLASS_VALUES, 1, error);
  bool made =
      indices && index_classes(indices, scenario, error) && check_classes(indices, layer, scenario, error);
  for (size_t point = 0; made && point < window_points(layer->window); point++) {
    uint8_t index =
        class_index(indices, is_void(layer->values[point]) ? layer->no_data : layer->values[point]);
    cover[point] = index == NO_COVER || !has_paths
                       ? cover_of(0, index, ZONE_INLAND)
                       : cover_of(classes[index].height_m, index, classes[index].zone);
  }
  for (size_t i = 0; has_paths && i < scenario->terrain.classes.count; i++)
    *has_zones |= classes[i].zone != ZONE_INLAND;
  free(indices);
  return made;
}

static bool load_cover(TerrainGrid *grid, Area area, const Layout *layout, Scenario *scenario, Error *error) {
  const TerrainSettings *settings = &scenario->terrain;
  bool has_classes = settings->classes.count;
  RasterSource source = {.kind = has_classes ? RASTER_CLASSES : RASTER_CLUTTER,
                         .key = "terrain.clutter_file",
                         .path = settings->clutter_file,
                         .unit_key = has_classes ? NULL : "terrain.clutter_unit",
                         .unit = has_classes ? -1 : settings->clutter_unit};
  RasterLayer layer;
  LandCover *cover = NULL;
  bool loaded = load(&layer, grid, source, area, layout, scenario, error) &&
                (cover = allocate(window_points(layer.window), sizeof *cover, error)) &&
                (has_classes ? cover_from_classes(cover, &grid->has_zones, &layer, scenario, error)
                             : cover_from_heights(cover, &layer, scenario, error));
  grid->cover = cover;
  free(layer.values);
  return loaded;
}

bool terrain_load(TerrainGrid *grid, Layout *layout, Scenario *scenario, Error *error) {
  TerrainSettings *settings = &scenario->terrain;
  bool has_paths = scenario->propagation.model == MODEL_P1812, has_ground = has_paths && settings->file,
       has_cover = settings->clutter_file && (has_paths || settings->classes.count);
  *grid = (TerrainGrid){0};
  if (!has_ground && !has_cover)
    return true;
  if (isnan(settings->pixel_m)) // the resolved config has it, so that another step needs no other grid
    settings->pixel_m = has_paths ? settings->step_m / 2 : PIXEL_WITHOUT_PATHS_M;
  grid->pixel_m = (float)settings->pixel_m;
  Area area;
  return find_area(&area, layout, scenario, error) &&
         (!has_ground || load_ground(grid, area, layout, scenario, error)) &&
         (!has_cover || load_cover(grid, area, layout, scenario, error));
}

void fit_map_to_terrain(Grid *map, const TerrainGrid *grid, const Layout *layout, const Scenario *scenario) {
  if (check_terrain_covers(grid, layout, scenario, map, &(Error){0}))
    return;
  Area asked = map_area(layout, scenario);
  if (map->columns > 1 && pixel_centre_m(map->west_m, map->pixel_width_m, map->columns - 1) > asked.east_m)
    map->columns--;
  if (map->rows > 1 && pixel_centre_m(map->south_m, map->pixel_height_m, map->rows - 1) > asked.north_m)
    map->rows--;
}

void terrain_free(TerrainGrid *grid) {
  free((void *)grid->ground_m);
  free((void *)grid->cover);
}
