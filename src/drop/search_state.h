// What the optimiser keeps on a device: each UE's strongest links without their antennas, and what it
// receives under the present plan. Powers are relative to the noise.
#pragma once

#include "drop/link_budget.h"

#define NO_SECTOR 0xffffffffu
#define UTILITY_UNITS 0x1p18f       // sums over UEs are whole numbers, so their order cannot matter
#define MIN_EFFICIENCY_BPS_HZ 1e-3f // keeps the log of a rate finite

typedef enum { ELECTRICAL_TILT, MECHANICAL_TILT, AZIMUTH, POWER_LEVEL, PARAMETERS } Parameter;
enum { MAX_PARAMETER_VALUES = 128, PRESENT = 0, TARGET = 1, FIRST_VALUE = 2 };
enum { MAX_VISIT_CANDIDATES = FIRST_VALUE + MAX_PARAMETER_VALUES };

// A byte for each parameter: which of the sector's values it has.
typedef uint32_t Setting;

MODEL uint32_t choice_of(Setting setting, uint32_t parameter) {
  return setting >> 8 * parameter & 0xff;
}
MODEL Setting with_choice(Setting setting, uint32_t parameter, uint32_t choice) {
  return (setting & ~(0xffu << 8 * parameter)) | choice << 8 * parameter;
}

typedef struct {
  float value; // in degrees or dBm
  float sine, cosine;
  uint32_t pattern; // these two go with an electrical tilt
  float floor_dbi;
} ParameterValue;

typedef struct {
  Antenna antenna;
  float bias;                       // selection_bias_db as a factor
  uint32_t first_value[PARAMETERS]; // in SearchStep.values
  uint8_t value_count[PARAMETERS];  // an original value that is out of range comes after them
  Setting original;
  uint32_t next_on_site; // a ring of those that must keep an angle between them
} SearchSector;

typedef struct {
  alignas(16) float east_m;
  float north_m, up_m, gain_db;
} LinkGeometry;

typedef struct {
  alignas(8) uint32_t sector;
  float snr;
} LinkSignal;

typedef struct {
  uint32_t sector;
  float snr, selection;
} Server;

// A UE's share of the traffic, and the same or 0 by whether it is scored. One 64-bit sum holds both.
typedef uint64_t Weights;

MODEL uint32_t load_of(Weights weights) {
  return (uint32_t)weights;
}
MODEL uint32_t scored_of(Weights weights) {
  return (uint32_t)(weights >> 32);
}

typedef struct {
  double total, fixed; // all that it receives, with the noise; and the part that is not from its kept links
  Weights weights;
  Server best, second;
} SearchUe;

typedef struct {
  Weights weights;
  float value; // what the objective takes from this UE
  uint32_t server : 31, covered : 1;
} Outcome;

typedef struct {
  Objective objective;
  float covered_sinr, covered_snr, max_efficiency_bps_hz;
  // The search counts UEs above thresholds for `coverage` and `edge_sinr`, with a step that rises over 2 /
  // sharpness dB.
  float over_sinr, over_snr, sharpness;
} Goal;

typedef struct {
  Point low, high;
} ScoredArea;

MODEL Weights weights_at(ScoredArea area, float x_m, float y_m, uint32_t weight) {
  bool inside = x_m >= area.low.x_m && x_m <= area.high.x_m && y_m >= area.low.y_m && y_m <= area.high.y_m;
  return (Weights)(inside ? weight : 0) << 32 | weight;
}

typedef struct {
  int64_t covered; // scored weight
  uint32_t changes, moves, moved;
  // Of the sector that is being visited, by candidate:
  int64_t utility[MAX_VISIT_CANDIDATES], covering[MAX_VISIT_CANDIDATES];
} SearchTotals;

// CHOOSE_NEAR_TARGET varies the parameter in the target, and not in the present setting.
typedef enum { CHOOSE_BEST, CHOOSE_NEAR_TARGET, TAKE_TARGET, RATE_TARGET } VisitKind;

// One sector's turn. Its candidates are its present setting, the target, and each value of one parameter.
typedef struct {
  VisitKind kind;
  uint32_t sector, parameter, candidates;
  Setting target;
  uint32_t first_entry, entries;
  uint32_t index; // for its random draws
} Visit;

// Scores are in the units of the objective's mean.
typedef struct {
  float score_per_unit, temperature;
  float sector_cost, parameter_cost; // of a change
  uint32_t max_changes;
  int64_t min_covered;
  float min_angle_deg;
} SearchRules;

typedef struct {
  uint64_t seed;
  uint32_t sector_count, ue_count, links_per_ue;
  const SearchSector *sectors;
  const ParameterValue *values;
  const Pattern *patterns;
  const uint32_t *ue_weights; // by the UE's index in its drop
  ScoredArea area;
  uint32_t first_drop, ues_per_drop;
  Setting *plan;
  SearchUe *ues;
  LinkGeometry *geometry; // [ue][link]
  LinkSignal *signals;
  uint32_t *entries, *entry_ends; // each sector's links, in any order
  Weights *loads;                 // by sector; NULL unless the rate is shared
  Weights *taken; // [candidate][sector]: what the visited sector serves, by the next best server
  SearchTotals *totals;
  float *ratings; // by sector
  Outcome *outcomes;
  Goal goal;
  SearchRules rules;
  Visit visit;
} SearchStep;

