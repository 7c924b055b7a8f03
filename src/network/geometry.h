// Places on the flat map: x runs east, and y north.
#pragma once

#include "base/portable.h"

enum { WRAP_IMAGES = 6 }; // copies of a hexagonal grid round it

typedef struct {
  float x_m, y_m;
} Point;

// Where a network's Points and Positions count from. Single precision could not hold coordinates such as
// UTM's.
typedef struct {
  double x_m, y_m;
} Origin;

typedef struct {
  float x_m, y_m, height_m;
} Position;

// Pixels run from west to east, and their rows from south to north.
typedef struct {
  double west_m, south_m, pixel_width_m, pixel_height_m;
  uint32_t columns, rows;
} Grid;

MODEL double pixel_centre_m(double start_m, double pixel_m, uint32_t index) {
  return start_m + (index + 0.5) * pixel_m;
}
