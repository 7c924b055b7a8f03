// Antenna gain along a straight line: the element of TR 38.901 Table 7.3-1 in a vertical column
// (clause 7.3.1), the pattern of TR 36.814, or a measured pattern, turned and tilted as in clause 7.1.
#pragma once

#include "base/maths.h"
#include "network/antenna_pattern.h"

#define ARRAY_FACTOR_FLOOR 1e-6f // -60 dB, so that nulls stay finite

typedef struct {
  AntennaKind kind;
  float sin_azimuth, cos_azimuth;
  float sin_mechanical_tilt, cos_mechanical_tilt;
  float sin_electrical_tilt, electrical_tilt_deg;
  float elements, spacing_wavelengths;
  float element_gain_dbi, front_to_back_db, side_lobe_db;
  float horizontal_db_per_deg2, vertical_db_per_deg2; // 12 / beamwidth^2
  uint32_t pattern;                                   // its index in LargeScale.patterns
  float rotation;  // 1 if its horizontal angles run clockwise, otherwise -1
  float floor_dbi; // of a tuned model; otherwise -INFINITY
} Antenna;

typedef struct {
  float azimuth_deg;   // clockwise from boresight, seen from above
  float elevation_deg; // above the tilted horizon
  float sin_elevation;
} Bearing;

// A direction in the antenna's own frame. A zero vector counts as boresight.
MODEL Bearing antenna_bearing(const Antenna *antenna, float east_m, float north_m, float up_m) {
  float ahead = fmaf(east_m, antenna->sin_azimuth, north_m * antenna->cos_azimuth);
  float right = fmaf(east_m, antenna->cos_azimuth, -north_m * antenna->sin_azimuth);
  float forward = fmaf(ahead, antenna->cos_mechanical_tilt, -up_m * antenna->sin_mechanical_tilt);
  float above = fmaf(ahead, antenna->sin_mechanical_tilt, up_m * antenna->cos_mechanical_tilt);
  float level2 = squared_norm(forward, right), length2 = fmaf(above, above, level2);
  Bearing bearing = {atan2_deg(right, forward), atan2_deg(above, sqrtf(level2)),
                     length2 > 0.0f ? above / sqrtf(length2) : 0.0f};
  return bearing;
}

MODEL float element_gain_db(const Antenna *antenna, Bearing bearing) {
  float vertical_db = antenna->vertical_db_per_deg2 * bearing.elevation_deg * bearing.elevation_deg;
  float horizontal_db = antenna->horizontal_db_per_deg2 * bearing.azimuth_deg * bearing.azimuth_deg;
  return antenna->element_gain_dbi -
         min_float(min_float(vertical_db, antenna->side_lobe_db) + horizontal_db, antenna->front_to_back_db);
}

// sin^2(M x) / (M sin^2 x), with x = pi spacing (sin elevation + sin tilt).
MODEL float array_factor_db(const Antenna *antenna, Bearing bearing) {
  float half_turns = antenna->spacing_wavelengths * (bearing.sin_elevation + antenna->sin_electrical_tilt);
  // Reducing first keeps grating lobes as accurate as the main one.
  float turns = 0.5f * (half_turns - round_float(half_turns));
  float amplitude = fabsf(turns) < 1e-9f ? antenna->elements
                                         : sin_turns(antenna->elements * turns) / sin_quarter_turn(turns);
  return to_db(max_float(amplitude * amplitude / antenna->elements, ARRAY_FACTOR_FLOOR));
}

// `angle_deg` counts from the cut's start.
MODEL float read_cut(const float *cut_db, float angle_deg, uint32_t span_deg) {
  float place = max_float(angle_deg, 0.0f) * PATTERN_STEPS_PER_DEG;
  uint32_t step = min_u32((uint32_t)place, span_deg * PATTERN_STEPS_PER_DEG - 1);
  return fmaf(place - (float)step, cut_db[step + 1] - cut_db[step], cut_db[step]);
}

// The summing method: the two attenuations add, less what they share, but to no more than the deepest that
// was measured. From the side to straight behind, the back half of the vertical cut takes over from the
// front.
MODEL float pattern_gain_db(const Pattern *pattern, float azimuth_deg, float elevation_deg) {
  float sum_db = read_cut(pattern->horizontal_db, azimuth_deg + 180.0f, 360) +
                 read_cut(pattern->vertical_db, 90.0f - elevation_deg, 180);
  float rear_share = 1.0f - fabsf(fabsf(azimuth_deg - pattern->plane_deg) - 180.0f) * (1.0f / 90.0f);
  if (rear_share > 0.0f)
    sum_db = fmaf(rear_share, read_cut(pattern->rear_db, 90.0f - elevation_deg, 180), sum_db);
  return pattern->gain_dbi - clamp_float(sum_db - pattern->shared_db, pattern->least_db, pattern->deepest_db);
}

// Not for an isotropic antenna.
MODEL float gain_at_bearing(const Antenna *antenna, const Pattern *patterns, Bearing bearing) {
  if (antenna->kind == ANTENNA_PATTERN)
    return pattern_gain_db(&patterns[antenna->pattern], antenna->rotation * bearing.azimuth_deg,
                           bearing.elevation_deg);
  if (antenna->kind == ANTENNA_TR36814) { // Table A.2.1.1-2: the element's form, about the tilted beam
    bearing.elevation_deg += antenna->electrical_tilt_deg;
    return element_gain_db(antenna, bearing);
  }
  return element_gain_db(antenna, bearing) + array_factor_db(antenna, bearing);
}

MODEL float antenna_gain_db(const Antenna *antenna, const Pattern *patterns, float east_m, float north_m,
                            float up_m) {
  return antenna->kind == ANTENNA_ISOTROPIC
             ? 0.0f
             : gain_at_bearing(antenna, patterns, antenna_bearing(antenna, east_m, north_m, up_m));
}
