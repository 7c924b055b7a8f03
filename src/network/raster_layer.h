// The rasters that one key names, resampled to points on the network's own coordinates. The scenario's input
// bundle keeps the result, which then takes the place of the files and of GDAL.
#pragma once

#include "network/layout.h"

enum { MAX_RASTER_POINTS = 64000000, MAX_RASTER_FILES = 10000 };

// The ground is read bilinearly, and the others at the nearest pixel.
typedef enum { RASTER_GROUND, RASTER_CLUTTER, RASTER_CLASSES, RASTER_DENSITY } RasterKind;

typedef struct {
  RasterKind kind;
  const char *key, *path;
  const char *unit_key; // of heights, or NULL
  Choice unit;
  const char *pixel_key;
  double pixel_m;
  Origin origin; // of point (0, 0), in the user's coordinates
} RasterSource;

// Point (column, row) lies first_column + column pixels east of the origin, and likewise to the north.
typedef struct {
  int32_t first_column, first_row;
  uint32_t columns, rows;
} GridWindow;

typedef struct {
  GridWindow window;
  float *values;  // [row][column]; NaN outside the rasters, and a negative NaN in their voids
  double no_data; // the value that marks voids in the first file, or NaN
} RasterLayer;

static inline size_t window_points(GridWindow window) {
  return (size_t)window.columns * window.rows;
}

static inline bool is_void(float value) {
  return isnan(value) && signbit(value);
}

// The points that enclose `area`, in the user's coordinates, and `margin` more on each side. The caller frees
// the values whatever the outcome.
bool layer_load(RasterLayer *layer, const RasterSource *source, Area area, int margin, const Layout *layout,
                Scenario *scenario, Error *error);

// For messages: a place in the user's coordinates, and a sentence on what the files of a loaded key cover.
ShortText place_text(const Layout *layout, double x_m, double y_m);
ShortText layer_extent(const Scenario *scenario, const char *key, const char *path);
