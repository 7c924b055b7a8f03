// A victim receiver: its antenna, its band, and the clutter round it.
#pragma once

#include "drop/cross_path.h"

#define MIN_CLUTTER_PATH_M 250.0f   // ITU-R P.2108 clause 3.2
#define FULL_CLUTTER_PATH_M 2000.0f // beyond which edition 1 lets the loss rise no more

// The form that ITU-R S.465 and F.699 share: a parabolic main lobe down to a plateau, then side lobes that
// fall by 25 dB a decade, then a constant.
typedef struct {
  float gain_dbi, db_per_deg2; // the second is 0 for an antenna that is no dish
  float plateau_dbi, side_from_deg;
  float side_dbi; // at 1 degree
  float back_from_deg, back_dbi;
} Dish;

typedef struct {
  Position position;
  Antenna antenna; // its pointing, and its pattern unless it is a dish
  Dish dish;
  float noise_dbm;            // with its losses added
  float band_start, band_end; // as shares of the carrier's RBs
  float leakage;              // the share of the power outside that band that it takes in
  int path;                   // PATH_IN_FREE_SPACE or PATH_BY_MODEL
  ClutterModel clutter;
  bool random_clutter;
  float clutter_deviate; // otherwise: the standard normal value of its percentage of locations
  float protection_inr_db;
} VictimReceiver;

MODEL float dish_gain_db(const Dish *dish, float off_axis_deg) {
  if (off_axis_deg < dish->side_from_deg)
    return max_float(fmaf(-dish->db_per_deg2 * off_axis_deg, off_axis_deg, dish->gain_dbi),
                     dish->plateau_dbi);
  return off_axis_deg < dish->back_from_deg ? fmaf(-25.0f, strict_log10(off_axis_deg), dish->side_dbi)
                                            : dish->back_dbi;
}

MODEL float victim_gain_db(const VictimReceiver *victim, const Pattern *patterns, Vector to) {
  const Antenna *antenna = &victim->antenna;
  if (victim->dish.db_per_deg2 == 0.0f)
    return antenna_gain_db(antenna, patterns, to.east, to.north, to.up);
  PanelAxes axes = sector_axes(antenna);
  Vector boresight =
      vector_of(antenna->sin_azimuth * antenna->cos_mechanical_tilt,
                antenna->cos_azimuth * antenna->cos_mechanical_tilt, -antenna->sin_mechanical_tilt);
  return dish_gain_db(&victim->dish, atan2_deg(sqrtf(squared_norm(along(axes.left, to), along(axes.up, to))),
                                               along(boresight, to)));
}

// ITU-R P.2108 clause 3.2, at one end of a terrestrial path. `deviate` is a standard normal value.
MODEL float terrestrial_clutter_db(ClutterModel edition, float log_ghz, float distance_m, float deviate) {
  float far_db = edition == CLUTTER_P2108_0 ? 23.5f + 9.6f * log_ghz
                                            : 25.0f - 2.0f * strict_log10(from_db(-50.0f * log_ghz) + 1e-4f);
  float near_db = 32.98f + 23.9f * (strict_log10(distance_m) - 3.0f) + 3.0f * log_ghz;
  float far = from_db(-2.0f * far_db), near = from_db(-2.0f * near_db);
  float sigma_db = edition == CLUTTER_P2108_0 ? 6.0f : sqrtf((16.0f * far + 36.0f * near) / (far + near));
  return fmaf(sigma_db, deviate, -5.0f * strict_log10(far + near));
}

// Never a gain, which would decide the tail of the interference.
MODEL float clutter_loss_db(ClutterModel edition, float log_ghz, float distance_m, float deviate) {
  if (edition == NO_CLUTTER || distance_m < MIN_CLUTTER_PATH_M)
    return 0.0f;
  float loss_db = terrestrial_clutter_db(edition, log_ghz, distance_m, deviate);
  if (edition == CLUTTER_P2108)
    loss_db = min_float(loss_db, terrestrial_clutter_db(edition, log_ghz, FULL_CLUTTER_PATH_M, deviate));
  return max_float(loss_db, 0.0f);
}

// What it takes in of a signal that fills the carrier between two shares of its RBs.
MODEL float share_taken_in(const VictimReceiver *victim, float start, float end) {
  float inside = max_float(min_float(end, victim->band_end) - max_float(start, victim->band_start), 0.0f) /
                 (end - start);
  return fmaf(1.0f - inside, victim->leakage, inside);
}
