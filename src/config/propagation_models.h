// All that is known of a propagation model apart from its formulas, which are in drop/propagation.h.
#pragma once

#include "config/choices.h"

#include <stdbool.h>

typedef enum {
#define PROPAGATION_MODEL(id, ...) id,
#include "data/propagation_models.inc"
} PathModel;

typedef struct {
  float los, nlos, indoor;
} ByLinkState;

typedef struct {
  float min_m, max_los_m, max_nlos_m;
  bool is_3d;
} DistanceRange;

typedef struct {
  float low_m, high_m; // both 0 if any height will do
} HeightRange;

typedef struct {
  double frequency_ghz[2]; // the range that it is made for
  LosRule los;             // LOS_RANDOM if it has a probability; otherwise the one state that it knows
  DistanceRange range;
  HeightRange bs_height, ue_height;
  ByLinkState sigma_db, correlation_m; // of the shadowing
  float far_los_sigma_db;              // beyond the breakpoint, if that differs
  float los_correlation_m;
  float max_indoor_distance_m; // 0 if there are no outer walls
  bool sigma_from_key;         // propagation.shadowing_sigma_db replaces sigma_db
  bool has_floors;
} PropagationModel;

extern const PropagationModel propagation_models[];
