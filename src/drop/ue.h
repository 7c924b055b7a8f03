// Where a UE is, and what building it is in: TR 38.901 clauses 7.2 and 7.4.3.
#pragma once

#include "base/random.h"
#include "network/geometry.h"

// The host refuses an area less than 2% free, so a UE runs out of attempts with a chance below 1e-35.
#define MAX_PLACEMENT_ATTEMPTS 4096
#define MIN_FREE_AREA_SHARE 0.02
#define FLOOR_HEIGHT_M 3.0f
#define INDOOR_LOSS_DB_PER_M 0.5f // Table 7.4.3-2
#define LOW_LOSS_SIGMA_DB 4.4f
#define HIGH_LOSS_SIGMA_DB 6.5f
#define CAR_LOSS_DB 9.0f // clause 7.4.3.2
#define CAR_SIGMA_DB 5.0f

typedef enum { PLACE_IN_HEXAGONS, PLACE_IN_BOX, PLACE_AS_LISTED, PLACE_ON_GRID } PlacementKind;

// Square cells, in rows from the south-west. Each has the draws from its start to the next one's.
#define DENSITY_TOTAL 0x80000000u
typedef struct {
  const uint32_t *starts; // NULL where UEs are dropped evenly
  uint32_t cells, columns;
  Point corner;
  float cell_m;
} Density;

typedef struct {
  PlacementKind kind;
  uint32_t site_count;
  const Point *sites;
  const Position *listed;
  Grid grid;
  Density density;
  float hexagon_radius_m;
  Point box_corner, box_size;
  float min_distance_m, height_m;
  float indoor_fraction, high_loss_fraction, car_fraction;
  bool has_floors;
  float max_indoor_distance_m; // 0 without outer walls
  float low_loss_wall_db, high_loss_wall_db;
} Placement;

typedef struct {
  Position position;
  float heading_turns; // clockwise from north
  float indoor_distance_m, penetration_loss_db;
  bool indoor, behind_wall, high_loss, in_car;
} Ue;

MODEL bool is_clear_of(Point point, Point site, float min_distance_m) {
  return squared_norm(point.x_m - site.x_m, point.y_m - site.y_m) >= min_distance_m * min_distance_m;
}

MODEL bool is_clear_of_all_sites(const Placement *placement, Point point) {
  for (uint32_t site = 0; placement->min_distance_m > 0.0f && site < placement->site_count; site++)
    if (!is_clear_of(point, placement->sites[site], placement->min_distance_m))
      return false;
  return true;
}

// A hexagon with a corner due north is three rhombi, each spanned by two corners 120 degrees apart.
MODEL Point point_in_hexagon(Point centre, float radius_m, Words words) {
  float first = (float)uniform_below(words.c, 3) * (1.0f / 3.0f), second = first + 1.0f / 3.0f;
  float along_first = radius_m * uniform(words.a), along_second = radius_m * uniform(words.b);
  Point point = {centre.x_m + fmaf(along_first, sin_turns(first), along_second * sin_turns(second)),
                 centre.y_m + fmaf(along_first, cos_turns(first), along_second * cos_turns(second))};
  return point;
}

MODEL Point point_in_box(const Placement *placement, Words words) {
  Point point = {fmaf(uniform(words.a), placement->box_size.x_m, placement->box_corner.x_m),
                 fmaf(uniform(words.b), placement->box_size.y_m, placement->box_corner.y_m)};
  return point;
}

MODEL Point point_by_density(const Density *density, Words words) {
  uint32_t cell = 0;
  for (uint32_t count = density->cells; count > 1; count -= count / 2)
    cell += density->starts[cell + count / 2] <= words.c % DENSITY_TOTAL ? count / 2 : 0;
  uint32_t row = cell / density->columns, column = cell % density->columns;
  Point point = {fmaf((float)column + uniform(words.a), density->cell_m, density->corner.x_m),
                 fmaf((float)row + uniform(words.b), density->cell_m, density->corner.y_m)};
  return point;
}

MODEL bool is_in_hexagon(Point point, Point centre, float radius_m) {
  const float half_root_3 = 0.8660254f;
  float east_m = fabsf(point.x_m - centre.x_m), north_m = fabsf(point.y_m - centre.y_m);
  return max_float(east_m, fmaf(half_root_3, north_m, 0.5f * east_m)) <= half_root_3 * radius_m;
}

