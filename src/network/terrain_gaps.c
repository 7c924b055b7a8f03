// Whether a job could read a point that the rasters do not give. The paths from a site to an area fill the
// convex hull of the two.
#include "network/terrain.h"

#include "network/raster_layer.h"
#include "network/ue_region.h"

#include <stdlib.h>

// How far from a place the points that are read for it can lie, with room for rounding.
#define GROUND_REACH_PIXELS 1.05
#define COVER_REACH_PIXELS 0.55
// With more paths to listed UEs than this, the area among the UEs is checked in their place.
#define MOST_SINGLE_PATHS 1e6

typedef struct {
  const TerrainGrid *grid;
  uint8_t *gaps; // 1 for each such point
  double reach;
  const uint8_t *found;
} Search;

static int west_to_east(const void *first, const void *second) {
  const Point *a = first, *b = second;
  return a->x_m != b->x_m ? (a->x_m > b->x_m) - (a->x_m < b->x_m) : (a->y_m > b->y_m) - (a->y_m < b->y_m);
}

static bool turns_left(Point a, Point b, Point c) {
  return ((double)b.x_m - a.x_m) * ((double)c.y_m - a.y_m) >
         ((double)b.y_m - a.y_m) * ((double)c.x_m - a.x_m);
}

// Andrew's monotone chain. It sorts the points, and `hull` needs room for twice as many.
static size_t convex_hull(Point *hull, Point *points, size_t count) {
  qsort(points, count, sizeof *points, west_to_east);
  size_t size = 0;
  for (size_t i = 0, kept = 1; i < 2 * count - 1; i++) {
    Point next = points[i < count ? i : 2 * count - 2 - i];
    kept = i == count ? size : kept;
    while (size > kept && !turns_left(hull[size - 2], hull[size - 1], next))
      size--;
    hull[size++] = next;
  }
  return size > 1 ? size - 1 : size;
}

// Widens [*west, *east] by the part of an edge that lies between two northings.
static void add_edge(Point a, Point b, double south_m, double north_m, double *west_m, double *east_m) {
  if (fmaxf(a.y_m, b.y_m) < south_m || fminf(a.y_m, b.y_m) > north_m)
    return;
  double slope = a.y_m == b.y_m ? 0 : ((double)b.x_m - a.x_m) / ((double)b.y_m - a.y_m);
  double from_m = a.x_m + slope * (fmin(fmax(a.y_m, south_m), north_m) - a.y_m),
         to_m = b.x_m + slope * (fmin(fmax(b.y_m, south_m), north_m) - b.y_m);
  *west_m = fmin(*west_m, fmin(from_m, to_m));
  *east_m = fmax(*east_m, fmax(from_m, to_m));
}

static bool polygon_has_gap(Search *search, const Point *corners, size_t count) {
  const TerrainGrid *grid = search->grid;
  double pixel_m = grid->pixel_m, reach = search->reach;
  Area box = EMPTY_AREA;
  for (size_t i = 0; i < count; i++)
    box = area_including(box, corners[i].x_m, corners[i].y_m);
  int32_t last_row = (int32_t)fmin(floor(box.north_m / pixel_m + reach) - grid->first_row, grid->rows - 1);
  search->found = NULL;
  for (int32_t row = (int32_t)fmax(ceil(box.south_m / pixel_m - reach) - grid->first_row, 0);
       !search->found && row <= last_row; row++) {
    double west_m = INFINITY, east_m = -INFINITY, y = row + grid->first_row;
    for (size_t i = 0; i < count; i++)
      add_edge(corners[i], corners[(i + 1) % count], (y - reach) * pixel_m, (y + reach) * pixel_m, &west_m,
               &east_m);
    double first = fmax(ceil(west_m / pixel_m - reach) - grid->first_column, 0),
           last = fmin(floor(east_m / pixel_m + reach) - grid->first_column, grid->columns - 1);
    if (first <= last)
      search->found =
          memchr(search->gaps + (size_t)row * grid->columns + (size_t)first, 1, (size_t)(last - first) + 1);
  }
  return search->found;
}

// Of the hull round `outline` and `more`. `work` has room for three times all of those.
static bool hull_has_gap(Search *search, const Point *outline, size_t count, const Point *more,
                         size_t more_count, Point *work) {
  memcpy(work, outline, count * sizeof *work);
  memcpy(work + count, more, more_count * sizeof *work);
  Point *hull = work + count + more_count;
  return polygon_has_gap(search, hull, convex_hull(hull, work, count + more_count));
}

// Leaves a gap in search->found, if the region or a path from one of `site_count` sites to it has one.
static bool search_region(Search *search, Region *region, const Point *sites, size_t site_count,
                          Error *error) {
  Point *outline = allocate(2 * region->count, sizeof *outline, error);
  size_t corners = outline ? convex_hull(outline, region->points, region->count) : 0;
  Point *work = outline ? allocate(3 * (corners + site_count), sizeof *work, error) : NULL;
  if (work && hull_has_gap(search, outline, corners, sites, site_count, work)) {
    bool singly = !region->is_area && (double)region->count * (double)site_count <= MOST_SINGLE_PATHS;
    search->found = NULL;
    for (size_t i = 0; singly && !search->found && i < region->count; i++)
      polygon_has_gap(search, &region->points[i], 1);
    if (!singly)
      polygon_has_gap(search, outline, corners);
    for (size_t site = 0; !search->found && site < site_count; site++) {
      for (size_t i = 0; singly && !search->found && i < region->count; i++)
        polygon_has_gap(search, (Point[]){sites[site], region->points[i]}, 2);
      if (!singly)
        hull_has_gap(search, outline, corners, &sites[site], 1, work);
    }
  }
  free(outline);
  free(work);
  return work != NULL;
}

