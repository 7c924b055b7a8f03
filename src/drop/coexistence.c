#include "drop/coexistence.h"

#include "drop/large_scale.h"

#include <stdlib.h>

#define BOLTZMANN_DBM_PER_HZ_K (-198.599167f)
#define DISH_EFFICIENCY 0.7f

static double or_else(double value, double fallback) {
  return isnan(value) ? fallback : value;
}

// ITU-R S.465-6 recommends 2. It has no main lobe, so that is F.699's.
static void shape_s465(Dish *dish, float wavelengths) {
  dish->side_from_deg = wavelengths >= 50.0f ? max_float(1.0f, 100.0f / wavelengths)
                                             : max_float(2.0f, 114.0f * strict_pow(wavelengths, -1.09f));
  dish->side_dbi = 32.0f;
  dish->plateau_dbi = fmaf(-25.0f, strict_log10(dish->side_from_deg), dish->side_dbi);
  dish->back_from_deg = 48.0f;
  dish->back_dbi = -10.0f;
}

// ITU-R F.699-7 recommends 2.1 to 2.3.
static void shape_f699(Dish *dish, float wavelengths, double frequency_ghz) {
  float size = strict_log10(wavelengths);
  bool low_band = frequency_ghz<1, large = wavelengths> 100.0f && !low_band;
  dish->plateau_dbi = 2.0f + 15.0f * size;
  dish->side_from_deg =
      max_float(large ? 15.85f * strict_pow(wavelengths, -0.6f) : 100.0f / wavelengths,
                sqrtf(max_float(dish->gain_dbi - dish->plateau_dbi, 0.0f) / dish->db_per_deg2));
  dish->side_dbi = large ? 32.0f : 52.0f - 10.0f * size;
  dish->back_from_deg = low_band ? 144.5f * strict_pow(wavelengths, -0.2f) : 48.0f;
  dish->back_dbi = low_band ? -2.0f - 5.0f * size : dish->side_dbi - 42.0f;
}

static bool build_dish(Dish *dish, const Scenario *scenario, size_t index, double frequency_ghz,
                       Error *error) {
  const ReceiverSettings *given = (const ReceiverSettings *)scenario->receivers.items + index;
  float wavelengths = (float)(given->diameter_m * frequency_ghz * 1e9 / SPEED_OF_LIGHT_M_S),
        round_rim = (float)PI * wavelengths;
  dish->gain_dbi = (float)or_else(given->gain_dbi, to_db(DISH_EFFICIENCY * round_rim * round_rim));
  dish->db_per_deg2 = 2.5e-3f * wavelengths * wavelengths;
  if (strcmp(given->antenna, "s465") == 0)
    shape_s465(dish, wavelengths);
  else
    shape_f699(dish, wavelengths, frequency_ghz);
  return dish->gain_dbi > dish->plateau_dbi ||
         refuse(error,
                "%s has a gain of %.1f dBi, which is not above the %.1f dBi of the first side lobe of a %g m "
                "dish. Check its gain_dbi and diameter_m.",
                receiver_origin(scenario, index).text, dish->gain_dbi, dish->plateau_dbi, given->diameter_m);
}

static float normal_deviate(double percent) {
  float deviate = 0.0f;
  for (int halving = 0; halving < 24; halving++)
    deviate += (100.0 * normal_cdf(deviate) < percent ? 4.0f : -4.0f) / (float)(1 << halving);
  return deviate;
}

static Antenna point_antenna(const ReceiverSettings *given) {
  SectorSettings settings = default_sector();
  settings.antenna = is_dish(given->antenna) ? "isotropic" : given->antenna;
  settings.pattern = given->pattern;
  settings.azimuth_deg = given->azimuth_deg;
  settings.true_north_deg = given->true_north_deg;
  settings.mechanical_tilt_deg = -given->elevation_deg;
  return build_antenna(&settings, NULL, NAN);
}

static void warn_of_clutter(const Scenario *scenario, size_t index, const Callbacks *callbacks) {
  const ReceiverSettings *given = (const ReceiverSettings *)scenario->receivers.items + index;
  double least_ghz = given->clutter == CLUTTER_P2108 ? 0.5 : 2, most_ghz = 67,
         frequency_ghz = scenario->carrier.frequency_ghz;
  if (given->clutter != NO_CLUTTER && (frequency_ghz < least_ghz || frequency_ghz > most_ghz))
    warn(callbacks, "%s: its clutter model is made for %g to %g GHz; it is applied as it is at %g GHz",
         receiver_origin(scenario, index).text, least_ghz, most_ghz, frequency_ghz);
}