// For a point that was not drawn from the area itself.
MODEL bool may_stand_at(const Placement *placement, Point point) {
  float east_m = point.x_m - placement->box_corner.x_m, north_m = point.y_m - placement->box_corner.y_m;
  bool inside = placement->kind == PLACE_IN_BOX && min_float(east_m, north_m) >= 0.0f &&
                east_m <= placement->box_size.x_m && north_m <= placement->box_size.y_m;
  for (uint32_t site = 0; placement->kind == PLACE_IN_HEXAGONS && !inside && site < placement->site_count;
       site++)
    inside = is_in_hexagon(point, placement->sites[site], placement->hexagon_radius_m);
  return inside && is_clear_of_all_sites(placement, point);
}

MODEL Point draw_point(const Placement *placement, uint64_t seed, uint32_t drop, uint32_t index) {
  Point point = {0.0f, 0.0f};
  bool clear = false;
  for (uint32_t attempt = 0; !clear && attempt < MAX_PLACEMENT_ATTEMPTS; attempt++) {
    Words words = draw(seed, DRAW_POSITION, drop, index, attempt);
    if (placement->density.starts) {
      point = point_by_density(&placement->density, words);
      clear = may_stand_at(placement, point);
    } else if (placement->kind == PLACE_IN_HEXAGONS) {
      Point site = placement->sites[uniform_below(words.d, placement->site_count)];
      point = point_in_hexagon(site, placement->hexagon_radius_m, words);
      clear = is_clear_of(point, site, placement->min_distance_m);
    } else {
      point = point_in_box(placement, words);
      clear = is_clear_of_all_sites(placement, point);
    }
  }
  return point;
}

// Floors as in TR 36.873 Table 6-1; losses as in TR 38.901 Table 7.4.3-2.
MODEL void enter_building(const Placement *placement, Words building, Words state, Ue *ue) {
  ue->behind_wall = true;
  ue->high_loss = uniform(state.c) <= placement->high_loss_fraction;
  if (placement->has_floors) {
    uint32_t floors = 4 + uniform_below(state.d, 5);
    ue->position.height_m += FLOOR_HEIGHT_M * (float)uniform_below(state.d << 16, floors);
  }
  ue->indoor_distance_m =
      placement->max_indoor_distance_m * min_float(uniform(building.a), uniform(building.b));
  float wall_db = ue->high_loss ? placement->high_loss_wall_db : placement->low_loss_wall_db;
  float sigma_db = ue->high_loss ? HIGH_LOSS_SIGMA_DB : LOW_LOSS_SIGMA_DB;
  ue->penetration_loss_db = wall_db + INDOOR_LOSS_DB_PER_M * ue->indoor_distance_m +
                            sigma_db * standard_normal(building.c, building.d);
}

MODEL Ue place_ue(const Placement *placement, uint64_t seed, uint32_t drop, uint32_t index) {
  Words state = draw(seed, DRAW_UE_STATE, drop, index, 0);
  Ue ue = {{0.0f, 0.0f, placement->height_m}, uniform(state.a), 0.0f, 0.0f, false, false, false, false};
  if (placement->kind == PLACE_AS_LISTED) {
    ue.position = placement->listed[index];
    return ue;
  }
  if (placement->kind == PLACE_ON_GRID) {
    const Grid *grid = &placement->grid;
    ue.position.x_m = (float)pixel_centre_m(grid->west_m, grid->pixel_width_m, index % grid->columns);
    ue.position.y_m = (float)pixel_centre_m(grid->south_m, grid->pixel_height_m, index / grid->columns);
    return ue;
  }
  Point point = draw_point(placement, seed, drop, index);
  ue.position.x_m = point.x_m;
  ue.position.y_m = point.y_m;
  ue.indoor = uniform(state.b) <= placement->indoor_fraction;
  if (ue.indoor && placement->max_indoor_distance_m > 0.0f)
    enter_building(placement, draw(seed, DRAW_BUILDING, drop, index, 0), state, &ue);
  if (!ue.indoor && placement->car_fraction > 0.0f) {
    Words car = draw(seed, DRAW_CAR, drop, index, 0);
    ue.in_car = uniform(car.a) <= placement->car_fraction;
    ue.penetration_loss_db =
        ue.in_car ? fmaf(CAR_SIGMA_DB, standard_normal(car.b, car.c), CAR_LOSS_DB) : 0.0f;
  }
  return ue;
}
