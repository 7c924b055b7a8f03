// A point takes its value from the first tile that has all the pixels it needs. Between two tiles neither
// has, and each adds its share of the bilinear sum. Nothing here depends on the layer's extent.
#include "network/raster_resample.h"

#include <stdlib.h>

// Between knots this far apart, a projection departs from a straight line by about a millimetre.
#define KNOT_SPACING_M 200.0
// The edge of a raster is continued for this many points, as a place just inside it lies among those.
#define EDGE_POINTS 1.5
#define EDGE_WEIGHT 0x1p-40
#define MOST_PIXELS_AT_ONCE 1e6

typedef enum { POINT_OUTSIDE, POINT_BEYOND_EDGE, POINT_VOID, POINT_PARTIAL, POINT_DONE } PointState;

// Of points or of pixels, with both ends.
typedef struct {
  int32_t west, south, east, north;
} Range;

typedef struct {
  Resampler *resampler;
  const Tile *tile;
  double turn_deg; // added to longitudes
  Range pixels;    // in `values`; south is the lowest row number
  float *values;
} Pass;

// The tile's pixel coordinates across the square between four knots.
typedef struct {
  Coordinates corner, east, north, twist; // the last three for each point
  Coordinates edge;                       // EDGE_POINTS, in pixels
} Cell;

static int32_t floor_divide(int32_t value, int32_t step) {
  return (value - (value < 0 ? step - 1 : 0)) / step;
}

static Range points_of(GridWindow window) {
  return (Range){window.first_column, window.first_row, window.first_column + (int32_t)window.columns - 1,
                 window.first_row + (int32_t)window.rows - 1};
}

static Range cells_of(Range points, int32_t step) {
  return (Range){floor_divide(points.west, step), floor_divide(points.south, step),
                 floor_divide(points.east, step), floor_divide(points.north, step)};
}

static size_t index_in(GridWindow window, int32_t column, int32_t row) {
  return (size_t)(row - window.first_row) * window.columns + (size_t)(column - window.first_column);
}

bool resampler_start(Resampler *resampler, RasterLayer *layer, const RasterSource *source, Error *error) {
  int32_t step = (int32_t)fmax(1, KNOT_SPACING_M / source->pixel_m);
  Range cells = cells_of(points_of(layer->window), step);
  GridWindow knots = {cells.west, cells.south, (uint32_t)(cells.east - cells.west + 2),
                      (uint32_t)(cells.north - cells.south + 2)};
  size_t points = window_points(layer->window);
  *resampler =
      (Resampler){.source = source,
                  .layer = layer,
                  .knots = {knots, step, allocate(window_points(knots), sizeof(Coordinates), error), false},
                  .weights = allocate(points, sizeof(float), error),
                  .states = allocate(points, 1, error),
                  .finest_pixel_m = INFINITY};
  layer->values = allocate(points, sizeof(float), error);
  return resampler->knots.places && resampler->weights && resampler->states && layer->values;
}

// Longitudes run on past the 180th meridian, from the origin's side.
void resampler_aim(Resampler *resampler, const Tile *tile, void *transformation) {
  Knots *knots = &resampler->knots;
  Origin origin = resampler->source->origin;
  double spacing_m = knots->step * resampler->source->pixel_m;
  double middle_deg = transformed(tile->calls, transformation, (Coordinates){origin.x_m, origin.y_m}).x;
  knots->in_degrees = tile->calls->OSRIsGeographic(tile->system);
  Range all = points_of(knots->window);
  Coordinates *place = knots->places;
  for (int32_t row = all.south; row <= all.north; row++)
    for (int32_t column = all.west; column <= all.east; column++, place++) {
      *place = transformed(tile->calls, transformation,
                           (Coordinates){origin.x_m + column * spacing_m, origin.y_m + row * spacing_m});
      if (knots->in_degrees && fabs(place->x - middle_deg) > 180)
        place->x -= copysign(360, place->x - middle_deg);
    }
}

// False where the coordinate system ends or jumps.
static bool find_cell(Cell *cell, const Pass *pass, int32_t column, int32_t row) {
  const Knots *knots = &pass->resampler->knots;
  const Coordinates *first = knots->places + index_in(knots->window, column, row);
  Coordinates at[4];
  for (uint32_t i = 0; i < 4; i++) {
    Coordinates place = first[i % 2 + (size_t)(i / 2) * knots->window.columns];
    if (!(fabs(place.x - first->x) < (knots->in_degrees ? 90 : 1e6)))
      return false;
    at[i] = apply_affine(pass->tile->to_pixel, (Coordinates){place.x + pass->turn_deg, place.y});
  }
  double step = knots->step;
  *cell = (Cell){.corner = at[0],
                 .east = {(at[1].x - at[0].x) / step, (at[1].y - at[0].y) / step},
                 .north = {(at[2].x - at[0].x) / step, (at[2].y - at[0].y) / step},
                 .twist = {(at[3].x - at[2].x - at[1].x + at[0].x) / (step * step),
                           (at[3].y - at[2].y - at[1].y + at[0].y) / (step * step)}};
  cell->edge = (Coordinates){EDGE_POINTS * (fabs(cell->east.x) + fabs(cell->north.x)),
                             EDGE_POINTS * (fabs(cell->east.y) + fabs(cell->north.y))};
  return true;
}

