// The basic transmission loss of ITU-R P.1812 over one profile, for the median location: clause 4.
#pragma once

#include "drop/p1812_diffraction.h"

#define MIN_ANTENNA_HEIGHT_M 0.1f // keeps the heights over the smooth earth positive

typedef struct {
  float frequency_ghz, time_percent;
  float radius_km; // ae of (7a)
  float n0;
  Wave wave;
} P1812;

typedef struct {
  Climate climate;
  PathShape shape;
  Diffraction median;                    // its loss is Ld50
  float free_space_db, line_of_sight_db; // Lbfs, Lb0p
  float diffraction_db;                  // Ldp
  float troposcatter_db, ducting_db;     // Lbs, Lba
  float blended_db;                      // Lbam
  float loss_db;                         // Lb
  bool los;                              // over the ground and the clutter
} P1812Terms;

// (29) without the radius.
MODEL float surface_admittance(float frequency_ghz, float permittivity, float conductivity_s_m,
                               bool vertical) {
  float imaginary = 18.0f * conductivity_s_m / frequency_ghz;
  float horizontal = 0.036f * strict_pow(frequency_ghz, -1.0f / 3.0f) /
                     sqrtf(sqrtf(squared_norm(permittivity - 1.0f, imaginary)));
  return vertical ? horizontal * sqrtf(squared_norm(permittivity, imaginary)) : horizontal;
}

MODEL P1812 p1812_constants(float frequency_ghz, float time_percent, float delta_n, float n0, bool vertical) {
  P1812 model = {frequency_ghz,
                 time_percent,
                 EARTH_RADIUS_KM * 157.0f / (157.0f - delta_n),
                 n0,
                 {0.2998f / frequency_ghz,
                  strict_pow(frequency_ghz, 1.0f / 3.0f),
                  {surface_admittance(frequency_ghz, 22.0f, 0.003f, vertical),
                   surface_admittance(frequency_ghz, 80.0f, 5.0f, vertical)}}};
  return model;
}

// I(x) of Attachment 2, from log10 of a percentage of at most 50.
MODEL float inverse_normal_tail(float log_percent) {
  float t = sqrtf(-2.0f * LN_2 / LOG10_2 * (log_percent - 2.0f));
  return t - fmaf(fmaf(0.010328f, t, 0.802853f), t, 2.515516698f) /
                 fmaf(fmaf(fmaf(0.001308f, t, 0.189269f), t, 1.432788f), t, 1.0f);
}

// (1 - tanh x) / 2
MODEL float falling_step(float x) {
  return 1.0f / (1.0f + strict_exp(2.0f * x));
}

// (44) and (45).
MODEL float troposcatter_db(const P1812 *model, const PathShape *shape, float length_km) {
  float log_f = strict_log10(model->frequency_ghz), log_half_f = log_f - LOG10_2;
  float rarity =
      model->time_percent < 50.0f ? strict_pow(strict_log10(50.0f / model->time_percent), 0.7f) : 0.0f;
  return 190.1f + 25.0f * log_f - 2.5f * log_half_f * log_half_f + 2.0f * to_db(length_km) +
         0.573f * shape->angular_distance_mrad - 0.15f * model->n0 - 10.125f * rarity;
}

// (48) and (49): one end's site shielding, and its coupling to a duct over the sea.
MODEL float duct_entry_db(const P1812 *model, const PathShape *shape, const Climate *climate, int end) {
  float horizon_km = shape->horizon_km[end], coast_km = climate->coast_km[end];
  float angle = shape->horizon_mrad[end] - 0.1f * horizon_km, loss_db = 0.0f;
  if (angle > 0.0f)
    loss_db = 2.0f * to_db(1.0f + 0.361f * angle * sqrtf(model->frequency_ghz * horizon_km)) +
              0.264f * angle * model->wave.cube_root_ghz;
  if (climate->sea_share >= 0.75f && coast_km <= horizon_km && coast_km <= 5.0f)
    loss_db -= 6.0f * strict_exp(-0.25f * coast_km * coast_km) *
               falling_step(0.07f * (shape->antenna_m[end] - 50.0f));
  return loss_db;
}

// (53) to (56), in logarithms, as beta can be far below the smallest float.
MODEL float duct_time_db(const P1812 *model, const PathShape *shape, const Climate *climate,
                         float length_km) {
  float alpha = max_float(-3.4f, -0.6f - 3.5e-9f * strict_pow(length_km, 3.1f) * climate->tau);
  float ratio = length_km / (sqrtf(shape->effective_m[TX]) + sqrtf(shape->effective_m[RX]));
  float log_mu2 = min_float(0.0f, alpha * strict_log10(500.0f * ratio * ratio / model->radius_km));
  float between_km = min_float(length_km - shape->horizon_km[TX] - shape->horizon_km[RX], 40.0f);
  float log_mu3 =
      -4.6e-5f * LOG2_E * LOG10_2 * max_float(shape->roughness_m - 10.0f, 0.0f) * (43.0f + 6.0f * between_km);
  float log_beta = climate->log_beta0 + log_mu2 + log_mu3;
  float gamma = 1.076f * strict_pow(2.0058f - log_beta, -1.012f) *
                strict_exp(-1e-6f * fmaf(fmaf(0.198f, log_beta, -4.8f), log_beta, 9.51f) *
                           strict_pow(length_km, 1.13f));
  float log_ratio = strict_log10(model->time_percent) - log_beta;
  return -12.0f + (1.2f + 3.7e-3f * length_km) * log_ratio + 12.0f * ten_to(gamma * log_ratio);
}

