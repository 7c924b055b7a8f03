// Where the sectors stand, and the area that they serve.
#pragma once

#include "config/scenario.h"
#include "network/antenna_pattern.h"
#include "network/geometry.h"
#include "network/projection.h"

typedef struct {
  double west_m, south_m, east_m, north_m;
} Area;

// For the optimiser: the patterns of one antenna at its electrical tilts form a ring.
typedef struct {
  double tilt_deg; // with which pattern_tilt_deg picks it
  uint32_t next;
} PatternTilt;

#define EMPTY_AREA ((Area){INFINITY, INFINITY, -INFINITY, -INFINITY})

static inline Area area_including(Area area, double x_m, double y_m) {
  return (Area){fmin(area.west_m, x_m), fmin(area.south_m, y_m), fmax(area.east_m, x_m),
                fmax(area.north_m, y_m)};
}

typedef struct {
  uint32_t sector_count, site_count, pattern_count;
  uint32_t own_sectors, own_sites; // the aggressors' follow
  uint32_t second_sectors, second_site_count;
  Point *second_sites; // of a second network from a list, which may share some with the first
  SectorSettings *sectors;
  Origin origin; // of `sites`; `sectors` and `area` have the user's coordinates
  Point *sites;
  uint32_t cell_count;
  Point *cells; // a grid's sites before any override: a moved sector brings no UEs of its own
  Pattern *patterns;
  PatternTilt *pattern_tilts; // by pattern; NULL unless they were asked for
  Area area;                  // UEs are dropped in it, unless it is hexagons
  Projection projection;
  bool has_names;
} Layout;

bool layout_build(Layout *layout, Scenario *scenario, Projection projection, Error *error);
void layout_free(Layout *layout);

// Gives a layout in metres its place on the earth, which changes none of its links.
bool place_layout(Layout *layout, const Scenario *scenario, Projection projection, Error *error);

static inline bool has_far_origin(const Layout *layout) {
  return layout->origin.x_m != 0 || layout->origin.y_m != 0;
}

// From the user's coordinates.
static inline Point local_point(const Layout *layout, double x_m, double y_m) {
  return (Point){(float)(x_m - layout->origin.x_m), (float)(y_m - layout->origin.y_m)};
}

AntennaKind antenna_kind(const SectorSettings *sector);
// As a data sheet gives it: a column's is that of its untilted beam.
double peak_gain_dbi(const SectorSettings *sector, const Pattern *patterns);

// Its name, or "sector N".
ShortText sector_label(const Layout *layout, uint32_t sector);

// Replaces `area` if a group of keys gives one, in metres or in degrees.
bool chosen_area(Area *area, const Layout *layout, const Scenario *scenario, const char *group,
                 const List *metres, const List *degrees, Error *error);

// Where a second network from a list has its UEs.
bool second_ue_area(Area *area, const Layout *layout, const Scenario *scenario, Error *error);

// The pixels of a map.
bool map_grid(Grid *grid, const Layout *layout, const Scenario *scenario, Error *error);

// The shifts that tile the plane with copies of a hexagonal grid.
void hex_wrap_shifts(const LayoutSettings *settings, Point shifts[WRAP_IMAGES]);
