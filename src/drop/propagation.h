// Line-of-sight probability, path loss and shadowing: TR 38.901 clauses 7.4.1 and 7.4.2, free space,
// log-distance and Hata's formulas. Frequencies are in GHz and lengths in metres throughout.
#pragma once

#include "base/random.h"
#include "config/propagation_models.h"

#define SPEED_OF_LIGHT_M_S 299792458.0
#define BREAKPOINT_WAVES_PER_M_GHZ (1e9f / 3.0e8f) // Table 7.4.1-1 note 1 rounds c
#define FREE_SPACE_1M_1GHZ_DB 32.4477832f          // 20 log10(4 pi 1e9 / c)
#define MIN_DISTANCE_3D_M 1.0f                     // keeps a UE at the mast finite
#define MIN_EFFECTIVE_HEIGHT_M 0.1f                // keeps the breakpoint positive

typedef struct {
  PathModel model;
  PropagationModel traits;
  LosRule los;
  OfficeKind office;
  Environment environment;
  bool shadowing;
  float frequency_ghz, log10_frequency;
  float building_height_m, street_width_m;                 // RMa
  float exponent, reference_distance_m, reference_loss_db; // log-distance
} Propagation;

typedef struct {
  float distance_2d_m, distance_3d_m;
  float bs_height_m, ue_height_m;
  float environment_height_m;
} PathGeometry;

// C(d, hUT) of Table 7.4.1-1 note 1 and Table 7.4.2-1, which stop at 23 m.
MODEL float uma_height_term(float distance_m, float ue_height_m) {
  if (ue_height_m <= 13.0f || distance_m <= 18.0f)
    return 0.0f;
  float height = (min_float(ue_height_m, 23.0f) - 13.0f) * 0.1f, hundreds = distance_m * 0.01f;
  return height * sqrtf(height) * 1.25f * hundreds * hundreds * hundreds *
         strict_exp(distance_m * (-1.0f / 150.0f));
}

MODEL float urban_los_probability(float distance_m, float decay_per_m) {
  if (distance_m <= 18.0f)
    return 1.0f;
  float near = 18.0f / distance_m;
  return fmaf(strict_exp(-distance_m * decay_per_m), 1.0f - near, near);
}

MODEL float office_los_probability(OfficeKind office, float distance_m) {
  if (office == OFFICE_MIXED)
    return distance_m < 6.5f ? strict_exp(min_float(1.2f - distance_m, 0.0f) / 4.7f)
                             : 0.32f * strict_exp((6.5f - distance_m) / 32.6f);
  return distance_m <= 49.0f ? strict_exp(min_float(5.0f - distance_m, 0.0f) / 70.8f)
                             : 0.54f * strict_exp((49.0f - distance_m) / 211.7f);
}

// Table 7.4.2-1, from the outdoor part of the path.
MODEL float los_probability(const Propagation *propagation, float distance_m, float ue_height_m) {
  if (propagation->los != LOS_RANDOM)
    return propagation->los == LOS_ALWAYS ? 1.0f : 0.0f;
  switch (propagation->model) {
  case MODEL_UMA:
    return min_float(1.0f, urban_los_probability(distance_m, 1.0f / 63.0f) *
                               (1.0f + uma_height_term(distance_m, ue_height_m)));
  case MODEL_UMI:
    return urban_los_probability(distance_m, 1.0f / 36.0f);
  case MODEL_RMA:
    return strict_exp(min_float(10.0f - distance_m, 0.0f) * 0.001f);
  case MODEL_INH:
    return office_los_probability(propagation->office, distance_m);
  default: // the others have a fixed state, and returned above
    return 0.0f;
  }
}

// hE of Table 7.4.1-1 note 1: 1 m, or in UMa sometimes one of 12, 15, ..., hUT - 1.5.
MODEL float environment_height_m(const Propagation *propagation, float distance_2d_m, float ue_height_m,
                                 uint32_t word) {
  if (propagation->model != MODEL_UMA || ue_height_m < 13.5f ||
      uniform(word) * (1.0f + uma_height_term(distance_2d_m, ue_height_m)) <= 1.0f)
    return 1.0f;
  uint32_t choices = (uint32_t)((ue_height_m - 13.5f) / 3.0f) + 1;
  return 12.0f + 3.0f * (float)uniform_below(word << 20, choices);
}