static Coordinates pixel_in(const Cell *cell, double east, double north) {
  return (Coordinates){cell->corner.x + east * cell->east.x + north * (cell->north.x + east * cell->twist.x),
                       cell->corner.y + east * cell->east.y + north * (cell->north.y + east * cell->twist.y)};
}

// The part of `points` in one cell, counted from its corner.
static Range part_in_cell(Range points, int32_t column, int32_t row, int32_t step) {
  Range part = {points.west - column * step, points.south - row * step, points.east - column * step,
                points.north - row * step};
  return (Range){part.west > 0 ? part.west : 0, part.south > 0 ? part.south : 0,
                 part.east < step ? part.east : step - 1, part.north < step ? part.north : step - 1};
}

static double within(double value, double low, double high) {
  return value < low ? low : value > high ? high : value;
}

// False if the points need none of the tile's pixels.
static bool find_pixels(Pass *pass, Range points) {
  int32_t step = pass->resampler->knots.step;
  Range cells = cells_of(points, step);
  double columns = pass->tile->columns, rows = pass->tile->rows;
  Coordinates low = {INFINITY, INFINITY}, high = {-INFINITY, -INFINITY};
  Cell cell;
  for (int32_t row = cells.south; row <= cells.north; row++)
    for (int32_t column = cells.west; column <= cells.east; column++) {
      Range part = part_in_cell(points, column, row, step);
      for (int i = find_cell(&cell, pass, column, row) ? 0 : 4; i < 4; i++) {
        Coordinates at = pixel_in(&cell, i % 2 ? part.east : part.west, i / 2 ? part.north : part.south);
        at = (Coordinates){at.x < 0         ? fmin(0, at.x + cell.edge.x)
                           : at.x > columns ? fmax(columns, at.x - cell.edge.x)
                                            : at.x,
                           at.y < 0      ? fmin(0, at.y + cell.edge.y)
                           : at.y > rows ? fmax(rows, at.y - cell.edge.y)
                                         : at.y};
        low = (Coordinates){at.x < low.x ? at.x : low.x, at.y < low.y ? at.y : low.y};
        high = (Coordinates){at.x > high.x ? at.x : high.x, at.y > high.y ? at.y : high.y};
      }
    }
  pass->pixels =
      (Range){(int32_t)within(low.x - 1, 0, columns - 1), (int32_t)within(low.y - 1, 0, rows - 1),
              (int32_t)within(high.x + 1, 0, columns - 1), (int32_t)within(high.y + 1, 0, rows - 1)};
  return high.x >= -1 && high.y >= -1 && low.x <= columns + 1 && low.y <= rows + 1;
}

// NaN outside the tile and in its voids.
static double pixel_value(const Pass *pass, int32_t column, int32_t row) {
  Range pixels = pass->pixels;
  if (column < pixels.west || column > pixels.east || row < pixels.south || row > pixels.north)
    return NAN;
  float raw = pass->values[(row - pixels.south) * (pixels.east - pixels.west + 1) + column - pixels.west];
  if (raw == (float)pass->tile->no_data || !isfinite(raw))
    return NAN;
  double value = raw * pass->tile->scale + pass->tile->offset;
  if (pass->resampler->source->kind != RASTER_GROUND ||
      (value >= LOWEST_GROUND_M && value <= HIGHEST_GROUND_M))
    return value;
  pass->resampler->stray_m = value;
  return NAN;
}

static void add_share(Resampler *resampler, size_t point, double sum, double weight, PointState state) {
  float *value = &resampler->layer->values[point];
  *value = (float)(state == POINT_DONE ? sum : *value + sum);
  resampler->weights[point] = (float)(state == POINT_DONE ? weight : resampler->weights[point] + weight);
  if (state > resampler->states[point])
    resampler->states[point] = (uint8_t)state;
}

