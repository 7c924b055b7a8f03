// Krüger's series to the fourth power of the third flattening, in the form of Karney, "Transverse Mercator
// with an accuracy of a few nanometers" (2011). Unlike a series in longitude, it holds up to the poles.
#include "network/projection.h"

#include <math.h>

#define PI 3.14159265358979323846
#define RADIANS_PER_DEG (PI / 180)

// WGS 84
#define EQUATOR_RADIUS_M 6378137.0
#define FLATTENING (1 / 298.257223563)
#define N1 (FLATTENING / (2 - FLATTENING)) // the third flattening, and its powers
#define N2 (N1 * N1)
#define N3 (N2 * N1)
#define N4 (N2 * N2)
#define MERIDIAN_M_PER_RADIAN (EQUATOR_RADIUS_M / (1 + N1) * (1 + N2 / 4 + N4 / 64))

// Of the arc to the central meridian: 45 degrees, where the scale is already 1.4.
#define FARTHEST_SINE 0.707

enum { ORDER = 4, TAYLOR_TERMS = 14 };

static const double sphere_to_ellipsoid[ORDER] = {N1 / 2 - 2 * N2 / 3 + 5 * N3 / 16 + 41 * N4 / 180,
                                                  13 * N2 / 48 - 3 * N3 / 5 + 557 * N4 / 1440,
                                                  61 * N3 / 240 - 103 * N4 / 140, 49561 * N4 / 161280};
static const double ellipsoid_to_sphere[ORDER] = {-N1 / 2 + 2 * N2 / 3 - 37 * N3 / 96 + N4 / 360,
                                                  -N2 / 48 - N3 / 15 + 437 * N4 / 1440,
                                                  -17 * N3 / 480 + 37 * N4 / 840, -4397 * N4 / 161280};

// ---- Elementary functions. The circular and the hyperbolic ones differ only by this sign.

typedef enum { CIRCULAR = -1, HYPERBOLIC = 1 } Family;

typedef struct {
  double sin, cos;
} Angle;

// Accurate to rounding up to a magnitude of pi.
static Angle taylor(double x, Family family) {
  double square = family * x * x, odd = 1, even = 1;
  for (int k = 2 * TAYLOR_TERMS; k > 0; k -= 2) {
    odd = 1 + odd * square / (k * (k + 1));
    even = 1 + even * square / (k * (k - 1));
  }
  return (Angle){x * odd, even};
}

static Angle circular(double radians) {
  return taylor(radians - 2 * PI * rint(radians / (2 * PI)), CIRCULAR);
}

static Angle add_angles(Angle a, Angle b, Family family) {
  return (Angle){a.sin * b.cos + a.cos * b.sin, a.cos * b.cos + family * a.sin * b.sin};
}

// atan or atanh. Three halvings of the angle make the series short.
static double inverse_tangent(double tangent, Family family) {
  for (int i = 0; i < 3; i++)
    tangent /= 1 + sqrt(1 - family * tangent * tangent);
  double sum = 0;
  for (int k = TAYLOR_TERMS; k >= 0; k--)
    sum = 1.0 / (2 * k + 1) + family * tangent * tangent * sum;
  return 8 * tangent * sum;
}

// atan2
static double angle_of(double y, double x) {
  if (fabs(y) > fabs(x))
    return (y > 0 ? PI : -PI) / 2 - inverse_tangent(x / y, CIRCULAR);
  if (x == 0)
    return 0;
  return inverse_tangent(y / x, CIRCULAR) + (x > 0 ? 0 : y < 0 ? -PI : PI);
}

static double wrap_deg(double angle_deg) {
  return angle_deg - 360 * rint(angle_deg / 360);
}

// ---- The projection

// A place on the map, in radians of the meridian.
typedef struct {
  double north, east;
  double turn; // how far the series turned the grid there, in radians
} Place;

// The latitude on the sphere to which the ellipsoid maps without changing angles.
static Angle conformal_latitude(double latitude) {
  double eccentricity = sqrt(FLATTENING * (2 - FLATTENING));
  Angle geodetic = circular(latitude);
  Angle shift = taylor(eccentricity * inverse_tangent(eccentricity * geodetic.sin, HYPERBOLIC), HYPERBOLIC);
  double rise = geodetic.sin * shift.cos - shift.sin;
  double length = sqrt(rise * rise + geodetic.cos * geodetic.cos);
  return (Angle){rise / length, geodetic.cos / length};
}

