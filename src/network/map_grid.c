#include "network/layout.h"

#define DEFAULT_PIXELS 400 // along the longer side

// Pixels are square, unless both counts are given.
bool map_grid(Grid *grid, const Layout *layout, const Scenario *scenario, Error *error) {
  const MapSettings *settings = &scenario->map;
  Area area = layout->area;
  if (!chosen_area(&area, layout, scenario, "map", &settings->area_m, &settings->area_deg, error))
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
    return refuse_key(scenario,
                      !counted                     ? "map.pixel_m"
                      : settings->width_pixels > 0 ? "map.width_pixels"
                                                   : "map.height_pixels",
                      error, "makes a map of %.0f by %.0f pixels; the limit is %d in all.", columns, rows,
                      MAX_UES);
  *grid = (Grid){area.west_m, area.south_m, pixel_m, pixel_height_m, (uint32_t)columns, (uint32_t)rows};
  return true;
}