static void sample_point(const Pass *pass, size_t point, Coordinates at, Coordinates edge) {
  Resampler *resampler = pass->resampler;
  double columns = pass->tile->columns, rows = pass->tile->rows;
  bool is_inside = at.x >= 0 && at.y >= 0 && at.x < columns && at.y < rows;
  double nearest =
      pixel_value(pass, (int32_t)within(at.x, 0, columns - 1), (int32_t)within(at.y, 0, rows - 1));
  if (!is_inside && resampler->states[point] == POINT_OUTSIDE && !isnan(nearest) && at.x >= -edge.x &&
      at.y >= -edge.y && at.x <= columns + edge.x && at.y <= rows + edge.y)
    add_share(resampler, point, EDGE_WEIGHT * nearest, EDGE_WEIGHT, POINT_BEYOND_EDGE);
  PointState state = !is_inside ? POINT_OUTSIDE : isnan(nearest) ? POINT_VOID : POINT_PARTIAL;
  if (resampler->source->kind != RASTER_GROUND) {
    if (state == POINT_PARTIAL)
      add_share(resampler, point, nearest, 1, POINT_DONE);
    else
      add_share(resampler, point, 0, 0, state);
    return;
  }
  if (at.x <= -0.5 || at.y <= -0.5 || at.x >= columns + 0.5 || at.y >= rows + 0.5)
    return;
  int32_t column = (int32_t)(at.x + 0.5) - 1, row = (int32_t)(at.y + 0.5) - 1;
  double across = at.x - 0.5 - column, down = at.y - 0.5 - row, sum = 0, weight = 0;
  for (int i = 0; i < 4; i++) {
    double value = pixel_value(pass, column + i % 2, row + i / 2),
           share = (i % 2 ? across : 1 - across) * (i / 2 ? down : 1 - down);
    sum += isnan(value) ? 0 : share * value;
    weight += isnan(value) ? 0 : share;
  }
  add_share(resampler, point, sum, weight, weight > 1 - 1e-6 ? POINT_DONE : state);
}

static void sample_points(const Pass *pass, Range points) {
  Resampler *resampler = pass->resampler;
  int32_t step = resampler->knots.step;
  Range cells = cells_of(points, step);
  Cell cell;
  for (int32_t row = cells.south; row <= cells.north; row++)
    for (int32_t column = cells.west; column <= cells.east; column++) {
      if (!find_cell(&cell, pass, column, row))
        continue;
      double pixels_per_point = sqrt(fabs(cell.east.x * cell.north.y - cell.east.y * cell.north.x));
      resampler->finest_pixel_m =
          fmin(resampler->finest_pixel_m, resampler->source->pixel_m / pixels_per_point);
      Range part = part_in_cell(points, column, row, step);
      for (int32_t north = part.south; north <= part.north; north++)
        for (int32_t east = part.west; east <= part.east; east++) {
          size_t point = index_in(resampler->layer->window, column * step + east, row * step + north);
          if (resampler->states[point] != POINT_DONE)
            sample_point(pass, point, pixel_in(&cell, east, north), cell.edge);
        }
    }
}

// A fine raster is read in parts.
static bool sample_range(Pass pass, Range points, Error *error) {
  if (!find_pixels(&pass, points))
    return true;
  int columns = pass.pixels.east - pass.pixels.west + 1, rows = pass.pixels.north - pass.pixels.south + 1;
  if ((double)columns * rows > MOST_PIXELS_AT_ONCE) {
    Range first = points, second = points;
    if (points.east - points.west > points.north - points.south)
      second.west = (first.east = floor_divide(points.west + points.east, 2)) + 1;
    else
      second.south = (first.north = floor_divide(points.south + points.north, 2)) + 1;
    return sample_range(pass, first, error) && sample_range(pass, second, error);
  }
  const RasterCalls *calls = pass.tile->calls;
  bool read = (pass.values = allocate((size_t)columns * (size_t)rows, sizeof(float), error)) &&
              (calls->GDALRasterIO(pass.tile->band, 0, pass.pixels.west, pass.pixels.south, columns, rows,
                                   pass.values, columns, rows, GDT_FLOAT32, 0, 0) == 0 ||
               refuse(error, "%s is damaged or cut short. GDAL says: %s", pass.tile->path,
                      gdal_message(&calls->gdal).text));
  if (read)
    sample_points(&pass, points);
  free(pass.values);
  return read;
}

bool resampler_add(Resampler *resampler, const Tile *tile, Error *error) {
  static const double turns_deg[] = {0, 360, -360};
  for (size_t i = 0; i < (resampler->knots.in_degrees ? COUNT_OF(turns_deg) : 1); i++)
    if (!sample_range((Pass){.resampler = resampler, .tile = tile, .turn_deg = turns_deg[i]},
                      points_of(resampler->layer->window), error))
      return false;
  return true;
}

void resampler_finish(Resampler *resampler) {
  float *values = resampler->layer->values;
  for (size_t point = 0; point < window_points(resampler->layer->window); point++) {
    PointState state = resampler->states[point];
    values[point] = state == POINT_OUTSIDE ? NAN
                    : state == POINT_VOID  ? -NAN
                                           : values[point] / resampler->weights[point];
  }
}

void resampler_free(Resampler *resampler) {
  free(resampler->knots.places);
  free(resampler->weights);
  free(resampler->states);
}