// The UMa and UMi LOS rows of Table 7.4.1-1. Their far slope of 40 starts where the near one ends.
MODEL float urban_los_loss_db(const Propagation *propagation, const PathGeometry *path, float intercept_db,
                              float near_slope_db, float log_distance) {
  float breakpoint_m = 4.0f * BREAKPOINT_WAVES_PER_M_GHZ * propagation->frequency_ghz *
                       max_float(path->bs_height_m - path->environment_height_m, MIN_EFFECTIVE_HEIGHT_M) *
                       max_float(path->ue_height_m - path->environment_height_m, MIN_EFFECTIVE_HEIGHT_M);
  float base_db = intercept_db + 20.0f * propagation->log10_frequency;
  if (path->distance_2d_m <= breakpoint_m)
    return base_db + near_slope_db * log_distance;
  float log_breakpoint2 = strict_log10(squared_norm(breakpoint_m, path->bs_height_m - path->ue_height_m));
  return base_db + 40.0f * log_distance - 0.5f * (40.0f - near_slope_db) * log_breakpoint2;
}

MODEL float rma_breakpoint_m(const Propagation *propagation, const PathGeometry *path) {
  return (float)(2 * PI) * BREAKPOINT_WAVES_PER_M_GHZ * propagation->frequency_ghz *
         max_float(path->bs_height_m, MIN_EFFECTIVE_HEIGHT_M) *
         max_float(path->ue_height_m, MIN_EFFECTIVE_HEIGHT_M);
}

MODEL float rma_los_loss_db(const Propagation *propagation, const PathGeometry *path, float log_distance) {
  float breakpoint_m = rma_breakpoint_m(propagation, path);
  float near_m = path->distance_2d_m <= breakpoint_m ? path->distance_3d_m : breakpoint_m;
  float log_near = strict_log10(near_m), clutter = strict_pow(propagation->building_height_m, 1.72f);
  const float intercept_db = 32.4417722f; // 20 log10(40 pi / 3)
  return intercept_db + 20.0f * (log_near + propagation->log10_frequency) +
         min_float(0.03f * clutter, 10.0f) * log_near - min_float(0.044f * clutter, 14.77f) +
         0.002f * near_m * strict_log10(propagation->building_height_m) + 40.0f * (log_distance - log_near);
}

MODEL float rma_nlos_loss_db(const Propagation *propagation, const PathGeometry *path, float log_distance) {
  float bs_height_m = max_float(path->bs_height_m, MIN_EFFECTIVE_HEIGHT_M);
  float log_bs = strict_log10(bs_height_m), ratio = propagation->building_height_m / bs_height_m;
  float log_ue = strict_log10(11.75f * max_float(path->ue_height_m, MIN_EFFECTIVE_HEIGHT_M));
  return 161.04f - 7.1f * strict_log10(propagation->street_width_m) +
         7.5f * strict_log10(propagation->building_height_m) - (24.37f - 3.7f * ratio * ratio) * log_bs +
         (43.42f - 3.1f * log_bs) * (log_distance - 3.0f) + 20.0f * propagation->log10_frequency -
         (3.2f * log_ue * log_ue - 4.97f);
}

MODEL float free_space_loss_db(float log10_distance, float log10_frequency) {
  return FREE_SPACE_1M_1GHZ_DB + 20.0f * (log10_distance + log10_frequency);
}

// a(hm) of Hata (1980).
MODEL float hata_mobile_db(const Propagation *propagation, float height_m, float log_mhz) {
  if (propagation->environment != LARGE_CITY)
    return (1.1f * log_mhz - 0.7f) * height_m - (1.56f * log_mhz - 0.8f);
  bool low_band = propagation->frequency_ghz < 0.3f;
  float log_height = strict_log10((low_band ? 1.54f : 11.75f) * max_float(height_m, MIN_EFFECTIVE_HEIGHT_M));
  return low_band ? 8.29f * log_height * log_height - 1.1f : 3.2f * log_height * log_height - 4.97f;
}