static bool build_victim(VictimReceiver *victim, const Network *network, size_t index, Error *error) {
  const Scenario *scenario = &network->scenario;
  const ReceiverSettings *given = (const ReceiverSettings *)scenario->receivers.items + index;
  double carrier_hz = network->rbs * network->rb_hz,
         width_hz = or_else(1e6 * given->bandwidth_mhz, carrier_hz),
         frequency_ghz = or_else(given->frequency_ghz, scenario->carrier.frequency_ghz),
         middle = 0.5 + 1e9 * (frequency_ghz - scenario->carrier.frequency_ghz) / carrier_hz;
  Point point = local_point(&network->layout, given->east_m, given->north_m);
  *victim = (VictimReceiver){.position = {point.x_m, point.y_m, (float)given->height_m},
                             .antenna = point_antenna(given),
                             .noise_dbm = BOLTZMANN_DBM_PER_HZ_K +
                                          to_db((float)(given->noise_temperature_k * width_hz)) +
                                          (float)given->loss_db,
                             .band_start = (float)(middle - width_hz / carrier_hz / 2),
                             .band_end = (float)(middle + width_hz / carrier_hz / 2),
                             .leakage = from_db((float)-given->acir_db),
                             .path = given->path,
                             .clutter = (ClutterModel)given->clutter,
                             .random_clutter = isnan(given->clutter_percent),
                             .clutter_deviate = normal_deviate(given->clutter_percent),
                             .protection_inr_db = (float)given->protection_inr_db};
  return !is_dish(given->antenna) || build_dish(&victim->dish, scenario, index, frequency_ghz, error);
}

static void copy_range(float range_deg[2], const List *given, float limit_deg) {
  const double *ends = given->items;
  range_deg[0] = ends ? (float)ends[0] : -limit_deg;
  range_deg[1] = ends ? (float)ends[1] : limit_deg;
}

static bool build_snapshots(SnapshotRules *rules, const Network *network, Error *error) {
  const Scenario *scenario = &network->scenario;
  const SnapshotSettings *given = &scenario->snapshots;
  *rules =
      (SnapshotRules){.beams = (uint32_t)given->beams,
                      .load = (float)given->load,
                      .columns = (float)scenario->sector.panel.columns,
                      .column_spacing_wavelengths = (float)scenario->sector.panel.column_spacing_wavelengths,
                      .subarray_rows = (float)given->subarray_rows};
  copy_range(rules->azimuth_range_deg, &given->azimuth_range_deg, 180.0f);
  copy_range(rules->tilt_range_deg, &given->tilt_range_deg, 90.0f);
  for (uint32_t s = 0; s < network->layout.own_sectors; s++)
    if (network->layout.sectors[s].elements % given->subarray_rows)
      return refuse_key(scenario, "snapshots.subarray_rows", error, "must divide the %lld rows of %s.",
                        (long long)network->layout.sectors[s].elements,
                        sector_label(&network->layout, s).text);
  return true;
}

// Between UEs, TR 38.858 takes the street canyon of UMi.
static void choose_paths(Coexistence *it, const Scenario *scenario) {
  PathModel own = (PathModel)scenario->propagation.model;
  it->path_rules[PATH_IN_FREE_SPACE].propagation = build_propagation(scenario, MODEL_FREE_SPACE);
  it->path_rules[PATH_BY_MODEL] = (PathRule){own == MODEL_P1812, 1.0f, build_propagation(scenario, own)};
  it->between_ues =
      (PathRule){own == MODEL_P1812, MIN_TERRAIN_PATH_M,
                 build_propagation(scenario, own == MODEL_FREE_SPACE || own == MODEL_INH ? own : MODEL_UMI)};
}

bool coexistence_build(Coexistence *it, const Network *network, const Callbacks *callbacks, Error *error) {
  const Scenario *scenario = &network->scenario;
  const SecondNetworkSettings *second = &scenario->second_network;
  VictimReceiver *victims = allocate(scenario->receivers.count, sizeof *victims, error);
  *it = (Coexistence){
      .mast_paths = scenario->tdd.mast_paths,
      .mast_isolation_db = (float)or_else(second->acir_db, acir_db(second->aclr_db, scenario->uplink.acs_db)),
      .ue_isolation_db = (float)or_else(second->acir_db, acir_db(second->ue_aclr_db, scenario->ue.acs_db)),
      .site_coupling_loss_db = (float)scenario->tdd.site_coupling_loss_db,
      .far_leakage = from_db((float)-second->far_leakage_db),
      .victim_count = (uint32_t)scenario->receivers.count,
      .victims = victims,
      .victim_patterns = network->receiver_patterns.items};
  choose_paths(it, scenario);
  bool built = victims && (!has_snapshots(scenario) || build_snapshots(&it->snapshots, network, error));
  for (size_t i = 0; built && i < it->victim_count; i++) {
    built = build_victim(&victims[i], network, i, error);
    warn_of_clutter(scenario, i, callbacks);
  }
  return built;
}

void coexistence_free(Coexistence *it) {
  free((void *)it->victims);
}
