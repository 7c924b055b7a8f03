// The ground and its cover, at the points of a square grid over the network's own coordinates.
#pragma once

#include "config/choices.h"
#include "network/geometry.h"

typedef struct {
  alignas(4) uint16_t height_cm;
  uint8_t class_index; // in terrain.classes
  uint8_t zone;        // a Zone
} LandCover;

// Point (column, row) lies at x = (first_column + column) pixel_m, and likewise to the north. So a larger
// grid has the same points, and gives the same bits.
typedef struct {
  int32_t first_column, first_row;
  uint32_t columns, rows;
  float pixel_m;
  bool has_zones;         // any but inland
  const float *ground_m;  // [row][column] above sea level; NULL for flat ground at 0
  const LandCover *cover; // the same; NULL without a raster of clutter
} TerrainGrid;

// A place as a point of the grid and an offset from it in pixels, which stays precise far from the origin.
typedef struct {
  int32_t point;
  float east, north;
} GridPlace;

// No place within this many pixels of the grid's edge is read.
enum { GRID_MARGIN_PIXELS = 2 };

// The nearest whole number to x, for |x| < 2^22.
MODEL int32_t nearest_whole(float x, float *rest) {
  const float bias = 12582912.0f;
  float biased = x + bias;
  *rest = x - (biased - bias);
  return (int32_t)(bits_of_float(biased) - bits_of_float(bias));
}

// The host has checked that the grid covers the job. The limits only keep a mistake there from reading
// astray.
MODEL float pixels_within(const TerrainGrid *grid, float place_m, int32_t first, uint32_t count) {
  return clamp_float(place_m / grid->pixel_m, (float)(first + 1), (float)(first + (int32_t)count - 2));
}

MODEL GridPlace grid_place(const TerrainGrid *grid, float x_m, float y_m) {
  GridPlace place;
  int32_t column = nearest_whole(pixels_within(grid, x_m, grid->first_column, grid->columns), &place.east);
  int32_t row = nearest_whole(pixels_within(grid, y_m, grid->first_row, grid->rows), &place.north);
  place.point = (row - grid->first_row) * (int32_t)grid->columns + column - grid->first_column;
  return place;
}

// The same place, from the point nearest to it.
MODEL GridPlace from_nearest_point(const TerrainGrid *grid, GridPlace place) {
  place.point += nearest_whole(place.north, &place.north) * (int32_t)grid->columns;
  place.point += nearest_whole(place.east, &place.east);
  return place;
}

// Bilinear.
MODEL float ground_at(const TerrainGrid *grid, GridPlace place) {
  if (!grid->ground_m)
    return 0.0f;
  GridPlace shifted = {place.point, place.east - 0.5f, place.north - 0.5f};
  shifted = from_nearest_point(grid, shifted);
  const float *ground_m = grid->ground_m;
  int32_t south = shifted.point, north = south + (int32_t)grid->columns;
  float east_share = shifted.east + 0.5f;
  float south_m = fmaf(east_share, ground_m[south + 1] - ground_m[south], ground_m[south]);
  float north_m = fmaf(east_share, ground_m[north + 1] - ground_m[north], ground_m[north]);
  return fmaf(shifted.north + 0.5f, north_m - south_m, south_m);
}

MODEL LandCover cover_at(const TerrainGrid *grid, GridPlace place) {
  return grid->cover[from_nearest_point(grid, place).point];
}
