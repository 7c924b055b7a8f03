#include "network/density.h"

#include "network/ue_region.h"

#include <stdlib.h>

bool density_load(RasterLayer *layer, const Layout *layout, Scenario *scenario, Error *error) {
  const UeSettings *ue = &scenario->ue;
  *layer = (RasterLayer){0};
  if (!ue->density_file || ue->positions.count)
    return true;
  if (scenario->second_network.layout == SECOND_SHIFTED || has_second_list(scenario))
    warn(scenario->callbacks, "the UEs of a %s second network are dropped evenly, and not by %s",
         has_second_list(scenario) ? "listed" : "shifted", ue->density_file);
  double half_m = ue->density_pixel_m / 2;
  RasterSource source = {.kind = RASTER_DENSITY,
                         .key = "ue.density_file",
                         .path = ue->density_file,
                         .unit = -1,
                         .pixel_key = "ue.density_pixel_m",
                         .pixel_m = ue->density_pixel_m,
                         .origin = {layout->origin.x_m + half_m, layout->origin.y_m + half_m}};
  Region region;
  bool loaded =
      ue_region(&region, OWN_UES, layout, scenario, error) &&
      layer_load(layer, &source, area_with_region(EMPTY_AREA, &region, layout), 0, layout, scenario, error);
  free(region.points);
  return loaded;
}
