// Samples tiles, one after another, at the points of a layer.
#pragma once

#include "network/raster_tile.h"

#define LOWEST_GROUND_M (-500.0)
#define HIGHEST_GROUND_M 9000.0

// Every `step`-th point, counted from the origin, in the coordinate system of a tile.
typedef struct {
  GridWindow window; // in steps
  int32_t step;
  Coordinates *places;
  bool in_degrees;
} Knots;

typedef struct {
  const RasterSource *source;
  RasterLayer *layer;
  Knots knots;
  float *weights; // of the pixels that a point has so far
  uint8_t *states;
  double stray_m;        // a height that no ground has, or 0
  double finest_pixel_m; // of the tiles in use
} Resampler;

// Free it whatever the outcome.
bool resampler_start(Resampler *resampler, RasterLayer *layer, const RasterSource *source, Error *error);
// From the network's coordinate system to that of the tiles that follow.
void resampler_aim(Resampler *resampler, const Tile *tile, void *transformation);
bool resampler_add(Resampler *resampler, const Tile *tile, Error *error);
void resampler_finish(Resampler *resampler);
void resampler_free(Resampler *resampler);
