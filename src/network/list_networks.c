// How the sector list of each network is read.
#include "network/list_sectors.h"
#include "network/lists.h"

static ListFile sector_list(const Scenario *scenario, LayoutSettings *layout, const char *group,
                            bool prefers_metres) {
  return (ListFile){.scenario = scenario,
                    .group = group,
                    .layout = layout,
                    .headers = &layout->columns,
                    .units = &layout->units,
                    .quantity_count = SECTOR_QUANTITIES,
                    .first_for_optimiser = COLUMN_MIN_ELECTRICAL_TILT,
                    .end_for_optimiser = COLUMN_WEIGHT,
                    .prefers_metres = prefers_metres};
}

bool import_sectors(Scenario *scenario, const char *text, Projection *projection, Error *error) {
  ListFile list = sector_list(scenario, &scenario->layout, "layout", scenario->layout.area_m.count != 0);
  *projection = (Projection){.known = false};
  return read_sector_list(scenario, &list, text, projection, error);
}

static bool first_is_in_metres(const Scenario *scenario, const Projection *projection) {
  return !projection->known || scenario->layout.origin_deg.count;
}

bool import_second_sectors(Scenario *scenario, const char *text, Projection projection, Error *error) {
  LayoutSettings *layout = &scenario->second_network.list;
  ListFile list = sector_list(scenario, layout, "second_network",
                              layout->area_m.count ||
                                  (first_is_in_metres(scenario, &projection) && !layout->area_deg.count));
  return read_sector_list(scenario, &list, text, &projection, error);
}

bool check_same_coordinates(const ListFile *list, const Projection *projection, Error *error) {
  if (list->geographic)
    return projection->known ||
           refuse_key(
               list->scenario, "second_network.file", error,
               "gives latitudes and longitudes, but the first network is in metres. Give that its place with "
               "layout.origin_deg = [latitude, longitude], or give this list in the same metres.");
  return first_is_in_metres(list->scenario, projection) ||
         refuse_key(
             list->scenario, "second_network.file", error,
             "is in metres, but %s has latitudes and longitudes, so the two cannot be related. Give both in "
             "degrees, or both in metres on one grid.",
             list->scenario->layout.file);
}
