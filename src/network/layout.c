#include "network/layout.h"

#include "base/random.h"
#include "network/layout_steps.h"

#include <stdlib.h>

#define FIRST_HEX_AZIMUTH_DEG 30.0    // at a neighbouring site
#define FIRST_OFFICE_AZIMUTH_DEG 60.0 // TR 38.901 Table 7.8-1 has 30 degrees, counted from the long wall
#define LONE_SITE_MARGIN_M 250.0      // half the urban macro site distance
#define FAR_ORIGIN_M 131072.0         // from here on, single precision has steps of over a centimetre
#define FARTHEST_PLACED_M 2e6

enum { OFFICE_COLUMNS = 6, OFFICE_ROWS = 2 }; // TR 38.901 Table 7.2-2

// Steps to the east and to the north-east.
typedef struct {
  int64_t i, j;
} HexCell;

static HexCell turn_left(HexCell cell) {
  return (HexCell){-cell.j, cell.i + cell.j};
}

static Point hex_point(HexCell cell, double site_distance_m) {
  return (Point){(float)(site_distance_m * ((double)cell.i + (double)cell.j / 2)),
                 (float)(site_distance_m * (double)cell.j * sqrt(3) / 2)};
}

void hex_wrap_shifts(const LayoutSettings *settings, Point shifts[WRAP_IMAGES]) {
  HexCell shift = {settings->rings + 1, settings->rings};
  for (int image = 0; image < WRAP_IMAGES; image++, shift = turn_left(shift))
    shifts[image] = hex_point(shift, settings->site_distance_m);
}

// `colour` is the reuse group of a site's only sector, and differs between neighbours.
static void add_site(Layout *layout, const Scenario *scenario, Point site, double first_azimuth_deg,
                     int64_t colour) {
  int64_t count = scenario->layout.sectors_per_site;
  layout->cells[layout->cell_count++] = site;
  for (int64_t k = 0; k < count; k++) {
    SectorSettings *sector = &layout->sectors[layout->sector_count++];
    *sector = scenario->sector;
    sector->reuse_group = (count == 1 ? colour % 3 + 3 : k) % 3;
    sector->x_m = site.x_m;
    sector->y_m = site.y_m;
    sector->azimuth_deg = fmod(first_azimuth_deg + 360.0 * (double)k / (double)count, 360);
  }
}

// Each ring starts due east and runs anticlockwise.
static void add_hexagons(Layout *layout, const Scenario *scenario) {
  add_site(layout, scenario, (Point){0, 0}, FIRST_HEX_AZIMUTH_DEG, 0);
  for (int64_t ring = 1; ring <= scenario->layout.rings; ring++) {
    HexCell cell = {ring, 0}, step = {-1, 1};
    for (int side = 0; side < 6; side++, step = turn_left(step))
      for (int64_t n = 0; n < ring; n++, cell = (HexCell){cell.i + step.i, cell.j + step.j})
        add_site(layout, scenario, hex_point(cell, scenario->layout.site_distance_m), FIRST_HEX_AZIMUTH_DEG,
                 cell.i - cell.j);
  }
}

// 120 m by 50 m at the standard's site distance of 20 m.
static void add_office(Layout *layout, const Scenario *scenario) {
  double distance_m = scenario->layout.site_distance_m;
  for (int row = 0; row < OFFICE_ROWS; row++)
    for (int column = 0; column < OFFICE_COLUMNS; column++)
      add_site(layout, scenario,
               (Point){(float)((column - 2.5) * distance_m), (float)((row - 0.5) * distance_m)},
               FIRST_OFFICE_AZIMUTH_DEG, column - row);
  layout->area = (Area){-3 * distance_m, -1.25 * distance_m, 3 * distance_m, 1.25 * distance_m};
}

// An open-addressed table from position to site keeps this linear in the sectors.
static bool number_sites(Layout *layout, Error *error) {
  uint32_t buckets = 2 * layout->sector_count,
           *site_plus_one = allocate(buckets, sizeof *site_plus_one, error);
  if (!site_plus_one)
    return false;
  for (uint32_t s = 0; s < layout->sector_count; s++) {
    Point point = local_point(layout, layout->sectors[s].x_m, layout->sectors[s].y_m);
    point = (Point){point.x_m + 0.0f, point.y_m + 0.0f}; // no negative zero
    uint32_t bucket =
        philox((Words){bits_of_float(point.x_m), bits_of_float(point.y_m), 0, 0}, 0).a % buckets;
    for (; site_plus_one[bucket]; bucket = (bucket + 1) % buckets) {
      Point site = layout->sites[site_plus_one[bucket] - 1];
      if (site.x_m == point.x_m && site.y_m == point.y_m)
        break;
    }
    if (!site_plus_one[bucket]) {
      layout->sites[layout->site_count++] = point;
      site_plus_one[bucket] = layout->site_count;
    }
    layout->sectors[s].site = site_plus_one[bucket] - 1;
    if (s < layout->own_sectors)
      layout->own_sites = layout->site_count;
  }
  free(site_plus_one);
  return true;
}