// `need` follows "which", and `remedy` is a sentence.
static bool refuse_gap(const Search *search, bool of_ground, const char *need, const char *remedy,
                       const Layout *layout, const Scenario *scenario, Error *error) {
  const TerrainGrid *grid = search->grid;
  size_t point = (size_t)(search->found - search->gaps);
  int32_t column = grid->first_column + (int32_t)(point % grid->columns),
          row = grid->first_row + (int32_t)(point / grid->columns);
  const char *key = of_ground ? "terrain.file" : "terrain.clutter_file";
  bool in_void = of_ground && is_void(grid->ground_m[point]),
       has_classes = !of_ground && scenario->terrain.classes.count;
  scenario_blame(scenario, key, error, "%s %s, which %s.",
                 in_void       ? "has a void at"
                 : has_classes ? "does not cover, or has no data at,"
                               : "does not cover",
                 place_text(layout, layout->origin.x_m + column * (double)grid->pixel_m,
                            layout->origin.y_m + row * (double)grid->pixel_m)
                     .text,
                 need);
  if (in_void)
    error_append(error, "Fill its voids, as gdal_fillnodata does. %s", remedy);
  else
    error_append(
        error, "%s Add the tiles that are missing. %s",
        layer_extent(scenario, key, of_ground ? scenario->terrain.file : scenario->terrain.clutter_file).text,
        remedy);
  if (of_ground)
    error_append(error, "For the sea, terrain.missing_m = 0 stands in wherever there is no height.");
  else if (has_classes)
    error_append(error, "The no-data value may be given a class in terrain.classes.");
  return false;
}

static const char *remedy_for(UeGroup group, const Region *region, const Grid *map,
                              const Scenario *scenario) {
  return map                                   ? "Or choose the map's area with map.area_m or map.area_deg."
         : group == INTERFERING_UES            ? "Or move the interferers."
         : group == VICTIM_RECEIVERS           ? "Or give that receiver path = \"free_space\"."
         : !region->is_area                    ? "Or leave out those UEs."
         : scenario->layout.type < LAYOUT_LIST ? "Or make layout.rings or layout.site_distance_m smaller."
                                               : "Or choose the UEs' area with ue.area_m or ue.area_deg.";
}

static bool check_gaps(Search *search, bool of_ground, const Layout *layout, const Scenario *scenario,
                       const Grid *map, Error *error) {
  bool has_paths = scenario->propagation.model == MODEL_P1812;
  for (uint32_t s = 0; has_paths && s < layout->sector_count; s++)
    if (polygon_has_gap(search, &layout->sites[layout->sectors[s].site], 1))
      return refuse_gap(
          search, of_ground,
          textf("is where %s stands", s < layout->own_sectors ? sector_label(layout, s).text : "an aggressor")
              .text,
          "Or check its position.", layout, scenario, error);
  bool covered = true;
  for (UeGroup group = OWN_UES; covered && group < (map ? SECOND_UES : UE_GROUPS); group++) {
    Region region;
    covered =
        (map ? map_region(&region, map, layout, error)
             : ue_region(&region, group, layout, scenario, error)) &&
        (!region.count ||
         search_region(search, &region, layout->sites, has_paths ? layout->site_count : 0, error)) &&
        (!search->found || refuse_gap(search, of_ground,
                                      map                         ? "the map needs"
                                      : group == SECOND_UES       ? "the second network's UEs need"
                                      : group == VICTIM_RECEIVERS ? "the receivers' paths need"
                                                                  : "the UEs' links need",
                                      remedy_for(group, &region, map, scenario), layout, scenario, error));
    free(region.points);
  }
  return covered;
}

static bool check_layer(const TerrainGrid *grid, bool of_ground, const Layout *layout,
                        const Scenario *scenario, const Grid *map, Error *error) {
  size_t points = (size_t)grid->columns * grid->rows;
  Search search = {grid, allocate(points, 1, error), of_ground ? GROUND_REACH_PIXELS : COVER_REACH_PIXELS,
                   NULL};
  for (size_t point = 0; search.gaps && point < points; point++)
    search.gaps[point] =
        of_ground ? isnan(grid->ground_m[point]) != 0 : grid->cover[point].class_index == NO_COVER;
  bool covered = search.gaps && (!memchr(search.gaps, 1, points) ||
                                 check_gaps(&search, of_ground, layout, scenario, map, error));
  free(search.gaps);
  return covered;
}

bool check_terrain_covers(const TerrainGrid *grid, const Layout *layout, const Scenario *scenario,
                          const Grid *map, Error *error) {
  return (!grid->ground_m || check_layer(grid, true, layout, scenario, map, error)) &&
         (!grid->cover || check_layer(grid, false, layout, scenario, map, error));
}
