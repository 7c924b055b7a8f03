// What ITU-R P.1812 takes from a profile: Attachment 1 to Annex 1, and the climate of clause 3. Equations are
// numbered as in P.1812-6. Distances are in km, heights in m and angles in mrad.
#pragma once

#include "drop/profile.h"

#define EARTH_RADIUS_KM 6371.0f
#define BETA_RADIUS_KM (3.0f * EARTH_RADIUS_KM) // (7b)
#define NO_COAST_KM 500.0f
#define MRAD_PER_DEG 17.4532925f

enum { TX, RX, ENDS };

// The highest obstacles over the straight line between the antennas. Each is negative if the line is clear.
typedef struct {
  float slope[ENDS]; // height over the distance from that end
  float clearance2;  // height x |height| / (distance x remaining), which grows with nu of (15)
} Obstacles;

typedef struct {
  float antenna_m[ENDS];        // hts, hrs: above sea level
  float horizon_km[ENDS];       // dlt, dlr
  float horizon_mrad[ENDS];     // theta_t, theta_r
  float angular_distance_mrad;  // theta
  float smooth_ground_m[ENDS];  // hstd, hsrd
  float effective_m[ENDS];      // hte, hre
  float roughness_m;            // hm
  Obstacles at_median, at_beta; // with the clutter, for the two radii of the earth
} PathShape;

typedef struct {
  float sea_share;          // omega
  float land_km, inland_km; // dtm, dlm
  float coast_km[ENDS];     // dct, dcr
  float tau, log_beta0;     // the second is log10 of a percentage
} Climate;

MODEL Obstacles no_obstacles(void) {
  Obstacles none = {{-INFINITY, -INFINITY}, -INFINITY};
  return none;
}

// One inner point, with one division for all that is measured from it.
typedef struct {
  float over_km[ENDS], over_product;
  float bulge_m_km; // times the earth's radius
} Spot;

MODEL Spot spot_of(ProfilePoint point) {
  float product = point.distance_km * point.remaining_km, inverse = 1.0f / product;
  Spot spot = {{inverse * point.remaining_km, inverse * point.distance_km}, inverse, 500.0f * product};
  return spot;
}

MODEL Obstacles obstacle_at(Spot spot, float height_m) {
  Obstacles one = {{height_m * spot.over_km[TX], height_m * spot.over_km[RX]},
                   height_m * fabsf(height_m) * spot.over_product};
  return one;
}

MODEL void add_obstacle(Obstacles *all, Obstacles one) {
  all->slope[TX] = max_float(one.slope[TX], all->slope[TX]);
  all->slope[RX] = max_float(one.slope[RX], all->slope[RX]);
  all->clearance2 = max_float(one.clearance2, all->clearance2);
}

// Of the bare ground, with the points at which they are.
typedef struct {
  Obstacles highest;
  uint32_t point[ENDS], nearest_point; // ties go as in (78), (81) and (78a)
} Horizons;

MODEL void add_horizon(Horizons *all, Obstacles one, uint32_t index) {
  all->point[TX] = one.slope[TX] > all->highest.slope[TX] ? index : all->point[TX];
  all->point[RX] = one.slope[RX] >= all->highest.slope[RX] ? index : all->point[RX];
  all->nearest_point = one.clearance2 >= all->highest.clearance2 ? index : all->nearest_point;
  add_obstacle(&all->highest, one);
}

// (83) and (84), for heights over the first point's and distances from the middle, which keeps the sums
// small.
typedef struct {
  float v1, v2, last_km, last_m;
  float earlier_v1, earlier_v2; // of whole blocks of points: one long sum of equal terms would drift
} GroundFit;

enum { FIT_BLOCK = 64 };

MODEL void end_fit_block(GroundFit *fit) {
  fit->earlier_v1 += fit->v1;
  fit->earlier_v2 += fit->v2;
  fit->v1 = fit->v2 = 0.0f;
}

