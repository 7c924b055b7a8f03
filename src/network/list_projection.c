// Puts the sectors of a list in degrees on the flat map.
#include "network/list_cells.h"
#include "network/list_sectors.h"

#include <math.h>
#include <stdlib.h>

// By degrees, as the projection may have failed. With `from`, it brackets the stray row of a list.
static size_t farthest_from(const SectorSettings *sectors, size_t count, size_t from) {
  size_t farthest = from;
  double most_deg = 0;
  for (size_t s = 0; s < count; s++) {
    double apart_deg = fabs(sectors[s].latitude_deg - sectors[from].latitude_deg) +
                       fabs(remainder(sectors[s].longitude_deg - sectors[from].longitude_deg, 360));
    if (apart_deg > most_deg) {
      most_deg = apart_deg;
      farthest = s;
    }
  }
  return farthest;
}

static bool check_reach(const ListFile *list, const Cursor *rows, Error *error) {
  const SectorSettings *sectors = list->layout->sectors.items;
  size_t count = list->layout->sectors.count;
  double reach_m = 0;
  for (size_t s = 0; s < count; s++) {
    double distance_m = sqrt(sectors[s].x_m * sectors[s].x_m + sectors[s].y_m * sectors[s].y_m);
    reach_m = isnan(distance_m) ? INFINITY : fmax(reach_m, distance_m);
  }
  if (reach_m <= WIDE_M)
    return true;
  size_t a = farthest_from(sectors, count, 0), b = farthest_from(sectors, count, a);
  ShortText ends = textf("from line %zu (latitude %g, longitude %g) to line %zu (%g, %g)", rows[b].line,
                         sectors[b].latitude_deg, sectors[b].longitude_deg, rows[a].line,
                         sectors[a].latitude_deg, sectors[a].longitude_deg);
  if (reach_m > TOO_FAR_M)
    return refuse(error,
                  "%s: the network reaches over 1,500 km from its middle, %s, which is too wide for a "
                  "flat map. Check those rows, or select a part with layout.area_deg.",
                  list->table.path, ends.text);
  warn(list->scenario->callbacks,
       "%s: the network reaches %.0f km from its middle, %s. Beyond 250 km the flat map stretches distances "
       "by about 0.1%% and more. Select a part with layout.area_deg.",
       list->table.path, reach_m / 1e3, ends.text);
  return true;
}

bool project_sectors(const ListFile *list, const Cursor *rows, Projection *projection, Error *error) {
  SectorSettings *sectors = list->layout->sectors.items;
  size_t count = list->layout->sectors.count;
  Geographic *points = allocate(count, sizeof *points, error);
  if (!points)
    return false;
  for (size_t s = 0; s < count; s++)
    points[s] = (Geographic){.latitude_deg = sectors[s].y_m, .longitude_deg = sectors[s].x_m};
  bool is_first = !is_second_list(list);
  if (is_first)
    *projection = projection_around(points, count);
  for (size_t s = 0; s < count; s++) {
    Projected point = project(projection, points[s]);
    sectors[s].latitude_deg = points[s].latitude_deg;
    sectors[s].longitude_deg = points[s].longitude_deg;
    sectors[s].x_m = point.x_m;
    sectors[s].y_m = point.y_m;
    sectors[s].true_north_deg = point.true_north_deg;
  }
  free(points);
  return !is_first || check_reach(list, rows, error);
}