// (46) to (52).
MODEL float ducting_db(const P1812 *model, const PathShape *shape, const Climate *climate, float length_km) {
  float f = model->frequency_ghz, angle_mrad = 1000.0f * length_km / model->radius_km;
  float loss_db = 102.45f + 2.0f * to_db(f * (shape->horizon_km[TX] + shape->horizon_km[RX])) +
                  (f < 0.5f ? fmaf(fmaf(92.5f, f, -137.0f), f, 45.375f) : 0.0f);
  for (int end = TX; end < ENDS; end++) {
    loss_db += duct_entry_db(model, shape, climate, end);
    angle_mrad += min_float(shape->horizon_mrad[end], 0.1f * shape->horizon_km[end]);
  }
  return loss_db + 5e-5f * model->radius_km * model->wave.cube_root_ghz * angle_mrad +
         duct_time_db(model, shape, climate, length_km);
}

// log2(2^a + 2^b), for a and b in units of `scale`. With a negative scale it is near the lesser.
MODEL float power_sum(float a, float b, float scale) {
  return fmaf(scale, strict_log2_1p(strict_exp2(-fabsf((a - b) / scale))), (a > b) == (scale > 0.0f) ? a : b);
}

// (9) to (11), (40) to (43), (57) to (63) and (69). `beta_db` is Ldb.
MODEL void combine_losses(const P1812 *model, P1812Terms *it, float length_km, float beta_db) {
  const float log_50 = 1.69897000f;
  float log_p = strict_log10(model->time_percent), log_beta0 = it->climate.log_beta0;
  float focusing_db =
      2.6f * (1.0f - strict_exp(-0.1f * (it->shape.horizon_km[TX] + it->shape.horizon_km[RX])));
  bool median = model->time_percent >= 50.0f;
  it->line_of_sight_db = median ? it->free_space_db : fmaf(focusing_db, log_p - log_50, it->free_space_db);
  float weight = median              ? 0.0f
                 : log_p > log_beta0 ? inverse_normal_tail(log_p) / inverse_normal_tail(log_beta0)
                                     : 1.0f;
  it->diffraction_db = fmaf(weight, beta_db - it->median.loss_db, it->median.loss_db);
  float over_land_db = (1.0f - it->climate.sea_share) * it->diffraction_db;
  float near_db = log_p < log_beta0
                      ? it->line_of_sight_db + over_land_db
                      : it->free_space_db + it->median.loss_db +
                            weight * (focusing_db * (log_beta0 - log_50) + over_land_db - it->median.loss_db);
  float diffracted_db = it->line_of_sight_db + it->diffraction_db;
  float ducted_db = power_sum(it->ducting_db, it->line_of_sight_db, 2.5f * LN_2);
  float far_db = ducted_db > diffracted_db
                     ? diffracted_db
                     : fmaf(diffracted_db - ducted_db, falling_step(0.075f * (length_km - 20.0f)), ducted_db);
  it->blended_db =
      fmaf(near_db - far_db, falling_step(8.0f * (it->shape.angular_distance_mrad - 0.3f)), far_db);
  it->loss_db =
      max_float(it->line_of_sight_db, power_sum(it->troposcatter_db, it->blended_db, -5.0f * LOG10_2));
}

// A profile of one step has no point between its ends, and gets the loss of free space alone.
MODEL P1812Terms p1812_terms(const P1812 *model, const Profile *profile, float tx_height_m, float rx_height_m,
                             bool all_terms) {
  float height_m[ENDS] = {max_float(tx_height_m, MIN_ANTENNA_HEIGHT_M),
                          max_float(rx_height_m, MIN_ANTENNA_HEIGHT_M)};
  float length_km = profile->length_km, beta_db = 0.0f;
  P1812Terms it;
  memset(&it, 0, sizeof it);
  float rise_m = profile_point(profile, profile->steps).ground_m - profile_point(profile, 0).ground_m +
                 height_m[RX] - height_m[TX];
  it.free_space_db =
      92.4f + 2.0f * to_db(model->frequency_ghz) + to_db(squared_norm(length_km, 0.001f * rise_m)); // (8)
  it.loss_db = it.free_space_db;
  it.los = true;
  if (profile->steps < 2)
    return it;
  bool needs_beta = model->time_percent < 50.0f;
  it.climate = path_climate(profile);
  it.shape = path_shape(profile, height_m, model->radius_km, needs_beta);
  it.los = it.shape.at_median.slope[TX] < 0.0f;
  it.median = diffraction(&model->wave, profile, &it.shape, it.shape.at_median, model->radius_km,
                          it.climate.sea_share, all_terms);
  if (needs_beta)
    beta_db = diffraction(&model->wave, profile, &it.shape, it.shape.at_beta, BETA_RADIUS_KM,
                          it.climate.sea_share, false)
                  .loss_db;
  it.troposcatter_db = troposcatter_db(model, &it.shape, length_km);
  it.ducting_db = ducting_db(model, &it.shape, &it.climate, length_km);
  combine_losses(model, &it, length_km, beta_db);
  return it;
}
