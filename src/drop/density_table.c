// The table that UEs are dropped by, from the network's raster of density.
#include "drop/large_scale.h"

#include <stdlib.h>

// Copies the cells that may reach into a box, or into the hexagon within it. False at one that has no weight.
static bool take_cells(float *weights, Area box, const Point *hexagon, const Placement *placement,
                       const Network *network, Error *error) {
  const RasterLayer *layer = &network->density;
  const Scenario *scenario = &network->scenario;
  GridWindow window = layer->window;
  double cell_m = scenario->ue.density_pixel_m;
  int32_t west = (int32_t)fmax(floor(box.west_m / cell_m) - window.first_column, 0),
          east = (int32_t)fmin(ceil(box.east_m / cell_m) - window.first_column, window.columns),
          south = (int32_t)fmax(floor(box.south_m / cell_m) - window.first_row, 0),
          north = (int32_t)fmin(ceil(box.north_m / cell_m) - window.first_row, window.rows);
  for (int32_t row = south; row < north; row++)
    for (int32_t column = west; column < east; column++) {
      Point middle = {(float)((window.first_column + column + 0.5) * cell_m),
                      (float)((window.first_row + row + 0.5) * cell_m)};
      if (hexagon && !is_in_hexagon(middle, *hexagon, placement->hexagon_radius_m + (float)cell_m))
        continue;
      size_t cell = (size_t)row * window.columns + (size_t)column;
      float value = is_void(layer->values[cell]) ? 0 : layer->values[cell];
      weights[cell] = value;
      if (value >= 0)
        continue;
      const Layout *layout = &network->layout;
      ShortText place = place_text(layout, layout->origin.x_m + middle.x_m, layout->origin.y_m + middle.y_m);
      if (!isnan(value))
        return refuse_key(scenario, "ue.density_file", error,
                          "has the value %g at %s. If that marks a void, make it the file's no-data value.",
                          value, place.text);
      return refuse_key(
          scenario, "ue.density_file", error, "does not cover %s, which is in the UEs' area. %s Or %s.",
          place.text, layer_extent(scenario, "ue.density_file", scenario->ue.density_file).text,
          scenario->layout.type < LAYOUT_LIST ? "make the layout smaller"
                                              : "choose the area with ue.area_m or ue.area_deg");
    }
  return true;
}

static bool weigh_cells(float *weights, const Placement *placement, const Network *network, Error *error) {
  Point low = placement->box_corner, size = placement->box_size;
  if (placement->kind == PLACE_IN_BOX)
    return take_cells(weights, (Area){low.x_m, low.y_m, low.x_m + size.x_m, low.y_m + size.y_m}, NULL,
                      placement, network, error);
  double north_m = placement->hexagon_radius_m, east_m = north_m * sqrt(3) / 2;
  for (const Point *site = placement->sites; site < placement->sites + placement->site_count; site++)
    if (!take_cells(weights,
                    (Area){site->x_m - east_m, site->y_m - north_m, site->x_m + east_m, site->y_m + north_m},
                    site, placement, network, error))
      return false;
  return true;
}

// Each start is rounded from the exact sum, so that no error builds up and small weights keep their share.
static bool list_starts(uint32_t *starts, const float *weights, uint32_t cells) {
  double total = 0, before = 0;
  for (uint32_t cell = 0; cell < cells; cell++)
    total += weights[cell];
  for (uint32_t cell = 0; total > 0 && cell < cells; before += weights[cell++])
    starts[cell] = (uint32_t)(before / total * DENSITY_TOTAL);
  return total > 0;
}

bool build_density(Placement *placement, const Network *network, Error *error) {
  const Scenario *scenario = &network->scenario;
  if (!network->density.values)
    return true;
  GridWindow window = network->density.window;
  double cell_m = scenario->ue.density_pixel_m;
  uint32_t cells = (uint32_t)window_points(window), *starts = allocate(cells, sizeof *starts, error);
  float *weights = allocate(cells, sizeof *weights, error);
  placement->density = (Density){starts,
                                 cells,
                                 window.columns,
                                 {(float)(window.first_column * cell_m), (float)(window.first_row * cell_m)},
                                 (float)cell_m};
  bool built =
      starts && weights && weigh_cells(weights, placement, network, error) &&
      (list_starts(starts, weights, cells) ||
       refuse_key(scenario, "ue.density_file", error, "has nothing but zeros and voids in the UEs' area.")) &&
      (placement_has_room(placement) ||
       refuse_key(scenario, "ue.density_file", error,
                  "has less than %g%% of its weight where UEs may stand. Make ue.min_distance_m or "
                  "ue.density_pixel_m smaller.",
                  100 * MIN_FREE_AREA_SHARE));
  free(weights);
  return built;
}