MODEL void add_to_fit(GroundFit *fit, float distance_km, float height_m) {
  float step_km = distance_km - fit->last_km, sum_m = height_m + fit->last_m;
  fit->v1 = fmaf(step_km, sum_m, fit->v1);
  fit->v2 = fmaf(step_km, fmaf(distance_km, sum_m + height_m, fit->last_km * (sum_m + fit->last_m)), fit->v2);
  fit->last_km = distance_km;
  fit->last_m = height_m;
}

// (74) to (82). Over the curved earth, a slope over the line adds to the line's own.
MODEL void place_horizons(PathShape *shape, const Profile *profile, Horizons *horizons, float radius_km) {
  float length_km = profile->length_km, rise = (shape->antenna_m[RX] - shape->antenna_m[TX]) / length_km;
  bool hidden = horizons->highest.slope[TX] > 0.0f;
  shape->angular_distance_mrad = 1000.0f * length_km / radius_km;
  for (int end = TX; end < ENDS; end++) {
    horizons->point[end] = hidden ? horizons->point[end] : horizons->nearest_point;
    ProfilePoint point = profile_point(profile, horizons->point[end]);
    shape->horizon_km[end] = end == TX ? point.distance_km : point.remaining_km;
    float slope = (end == TX ? rise : -rise) + (hidden ? horizons->highest.slope[end] : 0.0f);
    shape->horizon_mrad[end] = MRAD_PER_DEG * atan2_deg(slope - 500.0f * length_km / radius_km, 1000.0f);
    shape->angular_distance_mrad += shape->horizon_mrad[end];
  }
}

// (85) to (93). `flat` and `highest_m` are the bare ground's over a flat earth.
MODEL void smooth_ground(PathShape *shape, const Profile *profile, GroundFit fit, const float ground_m[ENDS],
                         Obstacles flat, float highest_m, const Horizons *horizons) {
  float length_km = profile->length_km, area = 0.5f * fit.earlier_v1 * length_km, ducting_m[ENDS];
  for (int end = TX; end < ENDS; end++) {
    float fitted_m =
        ground_m[TX] + (end == TX ? area - fit.earlier_v2 : area + fit.earlier_v2) / (length_km * length_km);
    float lowered_m =
        highest_m > 0.0f ? highest_m * flat.slope[end] / (flat.slope[TX] + flat.slope[RX]) : 0.0f;
    shape->smooth_ground_m[end] = min_float(fitted_m - lowered_m, ground_m[end]);
    ducting_m[end] = min_float(fitted_m, ground_m[end]);
    shape->effective_m[end] = shape->antenna_m[end] - ducting_m[end];
  }
  float fall = (ducting_m[TX] - ducting_m[RX]) / length_km, roughness_m = -INFINITY;
  uint32_t first = min_u32(horizons->point[TX], horizons->point[RX]);
  for (uint32_t index = first; index <= horizons->point[TX] + horizons->point[RX] - first; index++) {
    ProfilePoint point = profile_point(profile, index);
    roughness_m = max_float(fmaf(fall, point.distance_km, point.ground_m), roughness_m);
  }
  shape->roughness_m = roughness_m - ducting_m[TX];
}