// Each step gains two digits, as the two latitudes grow at the same rate to within 0.7%.
static double geodetic_latitude(double conformal) {
  double latitude = conformal;
  for (int i = 0; i < 7; i++) {
    Angle reached = conformal_latitude(latitude);
    latitude += conformal - angle_of(reached.sin, reached.cos);
  }
  return latitude;
}

// z + sum of c_j sin(2 j z), with z = north + i east.
static Place apply_series(const double *coefficients, double north, double east) {
  Angle north_step = circular(2 * north), east_step = taylor(2 * east, HYPERBOLIC);
  Angle along = north_step, across = east_step;
  double slope_real = 1, slope_imaginary = 0;
  for (int j = 1; j <= ORDER; j++) {
    double coefficient = coefficients[j - 1];
    north += coefficient * along.sin * across.cos;
    east += coefficient * along.cos * across.sin;
    slope_real += 2 * j * coefficient * along.cos * across.cos;
    slope_imaginary -= 2 * j * coefficient * along.sin * across.sin;
    along = add_angles(along, north_step, CIRCULAR);
    across = add_angles(across, east_step, HYPERBOLIC);
  }
  return (Place){north, east, angle_of(slope_imaginary, slope_real)};
}

static double origin_north(const Projection *projection) {
  Angle latitude = conformal_latitude(projection->origin.latitude_deg * RADIANS_PER_DEG);
  return apply_series(sphere_to_ellipsoid, angle_of(latitude.sin, latitude.cos), 0).north;
}

Projected project(const Projection *projection, Geographic point) {
  Angle latitude = conformal_latitude(point.latitude_deg * RADIANS_PER_DEG);
  Angle longitude =
      circular(wrap_deg(point.longitude_deg - projection->origin.longitude_deg) * RADIANS_PER_DEG);
  double off_meridian = latitude.cos * longitude.sin;
  if (!(fabs(off_meridian) <= FARTHEST_SINE))
    return (Projected){INFINITY, INFINITY, 0};
  Place place = apply_series(sphere_to_ellipsoid, angle_of(latitude.sin, latitude.cos * longitude.cos),
                             inverse_tangent(off_meridian, HYPERBOLIC));
  double true_north = place.turn - angle_of(latitude.sin * longitude.sin, longitude.cos);
  return (Projected){MERIDIAN_M_PER_RADIAN * place.east,
                     MERIDIAN_M_PER_RADIAN * (place.north - origin_north(projection)),
                     true_north / RADIANS_PER_DEG};
}

Geographic unproject(const Projection *projection, double x_m, double y_m) {
  Place place = apply_series(ellipsoid_to_sphere, y_m / MERIDIAN_M_PER_RADIAN + origin_north(projection),
                             x_m / MERIDIAN_M_PER_RADIAN);
  Angle north = circular(place.north);
  double east = taylor(place.east, HYPERBOLIC).sin;
  double latitude = geodetic_latitude(angle_of(north.sin, sqrt(east * east + north.cos * north.cos)));
  return (Geographic){latitude / RADIANS_PER_DEG, wrap_deg(projection->origin.longitude_deg +
                                                           angle_of(east, north.cos) / RADIANS_PER_DEG)};
}

// ---- The origin

typedef struct {
  double low_deg, high_deg;
} Span;

static void widen(Span *span, double angle_deg) {
  if (angle_deg < span->low_deg)
    span->low_deg = angle_deg;
  if (angle_deg > span->high_deg)
    span->high_deg = angle_deg;
}

static double rounded_middle_deg(Span span) {
  return rint(wrap_deg((span.low_deg + span.high_deg) / 2) * 1e6) / 1e6 + 0.0; // no negative zero
}

Projection projection_around(const Geographic *points, size_t count) {
  if (!count)
    return (Projection){0};
  // Longitudes are measured twice: with the seam at the 180th meridian, and with it at Greenwich.
  Span latitudes = {INFINITY, -INFINITY}, longitudes = latitudes, eastward = latitudes;
  for (size_t i = 0; i < count; i++) {
    double longitude_deg = wrap_deg(points[i].longitude_deg);
    widen(&latitudes, points[i].latitude_deg);
    widen(&longitudes, longitude_deg);
    widen(&eastward, longitude_deg < 0 ? longitude_deg + 360 : longitude_deg);
  }
  bool spans_seam = longitudes.high_deg - longitudes.low_deg > 180 &&
                    eastward.high_deg - eastward.low_deg < longitudes.high_deg - longitudes.low_deg;
  return (Projection){
      true, {rounded_middle_deg(latitudes), rounded_middle_deg(spans_seam ? eastward : longitudes)}};
}
