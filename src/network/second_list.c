// A second network from a sector list of its own, in the coordinates of the first.
#include "network/layout_steps.h"
#include "network/list_cells.h"

#include <stdlib.h>

static Projected list_shift(const Scenario *scenario) {
  const double *shift_m = scenario->second_network.shift_m.items;
  return shift_m ? (Projected){shift_m[0], shift_m[1], 0} : (Projected){0, 0, 0};
}

// Lists on different grids, or swapped coordinates, would pass for a neighbour that does no harm.
static bool check_distance(const Layout *layout, const Layout *second, const Scenario *scenario,
                           Error *error) {
  Area own = EMPTY_AREA;
  for (uint32_t s = 0; s < layout->own_sectors; s++)
    own = area_including(own, layout->sectors[s].x_m, layout->sectors[s].y_m);
  double farthest_m = 0;
  uint32_t farthest = 0;
  for (uint32_t s = 0; s < second->sector_count; s++) {
    double east_m = second->sectors[s].x_m - (own.west_m + own.east_m) / 2,
           north_m = second->sectors[s].y_m - (own.south_m + own.north_m) / 2,
           distance_m = sqrt(east_m * east_m + north_m * north_m);
    if (!(distance_m <= farthest_m)) {
      farthest_m = isnan(distance_m) ? INFINITY : distance_m;
      farthest = s;
    }
  }
  const char *advice =
      "Check that both have the same kind of coordinates, in the same order, or select a part "
      "with second_network.area_m or second_network.area_deg.";
  if (farthest_m > TOO_FAR_M)
    return refuse_key(scenario, "second_network.file", error,
                      "has %s over 1,500 km from the middle of the first network. %s",
                      sector_label(second, farthest).text, advice);
  if (farthest_m > WIDE_M)
    warn(scenario->callbacks, "%s: %s is %.0f km from the middle of the first network. %s",
         scenario->second_network.list.file, sector_label(second, farthest).text, farthest_m / 1e3, advice);
  return true;
}

bool add_listed_network(Layout *layout, const Scenario *scenario, Error *error) {
  const SecondNetworkSettings *settings = &scenario->second_network;
  Layout second = {.sectors = layout->sectors + layout->sector_count,
                   .sector_count = (uint32_t)settings->list.sectors.count};
  memcpy(second.sectors, settings->list.sectors.items, second.sector_count * sizeof *second.sectors);
  layout->sector_count += second.sector_count;
  Projected shift = list_shift(scenario);
  for (uint32_t s = 0; s < second.sector_count; s++) {
    SectorSettings *sector = &second.sectors[s];
    sector->x_m += shift.x_m;
    sector->y_m += shift.y_m;
    sector->reuse_group = s % REUSE_GROUPS;
    join_second_network(sector, settings);
  }
  return check_distance(layout, &second, scenario, error) &&
         group_sites(&second, scenario, &settings->list, "second_network", error);
}

bool find_second_sites(Layout *layout, Error *error) {
  bool *is_found = allocate(layout->site_count, sizeof *is_found, error);
  layout->second_sites = allocate(layout->second_sectors, sizeof *layout->second_sites, error);
  bool allocated = is_found && layout->second_sites;
  for (uint32_t s = 0; allocated && s < layout->second_sectors; s++) {
    int64_t site = layout->sectors[layout->own_sectors + s].site;
    if (!is_found[site])
      layout->second_sites[layout->second_site_count++] = layout->sites[site];
    is_found[site] = true;
  }
  free(is_found);
  return allocated;
}

bool second_ue_area(Area *area, const Layout *layout, const Scenario *scenario, Error *error) {
  const SecondUeSettings *ue = &scenario->second_network.ue;
  if (!ue->area_m.count && !ue->area_deg.count) {
    *area = enclose_sites(layout, layout->second_sites, layout->second_site_count);
    return true;
  }
  if (!chosen_area(area, layout, scenario, "second_network.ue", &ue->area_m, &ue->area_deg, error))
    return false;
  Projected shift = list_shift(scenario);
  *area = (Area){area->west_m + shift.x_m, area->south_m + shift.y_m, area->east_m + shift.x_m,
                 area->north_m + shift.y_m};
  return true;
}
