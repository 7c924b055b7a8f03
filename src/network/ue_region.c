#include "network/ue_region.h"

#include "network/layout_steps.h"

static bool start_region(Region *region, size_t most, bool is_area, Error *error) {
  *region = (Region){allocate(most, sizeof(Point), error), 0, is_area};
  return region->points;
}

static bool box_region(Region *region, Area area, const Layout *layout, Error *error) {
  if (!start_region(region, 4, true, error))
    return false;
  for (int i = 0; i < 4; i++)
    region->points[region->count++] =
        local_point(layout, i % 2 ? area.east_m : area.west_m, i / 2 ? area.north_m : area.south_m);
  return true;
}

static bool dropped_region(Region *region, const Layout *layout, const Scenario *scenario, Error *error) {
  Area area = layout->area;
  if (scenario->layout.type != LAYOUT_HEX)
    return (scenario->layout.type < LAYOUT_LIST ||
            chosen_area(&area, layout, scenario, "ue", &scenario->ue.area_m, &scenario->ue.area_deg,
                        error)) &&
           box_region(region, area, layout, error);
  float side = (float)(scenario->layout.site_distance_m / 2),
        top = (float)(scenario->layout.site_distance_m / sqrt(3));
  const Point corners[] = {{0, top},  {side, top / 2},   {side, -top / 2},
                           {0, -top}, {-side, -top / 2}, {-side, top / 2}};
  if (!start_region(region, COUNT_OF(corners) * layout->cell_count, true, error))
    return false;
  for (const Point *cell = layout->cells; cell < layout->cells + layout->cell_count; cell++)
    for (size_t i = 0; i < COUNT_OF(corners); i++)
      region->points[region->count++] = (Point){cell->x_m + corners[i].x_m, cell->y_m + corners[i].y_m};
  return true;
}

// Those whose paths cross the terrain.
static bool receiver_region(Region *region, const Layout *layout, const Scenario *scenario, Error *error) {
  const ReceiverSettings *receivers = scenario->receivers.items;
  if (!start_region(region, scenario->receivers.count, false, error))
    return false;
  for (size_t i = 0; scenario->propagation.model == MODEL_P1812 && i < scenario->receivers.count; i++)
    if (receivers[i].path == PATH_BY_MODEL)
      region->points[region->count++] = local_point(layout, receivers[i].east_m, receivers[i].north_m);
  return true;
}

bool ue_region(Region *region, UeGroup group, const Layout *layout, const Scenario *scenario, Error *error) {
  *region = (Region){0};
  if (group == SECOND_UES) {
    if (scenario->second_network.layout != SECOND_NONE && !dropped_region(region, layout, scenario, error))
      return false;
    Point shift = second_shift(scenario);
    for (size_t i = 0; i < region->count; i++)
      region->points[i] = (Point){region->points[i].x_m + shift.x_m, region->points[i].y_m + shift.y_m};
    return true;
  }
  if (group == VICTIM_RECEIVERS)
    return receiver_region(region, layout, scenario, error);
  if (group == OWN_UES && !scenario->ue.positions.count)
    return dropped_region(region, layout, scenario, error);
  const PositionSettings *ues = scenario->ue.positions.items;
  const InterfererSettings *interferers = scenario->interferers.items;
  size_t count = group == OWN_UES                  ? scenario->ue.positions.count
                 : scenario->direction != DOWNLINK ? scenario->interferers.count
                                                   : 0;
  if (!start_region(region, count, false, error))
    return false;
  for (size_t i = 0; i < count; i++)
    region->points[region->count++] = group == OWN_UES
                                          ? local_point(layout, ues[i].x_m, ues[i].y_m)
                                          : local_point(layout, interferers[i].x_m, interferers[i].y_m);
  return true;
}

bool map_region(Region *region, const Grid *map, const Layout *layout, Error *error) {
  return box_region(region,
                    (Area){pixel_centre_m(map->west_m, map->pixel_width_m, 0),
                           pixel_centre_m(map->south_m, map->pixel_height_m, 0),
                           pixel_centre_m(map->west_m, map->pixel_width_m, map->columns - 1),
                           pixel_centre_m(map->south_m, map->pixel_height_m, map->rows - 1)},
                    layout, error);
}

Area area_with_region(Area area, const Region *region, const Layout *layout) {
  for (size_t i = 0; i < region->count; i++)
    area = area_including(area, layout->origin.x_m + region->points[i].x_m,
                          layout->origin.y_m + region->points[i].y_m);
  return area;
}