// Hata (1980), and its extension in the COST 231 final report, clause 4.4.1, which has 3 dB more in
// metropolitan centres and no suburban correction. Both go by the ground distance.
MODEL float hata_loss_db(const Propagation *propagation, const PathGeometry *path) {
  bool cost231 = propagation->model == MODEL_COST231_HATA;
  float log_mhz = propagation->log10_frequency + 3.0f,
        log_bs = strict_log10(max_float(path->bs_height_m, 1.0f));
  float log_km = strict_log10(max_float(path->distance_2d_m, MIN_DISTANCE_3D_M)) - 3.0f;
  float urban_db = (cost231 ? 46.3f + 33.9f * log_mhz : 69.55f + 26.16f * log_mhz) - 13.82f * log_bs -
                   hata_mobile_db(propagation, path->ue_height_m, log_mhz) +
                   (44.9f - 6.55f * log_bs) * log_km;
  float log_ratio = log_mhz - 1.44715803f; // log10(f / 28)
  if (propagation->environment == OPEN_AREA)
    return urban_db - (4.78f * log_mhz * log_mhz - 18.33f * log_mhz + 40.94f);
  if (cost231)
    return propagation->environment == LARGE_CITY ? urban_db + 3.0f : urban_db;
  return propagation->environment == SUBURBAN ? urban_db - (2.0f * log_ratio * log_ratio + 5.4f) : urban_db;
}

// Table 7.4.1-1. Without line of sight the loss is never below that with it.
MODEL float path_loss_db(const Propagation *propagation, const PathGeometry *path, bool los) {
  float log_d = strict_log10(path->distance_3d_m), log_f = propagation->log10_frequency;
  float los_db = 0.0f, nlos_db = 0.0f;
  switch (propagation->model) { // no default, so that the compiler names a model without a formula
  case MODEL_UMA:
    los_db = urban_los_loss_db(propagation, path, 28.0f, 22.0f, log_d);
    nlos_db = 13.54f + 39.08f * log_d + 20.0f * log_f - 0.6f * (path->ue_height_m - 1.5f);
    break;
  case MODEL_UMI:
    los_db = urban_los_loss_db(propagation, path, 32.4f, 21.0f, log_d);
    nlos_db = 22.4f + 35.3f * log_d + 21.3f * log_f - 0.3f * (path->ue_height_m - 1.5f);
    break;
  case MODEL_RMA:
    los_db = rma_los_loss_db(propagation, path, log_d);
    nlos_db = rma_nlos_loss_db(propagation, path, log_d);
    break;
  case MODEL_INH:
    los_db = 32.4f + 17.3f * log_d + 20.0f * log_f;
    nlos_db = 17.3f + 38.3f * log_d + 24.9f * log_f;
    break;
  case MODEL_OKUMURA_HATA:
  case MODEL_COST231_HATA: // near the mast they would fall below free space
    return max_float(hata_loss_db(propagation, path), free_space_loss_db(log_d, log_f));
  case MODEL_P1812: // adjust_path puts the loss over the profile in its place
  case MODEL_FREE_SPACE:
    return free_space_loss_db(log_d, log_f);
  case MODEL_LOG_DISTANCE:
    return propagation->reference_loss_db +
           10.0f * propagation->exponent * (log_d - strict_log10(propagation->reference_distance_m));
  }
  return los ? los_db : max_float(los_db, nlos_db);
}

MODEL float shadowing_sigma_db(const Propagation *propagation, const PathGeometry *path, bool los,
                               bool behind_wall) {
  const PropagationModel *traits = &propagation->traits;
  if (behind_wall || !los)
    return behind_wall ? traits->sigma_db.indoor : traits->sigma_db.nlos;
  return traits->far_los_sigma_db > 0.0f && path->distance_2d_m > rma_breakpoint_m(propagation, path)
             ? traits->far_los_sigma_db
             : traits->sigma_db.los;
}

MODEL bool distance_in_range(const DistanceRange *range, const PathGeometry *path, bool los) {
  float distance_m = range->is_3d ? path->distance_3d_m : path->distance_2d_m;
  return distance_m >= range->min_m && distance_m <= (los ? range->max_los_m : range->max_nlos_m);
}