typedef struct {
  Antenna antenna;
  float power_dbm, bias;
} Transmitter;

MODEL const ParameterValue *value_in_setting(const SearchStep *step, uint32_t sector, Setting setting,
                                             uint32_t parameter) {
  return &step->values[step->sectors[sector].first_value[parameter] + choice_of(setting, parameter)];
}

MODEL Transmitter transmitter_at(const SearchStep *step, uint32_t sector, Setting setting) {
  const ParameterValue *electrical = value_in_setting(step, sector, setting, ELECTRICAL_TILT),
                       *mechanical = value_in_setting(step, sector, setting, MECHANICAL_TILT),
                       *azimuth = value_in_setting(step, sector, setting, AZIMUTH);
  Transmitter it = {step->sectors[sector].antenna,
                    value_in_setting(step, sector, setting, POWER_LEVEL)->value, step->sectors[sector].bias};
  it.antenna.electrical_tilt_deg = electrical->value;
  it.antenna.sin_electrical_tilt = electrical->sine;
  it.antenna.pattern = electrical->pattern;
  it.antenna.floor_dbi = electrical->floor_dbi;
  it.antenna.sin_mechanical_tilt = mechanical->sine;
  it.antenna.cos_mechanical_tilt = mechanical->cosine;
  it.antenna.sin_azimuth = azimuth->sine;
  it.antenna.cos_azimuth = azimuth->cosine;
  return it;
}

MODEL float snr_with_gain(const Transmitter *from, float link_db, float antenna_db) {
  return over_noise(from->power_dbm + link_db + max_float(antenna_db, from->antenna.floor_dbi), 0.0f);
}

MODEL float link_snr(const Transmitter *from, const Pattern *patterns, LinkGeometry link) {
  return snr_with_gain(from, link.gain_db,
                       antenna_gain_db(&from->antenna, patterns, link.east_m, link.north_m, link.up_m));
}

// The signal of the serving sector, and its SINR.
typedef struct {
  float snr, sinr;
} Reception;

MODEL Reception reception(float snr, float others) {
  Reception it = {snr, max_float(snr / others, 1e-25f)};
  return it;
}

MODEL bool is_covered(const Goal *goal, Reception it) {
  return (it.sinr >= goal->covered_sinr) & (it.snr >= goal->covered_snr);
}

MODEL float log_efficiency(const Goal *goal, Reception it) {
  return LN_2 * strict_log2(
                    clamp_float(strict_log2_1p(it.sinr), MIN_EFFICIENCY_BPS_HZ, goal->max_efficiency_bps_hz));
}

MODEL float soft_count(const Goal *goal, Reception it) {
  float margin_db =
      to_db(clamp_float(min_float(it.sinr * goal->over_sinr, it.snr * goal->over_snr), 1e-30f, 1e30f));
  float rise = clamp_float(margin_db * goal->sharpness, -1.0f, 1.0f);
  return fmaf(rise, fmaf(-0.25f * rise, rise, 0.75f), 0.5f);
}

MODEL int32_t utility_units(const Goal *goal, Reception it) {
  return (int32_t)(UTILITY_UNITS * (goal->objective == MEAN_SINR         ? to_db(it.sinr)
                                    : goal->objective == FAIR_THROUGHPUT ? log_efficiency(goal, it)
                                                                         : soft_count(goal, it)));
}

MODEL Outcome outcome_of(const Goal *goal, Reception it, uint32_t server, Weights weights) {
  Outcome outcome = {weights,
                     goal->objective == COVERAGE          ? (float)is_covered(goal, it)
                     : goal->objective == FAIR_THROUGHPUT ? log_efficiency(goal, it)
                                                          : to_db(it.sinr),
                     server, is_covered(goal, it)};
  return outcome;
}

MODEL bool are_apart(float first_deg, float second_deg, float min_angle_deg) {
  float turns = (first_deg - second_deg) * (1.0f / 360.0f);
  return 360.0f * fabsf(turns - round_float(turns)) >= min_angle_deg - 1e-3f; // for the rounding
}

MODEL bool keeps_angles(const SearchStep *step, const Setting *plan, uint32_t sector, Setting setting) {
  float azimuth_deg = value_in_setting(step, sector, setting, AZIMUTH)->value;
  for (uint32_t other = step->sectors[sector].next_on_site; other != sector;
       other = step->sectors[other].next_on_site)
    if (!are_apart(azimuth_deg, value_in_setting(step, other, plan[other], AZIMUTH)->value,
                   step->rules.min_angle_deg))
      return false;
  return true;
}