Area enclose_sites(const Layout *layout, const Point *sites, uint32_t count) {
  Point low = sites[0], high = low;
  for (uint32_t s = 1; s < count; s++) {
    low = (Point){min_float(low.x_m, sites[s].x_m), min_float(low.y_m, sites[s].y_m)};
    high = (Point){max_float(high.x_m, sites[s].x_m), max_float(high.y_m, sites[s].y_m)};
  }
  double width_m = high.x_m - low.x_m, depth_m = high.y_m - low.y_m;
  double spacing_m =
      count > 1 ? fmax(sqrt(width_m * depth_m / count), fmax(width_m, depth_m) / (count - 1)) : 0;
  float margin_m = (float)(count > 1 ? spacing_m / 2 : LONE_SITE_MARGIN_M);
  return (Area){layout->origin.x_m + (low.x_m - margin_m), layout->origin.y_m + (low.y_m - margin_m),
                layout->origin.x_m + (high.x_m + margin_m), layout->origin.y_m + (high.y_m + margin_m)};
}

// Before the overrides, so that moving one sector changes no other link.
static void choose_origin(Layout *layout, Scenario *scenario) {
  Area box = EMPTY_AREA;
  for (const SectorSettings *sector = layout->sectors; sector < layout->sectors + layout->sector_count;
       sector++)
    box = area_including(box, sector->x_m, sector->y_m);
  Origin middle = {round((box.west_m + box.east_m) / 2), round((box.south_m + box.north_m) / 2)};
  if (layout->projection.known || fmax(fabs(middle.x_m), fabs(middle.y_m)) < FAR_ORIGIN_M)
    return;
  layout->origin = middle;
  scenario->correction = "the precision of large coordinates";
}

static size_t count_sectors(const LayoutSettings *settings) {
  int64_t sites = settings->type == LAYOUT_HEX ? 1 + 3 * settings->rings * (settings->rings + 1)
                                               : (int64_t)OFFICE_COLUMNS * OFFICE_ROWS;
  return settings->type >= LAYOUT_LIST ? settings->sectors.count
                                       : (size_t)(sites * settings->sectors_per_site);
}

static bool has_sector_on(const Layout *layout, const Scenario *scenario, Error *error) {
  for (uint32_t s = 0; s < layout->own_sectors; s++)
    if (layout->sectors[s].state == SWITCHED_ON)
      return true;
  return refuse_key(scenario, "sector.state", error, "is \"off\" in every sector, so none could serve a UE.");
}

bool layout_build(Layout *layout, Scenario *scenario, Projection projection, Error *error) {
  size_t count = count_sectors(&scenario->layout), second = count_second_sectors(scenario, count),
         room = count + second + scenario->interferers.count;
  *layout = (Layout){.own_sectors = (uint32_t)count,
                     .second_sectors = (uint32_t)second,
                     .sectors = allocate(room, sizeof *layout->sectors, error),
                     .sites = allocate(room, sizeof *layout->sites, error),
                     .cells = allocate(count, sizeof *layout->cells, error),
                     .projection = projection,
                     .has_names = scenario->layout.type == LAYOUT_FILE};
  if (!layout->sectors || !layout->sites || !layout->cells)
    return false;
  if (scenario->layout.type == LAYOUT_HEX) {
    add_hexagons(layout, scenario);
  } else if (scenario->layout.type == LAYOUT_INDOOR) {
    add_office(layout, scenario);
  } else {
    memcpy(layout->sectors, scenario->layout.sectors.items, count * sizeof *layout->sectors);
    layout->sector_count = (uint32_t)count;
    if (!group_sites(layout, scenario, &scenario->layout, "layout", error))
      return false;
    choose_origin(layout, scenario);
  }
  size_t overrides = scenario->layout.overrides.count,
         copied = (size_t)scenario->second_network.copied_overrides;
  copied = copied < overrides ? copied : overrides; // all of them, if it is -1
  if (!apply_overrides(layout, scenario, 0, copied, error) || !add_aggressors(layout, scenario, error) ||
      !apply_overrides(layout, scenario, copied, overrides, error) || !has_sector_on(layout, scenario, error))
    return false;
  for (size_t s = 0; s < room; s++) {
    SectorSettings *sector = &layout->sectors[s];
    sector->reuse_group = sector->reuse_group < 0 ? (int64_t)(s % count % 3) : sector->reuse_group;
    layout->has_names |= s < count && sector->name != NULL;
  }
  if (!fit_panels(layout, scenario, error) || !load_antennas(layout, scenario, error) ||
      !number_sites(layout, error))
    return false;
  if (scenario->layout.type != LAYOUT_INDOOR)
    layout->area = enclose_sites(layout, layout->sites, layout->own_sites);
  return !has_second_list(scenario) || find_second_sites(layout, error);
}

