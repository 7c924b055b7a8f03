// The delta-Bullington diffraction loss of ITU-R P.1812 clause 4.3.
#pragma once

#include "drop/p1812_geometry.h"

enum { LAND, SEA, SURFACES };

typedef struct {
  float wavelength_m, cube_root_ghz;
  float admittance[SURFACES]; // K of (29), for a radius of 1 km
} Wave;

typedef struct {
  float bullington_db, smooth_bullington_db, sphere_db; // Lbulla, Lbulls, Ldsph
  float loss_db;
} Diffraction;

// (12) to (21). Beyond the horizon, (18) put into (19) has no 0 / 0 at grazing.
MODEL float bullington_db(Obstacles obstacles, float length_km, float wavelength_m) {
  float clearance2 =
      obstacles.slope[TX] < 0.0f ? obstacles.clearance2 : obstacles.slope[TX] * obstacles.slope[RX];
  float size = sqrtf(fabsf(clearance2) * 0.002f * length_km / wavelength_m),
        nu = clearance2 < 0.0f ? -size : size;
  if (nu <= -0.78f)
    return 0.0f;
  float knife_edge_db = 6.9f + 2.0f * to_db(sqrtf(squared_norm(nu - 0.1f, 1.0f)) + nu - 0.1f);
  return fmaf(1.0f - strict_exp(knife_edge_db * (-1.0f / 6.0f)), 10.0f + 0.02f * length_km, knife_edge_db);
}

// (34)
MODEL float height_gain_db(float b, float admittance) {
  float gain_db =
      b > 2.0f ? 17.6f * sqrtf(b - 1.1f) - 0.5f * to_db(b - 1.1f) - 8.0f : 2.0f * to_db(b + 0.1f * b * b * b);
  return max_float(gain_db, 2.0f + 2.0f * to_db(admittance));
}

// (28) to (36): the first term of the residue series.
MODEL float first_term_db(const Wave *wave, float length_km, const float height_m[ENDS], float radius_km,
                          float sea_share) {
  float root = strict_pow(radius_km, -1.0f / 3.0f), loss_db = 0.0f;
  for (int surface = LAND; surface < (sea_share > 0.0f ? SURFACES : SEA); surface++) {
    float k = (surface == SEA ? wave->admittance[SEA] : wave->admittance[LAND]) * root, k2 = k * k;
    float beta = fmaf(fmaf(0.67f, k2, 1.6f), k2, 1.0f) / fmaf(fmaf(1.53f, k2, 4.5f), k2, 1.0f);
    float x = 21.88f * beta * wave->cube_root_ghz * root * root * length_km;
    float b_per_m = 0.9575f * beta * beta * wave->cube_root_ghz * wave->cube_root_ghz * root;
    float distance_db =
        x >= 1.6f ? 11.0f + to_db(x) - 17.6f * x : -2.0f * to_db(x) - 5.6488f * strict_pow(x, 1.425f);
    loss_db -=
        (surface == SEA ? sea_share : 1.0f - sea_share) *
        (distance_db + height_gain_db(b_per_m * height_m[TX], k) + height_gain_db(b_per_m * height_m[RX], k));
  }
  return loss_db;
}

// (22) to (27). The cosine of (24c) is a sine here, which stays precise on short paths.
MODEL float sphere_db(const Wave *wave, float length_km, const float height_m[ENDS], float radius_km,
                      float sea_share) {
  float a = height_m[TX], b = height_m[RX], roots = sqrtf(a) + sqrtf(b), shaded = 1.0f;
  bool in_sight = length_km < sqrtf(0.002f * radius_km) * roots;
  if (in_sight) {
    float q = 250.0f * length_km * length_km / (radius_km * (a + b)), scale = sqrtf(3.0f * q / (q + 1.0f));
    float sine = 1.5f * (a - b) / (a + b) * scale / (q + 1.0f);
    float angle_deg = atan2_deg(sine, sqrtf(max_float(1.0f - sine * sine, 0.0f)));
    float s = clamp_float(2.0f / scale * sin_turns(angle_deg * (1.0f / 1080.0f)), -0.999999f, 0.999999f);
    float before_km = 0.5f * length_km * (1.0f + s), after_km = 0.5f * length_km * (1.0f - s);
    float clear_m = (a * after_km + b * before_km) / length_km - 500.0f * before_km * after_km / radius_km;
    shaded -= clear_m / (17.456f * sqrtf(before_km * after_km * wave->wavelength_m / length_km));
    radius_km = 500.0f * length_km * length_km / (roots * roots);
  }
  if (shaded <= 0.0f)
    return 0.0f;
  float first_db = first_term_db(wave, length_km, height_m, radius_km, sea_share);
  return in_sight ? shaded * max_float(first_db, 0.0f) : first_db;
}

// At the profile's points, with every height 0.
MODEL float smooth_bullington_db(const Wave *wave, const Profile *profile, const float height_m[ENDS],
                                 float radius_km) {
  Obstacles obstacles = no_obstacles();
  float fall = (height_m[TX] - height_m[RX]) / profile->length_km, curvature = 1.0f / radius_km;
  for (uint32_t index = 1; index < profile->steps; index++) {
    ProfilePoint point = profile_point(profile, index);
    Spot spot = spot_of(point);
    add_obstacle(&obstacles, obstacle_at(spot, fmaf(spot.bulge_m_km, curvature,
                                                    fmaf(fall, point.distance_km, -height_m[TX]))));
  }
  return bullington_db(obstacles, profile->length_km, wave->wavelength_m);
}

// (37) to (39). Without the sphere's loss, Lbulls cannot change the result, and is left at 0 unless it is
// wanted.
MODEL Diffraction diffraction(const Wave *wave, const Profile *profile, const PathShape *shape,
                              Obstacles obstacles, float radius_km, float sea_share, bool all_terms) {
  float height_m[ENDS] = {shape->antenna_m[TX] - shape->smooth_ground_m[TX],
                          shape->antenna_m[RX] - shape->smooth_ground_m[RX]};
  Diffraction it = {bullington_db(obstacles, profile->length_km, wave->wavelength_m), 0.0f,
                    sphere_db(wave, profile->length_km, height_m, radius_km, sea_share), 0.0f};
  if (it.sphere_db > 0.0f || all_terms)
    it.smooth_bullington_db = smooth_bullington_db(wave, profile, height_m, radius_km);
  it.loss_db = it.bullington_db + max_float(it.sphere_db - it.smooth_bullington_db, 0.0f);
  return it;
}