// For two steps or more. `height_m` is above the ground.
MODEL PathShape path_shape(const Profile *profile, const float height_m[ENDS], float radius_km,
                           bool needs_beta) {
  float ground_m[ENDS] = {profile_point(profile, 0).ground_m,
                          profile_point(profile, profile->steps).ground_m};
  PathShape shape;
  memset(&shape, 0, sizeof shape);
  shape.antenna_m[TX] = ground_m[TX] + height_m[TX];
  shape.antenna_m[RX] = ground_m[RX] + height_m[RX];
  shape.at_median = shape.at_beta = no_obstacles();
  Horizons horizons = {no_obstacles(), {1, 1}, 1};
  Obstacles flat = no_obstacles();
  float middle_km = 0.5f * profile->length_km;
  GroundFit fit = {0.0f, 0.0f, -middle_km, 0.0f, 0.0f, 0.0f};
  float fall = (shape.antenna_m[TX] - shape.antenna_m[RX]) / profile->length_km, highest_m = -INFINITY;
  float curvature = 1.0f / radius_km, block_m[GROUND_BLOCK] = {0.0f};
  for (uint32_t index = 1; index < profile->steps; index++) {
    if ((index - 1) % GROUND_BLOCK == 0)
      read_ground(profile, index, block_m);
    ProfilePoint point = profile_point(profile, index);
    point.ground_m = block_m[(index - 1) % GROUND_BLOCK];
    Spot spot = spot_of(point);
    float flat_m = fmaf(fall, point.distance_km, point.ground_m - shape.antenna_m[TX]);
    float curved_m = fmaf(spot.bulge_m_km, curvature, flat_m);
    highest_m = max_float(flat_m, highest_m);
    add_obstacle(&flat, obstacle_at(spot, flat_m));
    add_horizon(&horizons, obstacle_at(spot, curved_m), index);
    add_obstacle(&shape.at_median, obstacle_at(spot, curved_m + point.clutter_m));
    if (needs_beta)
      add_obstacle(&shape.at_beta,
                   obstacle_at(spot, fmaf(spot.bulge_m_km, 1.0f / BETA_RADIUS_KM, flat_m) + point.clutter_m));
    add_to_fit(&fit, point.distance_km - middle_km, point.ground_m - ground_m[TX]);
    if (index % FIT_BLOCK == 0)
      end_fit_block(&fit);
  }
  add_to_fit(&fit, middle_km, ground_m[RX] - ground_m[TX]);
  end_fit_block(&fit);
  place_horizons(&shape, profile, &horizons, radius_km);
  smooth_ground(&shape, profile, fit, ground_m, flat, highest_m, &horizons);
  return shape;
}

// A point stands for the stretch to halfway to its neighbours.
MODEL void measure_zones(Climate *climate, const Profile *profile) {
  float start_km = 0.0f, land_start_km = 0.0f, inland_start_km = 0.0f, land_km = 0.0f;
  bool met_sea = false;
  climate->land_km = climate->inland_km = 0.0f;
  ProfilePoint next = profile_point(profile, 0);
  for (uint32_t index = 0; index <= profile->steps; index++) {
    ProfilePoint point = next;
    next = profile_point(profile, min_u32(index + 1, profile->steps));
    float end_km = 0.5f * (point.distance_km + next.distance_km);
    if (point.zone == ZONE_SEA) {
      climate->coast_km[TX] = met_sea ? climate->coast_km[TX] : start_km;
      climate->coast_km[RX] = max_float(profile->length_km - end_km, 0.0f);
      met_sea = true;
      land_start_km = end_km;
    } else {
      land_km += end_km - start_km;
    }
    inland_start_km = point.zone == ZONE_INLAND ? inland_start_km : end_km;
    climate->land_km = max_float(climate->land_km, end_km - land_start_km);
    climate->inland_km = max_float(climate->inland_km, end_km - inland_start_km);
    start_km = end_km;
  }
  climate->sea_share = met_sea ? max_float(1.0f - land_km / profile->length_km, 0.0f) : 0.0f;
}

MODEL float ten_to(float exponent) {
  return from_db(10.0f * exponent);
}

// (2) to (5).
MODEL Climate path_climate(const Profile *profile) {
  Climate climate = {0.0f, profile->length_km, profile->length_km, {NO_COAST_KM, NO_COAST_KM}, 0.0f, 0.0f};
  if (profile->has_zones)
    measure_zones(&climate, profile);
  float tau = 1.0f - strict_exp(-4.12e-4f * strict_pow(max_float(climate.inland_km, 1e-6f), 2.41f));
  float log_mu1 = min_float(0.0f, 0.2f * strict_log10(ten_to(-climate.land_km / (16.0f - 6.6f * tau)) +
                                                      ten_to(-5.0f * (0.496f + 0.354f * tau))));
  float latitude_deg = fabsf(profile->latitude_deg);
  climate.tau = tau;
  climate.log_beta0 = latitude_deg <= 70.0f
                          ? 1.67f - 0.015f * latitude_deg + log_mu1 * (0.065f + 0.0176f * latitude_deg)
                          : strict_log10(4.17f) + 1.3f * log_mu1;
  return climate;
}