bool place_layout(Layout *layout, const Scenario *scenario, Projection projection, Error *error) {
  layout->projection = projection;
  for (uint32_t s = 0; s < layout->sector_count; s++) {
    SectorSettings *sector = &layout->sectors[s];
    if (has_far_origin(layout) || fmax(fabs(sector->x_m), fabs(sector->y_m)) > FARTHEST_PLACED_M)
      return refuse_key(
          scenario, "layout.origin_deg", error,
          "is the place of x = 0, y = 0, which is too far from %s at x = %.0f m, y = %.0f m. Leave "
          "it out for coordinates such as UTM's.",
          sector_label(layout, s).text, sector->x_m, sector->y_m);
    Geographic place = unproject(&projection, sector->x_m, sector->y_m);
    sector->latitude_deg = place.latitude_deg;
    sector->longitude_deg = place.longitude_deg;
  }
  return true;
}

void layout_free(Layout *layout) {
  free(layout->sectors);
  free(layout->sites);
  free(layout->second_sites);
  free(layout->cells);
  free(layout->patterns);
  free(layout->pattern_tilts);
}

AntennaKind antenna_kind(const SectorSettings *sector) {
  return strcmp(sector->antenna, "3gpp") == 0        ? ANTENNA_3GPP
         : strcmp(sector->antenna, "isotropic") == 0 ? ANTENNA_ISOTROPIC
         : strcmp(sector->antenna, "tr36814") == 0   ? ANTENNA_TR36814
                                                     : ANTENNA_PATTERN;
}

ShortText sector_label(const Layout *layout, uint32_t sector) {
  return layout->sectors[sector].name ? textf("%s", layout->sectors[sector].name)
                                      : textf("sector %u", sector);
}

// Parallels curve, so the box is drawn round points all along the edges.
static Area enclose_degrees(const Projection *projection, const double corners[4]) {
  enum { STEPS = 16 };
  double span_deg = corners[2] - corners[0] + (corners[2] < corners[0] ? 360 : 0);
  Area area = EMPTY_AREA;
  for (int step = 0; step <= STEPS; step++)
    for (int side = 1; side <= 3; side += 2) {
      Projected point =
          project(projection, (Geographic){corners[side], corners[0] + span_deg * step / STEPS});
      area = area_including(area, point.x_m, point.y_m);
    }
  return area;
}

bool chosen_area(Area *area, const Layout *layout, const Scenario *scenario, const char *group,
                 const List *metres, const List *degrees, Error *error) {
  const double *corners = metres->items, far_m = 2e6;
  if (corners)
    *area = (Area){corners[0], corners[1], corners[2], corners[3]};
  bool takes_degrees = scenario->layout.type == LAYOUT_FILE ||
                       degrees == &scenario->second_network.ue.area_deg ||
                       (layout->projection.known && degrees == &scenario->map.area_deg);
  if (corners || !degrees->count || !takes_degrees)
    return true;
  ShortText key = textf("%s.area_deg", group);
  if (!layout->projection.known)
    return refuse_key(scenario, key.text, error,
                      "needs a sector list with latitudes and longitudes. Give %s.area_m instead.", group);
  *area = enclose_degrees(&layout->projection, degrees->items);
  return (area->west_m > -far_m && area->south_m > -far_m && area->east_m < far_m && area->north_m < far_m) ||
         refuse_key(scenario, key.text, error,
                    "reaches over %g km from the network. It must be [west, south, east, north].",
                    far_m / 1e3);
}
