// WGS 84 latitude and longitude to metres east and north, and back: transverse Mercator with a scale of 1
// at its origin. Like the model, it uses no transcendental function of libm, so every host gives the same
// bits.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  double latitude_deg, longitude_deg;
} Geographic;

typedef struct {
  double x_m, y_m;
  double true_north_deg; // the azimuth of true north there, clockwise from the y axis
} Projected;

typedef struct {
  bool known; // false for a network that is given in metres
  Geographic origin;
} Projection;

// The origin is the middle of the points' bounding box, also where that spans the 180th meridian, rounded
// to a millionth of a degree.
Projection projection_around(const Geographic *points, size_t count);

// A point too far from the origin to project comes back with infinite coordinates.
Projected project(const Projection *projection, Geographic point);
Geographic unproject(const Projection *projection, double x_m, double y_m);
