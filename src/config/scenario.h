// A validated config. Members are named as their keys, which keys.c describes.
#pragma once

#include "base/callbacks.h"
#include "base/text.h"
#include "config/input_bundle.h"
#include "config/propagation_models.h"

#include <stdint.h>
#include <stdio.h>

typedef int Choice; // one of config/choices.h

// A key without a default is NaN, -1, NULL or empty until it is given.
typedef struct {
  size_t count;
  void *items;
} List;

// Of the sectors, or of the UEs.
typedef struct {
  int64_t rows, columns, polarisations, port_rows, port_columns;
  double column_spacing_wavelengths, azimuth_deg, tilt_deg;
} PanelSettings;

static inline int64_t port_columns(const PanelSettings *panel) {
  return panel->port_columns > 0 ? panel->port_columns : panel->columns;
}

typedef struct {
  int64_t index; // of the sector that an override is for
  const char *name;
  double x_m, y_m, azimuth_deg;
  int64_t reuse_group;
  Choice state;
  double height_m, power_dbm, noise_figure_db, feeder_loss_db, selection_bias_db, p0_offset_db;
  const char *antenna; // one of built_in_antennas, or an absolute path
  Choice pattern_rotation;
  const char *pattern_name;
  double pattern_tilt_deg, pattern_gain_dbi;
  int64_t elements;
  double electrical_tilt_deg, mechanical_tilt_deg;
  double element_gain_dbi, element_spacing_wavelengths;
  double horizontal_beamwidth_deg, vertical_beamwidth_deg, front_to_back_db, side_lobe_db;
  double tr36814_gain_dbi, tr36814_horizontal_beamwidth_deg, tr36814_vertical_beamwidth_deg;
  double tr36814_front_to_back_db, tr36814_side_lobe_db;
  // Limits for the optimiser:
  double min_electrical_tilt_deg, max_electrical_tilt_deg, min_mechanical_tilt_deg, max_mechanical_tilt_deg;
  double min_azimuth_deg, max_azimuth_deg, min_power_dbm, max_power_dbm;
  PanelSettings panel; // of the group `sector` alone
  // Not keys:
  const char *site_id; // from its row, if the sites go by that
  bool power_is_eirp;  // until its antenna is known
  int64_t site;        // the layout numbers positions as they first appear
  double latitude_deg, longitude_deg, true_north_deg, ground_m;
  uint32_t pattern; // among the layout's
  bool states_tilt; // its own row or group gives an electrical tilt
} SectorSettings;

#define MAX_UE_WEIGHT 1e15

typedef struct {
  double x_m, y_m, height_m, weight;
} PositionSettings;

typedef struct {
  double frequency_ghz, bandwidth_mhz;
  int64_t subcarrier_khz, resource_blocks;
  Choice technology;
  double downlink_ghz; // not a key: where a list pairs it with frequency_ghz as the uplink, or else 0
} CarrierSettings;

// For each quantity, the header of its column in a CSV file, or its unit there.
typedef struct {
  const char *name, *x_m, *y_m, *latitude, *longitude, *azimuth_deg, *height_m, *power_dbm, *feeder_loss_db;
  const char *electrical_tilt_deg, *mechanical_tilt_deg, *antenna, *frequency_mhz, *earfcn;
  const char *nrarfcn, *eirp_dbm, *elevation_deg, *position_lat_lon, *position_lon_lat;
  const char *pattern_name, *status, *technology, *band, *site;
  const char *min_electrical_tilt_deg, *max_electrical_tilt_deg, *min_mechanical_tilt_deg,
      *max_mechanical_tilt_deg;
  const char *min_azimuth_deg, *max_azimuth_deg, *min_power_dbm, *max_power_dbm, *weight;
  const char *cell, *rsrp_dbm, *rx_dbm; // of a drive test
} ColumnSettings;

// What became of one column of a list, or of a quantity that has none.
enum { COLUMN_SAMPLES = 3 };
typedef struct {
  const char *file;
  const char *header;                  // NULL for a quantity that takes its default
  const char *key;                     // NULL for a column that is not read
  const char *unit;                    // that its cells are converted from, or NULL
  const char *samples[COLUMN_SAMPLES]; // its first different cells, or the default; NULL after the last
} ColumnUse;

typedef struct {
  Choice type;
  int64_t rings, sectors_per_site;
  double site_distance_m;
  bool wrap_around;
  List sectors, overrides; // of SectorSettings
  const char *file;
  ColumnSettings columns, units;
  List area_m, area_deg, origin_deg; // of double
  double carrier_mhz;
  int64_t earfcn, nrarfcn;
  const char *encoding, *sheet, *status;
  Choice group_sites;
  double site_radius_m;
  uint64_t override_antenna_keys; // not a key: a bit for each key of a listed sector that an override's
                                  // antenna uses
  const char *antenna_folder;
  bool has_antenna_beside_config; // not a key
} LayoutSettings;

typedef struct {
  int64_t per_sector;
  double indoor_fraction, high_loss_fraction, min_distance_m, height_m;
  double speed_kmh, noise_figure_db, max_power_dbm, acs_db;
  double car_fraction, car_speed_kmh;
  bool floors;
  PanelSettings panel;
  List area_m, area_deg; // of double
  List positions;        // of PositionSettings
  const char *file, *encoding, *sheet, *density_file;
  double density_pixel_m;
  ColumnSettings columns, units;
} UeSettings;

typedef struct {
  Choice model, los, office, environment;
  int64_t release;
  bool shadowing;
  double building_height_m, street_width_m;
  double exponent, reference_distance_m, reference_loss_db, shadowing_sigma_db;
  bool spatial_correlation;
  double shadowing_correlation_m, site_correlation;
  double time_percent, delta_n, n0, latitude_deg;
  double min_coupling_loss_db;
  Choice polarisation;
} PropagationSettings;

typedef struct {
  int64_t value; // in the raster
  const char *name;
  double height_m, loss_db;
  Choice zone;
} ClutterClassSettings;

typedef struct {
  const char *file, *clutter_file;
  double step_m, clutter_m, pixel_m, missing_m;
  Choice height_unit, clutter_unit;
  List classes; // of ClutterClassSettings
} TerrainSettings;

typedef struct {
  double offset_db, slope_db, pattern_floor_db;
} TuningSettings;

typedef struct {
  const char *encoding, *sheet;
  ColumnSettings columns, units;
} MeasurementSettings;

typedef struct {
  Choice profile;
  double delay_spread_ns, k_factor_db;
  bool rician;
} FadingSettings;

typedef struct {
  Choice precoding, receiver, estimation;
  int64_t max_layers, max_layers_per_ue, max_ues, rbs_per_subband, links_per_ue;
  int64_t beam_oversampling, covariance_samples;
  double estimation_gain_db, sounding_gain_db;
} MimoSettings;

typedef struct {
  Choice type;
  int64_t rbs_per_group, feedback_delay_slots, feedback_period_slots;
  double averaging_slots, fairness_exponent;
} SchedulerSettings;

typedef struct {
  Choice model, thresholds;
  double efficiency, min_sinr_db, max_sinr_db;
  int64_t mcs_table, harq_transmissions, harq_delay_slots;
  double bler_target, bler_slope_db, outer_loop_step_db, overhead;
  List sinr_thresholds_db; // of double
} LinkSettings;

typedef struct {
  Choice model;
  double load, files_per_s;
  int64_t file_size_bytes, queue_files;
} TrafficSettings;

typedef struct {
  Choice scheme;
  double edge_geometry_db, centre_share, centre_power_db;
} ReuseSettings;

typedef struct {
  double p0_dbm, alpha, acs_db;
  // With TDD:
  SchedulerSettings scheduler;
  LinkSettings link;
  TrafficSettings traffic;
} UplinkSettings;

typedef struct {
  const char *pattern;
  List special_symbols; // of double: downlink, guard, uplink
  Choice mast_paths;
  double site_coupling_loss_db;
} TddSettings;

typedef struct {
  const char *name;
  double x_m, y_m, latitude_deg, longitude_deg, height_m, azimuth_deg, elevation_deg;
  const char *antenna, *pattern_name;
  double pattern_tilt_deg, diameter_m, gain_dbi;
  double frequency_ghz, bandwidth_mhz, acir_db, noise_temperature_k, loss_db;
  Choice path, clutter;
  double clutter_percent, protection_inr_db;
  // Not keys: where it stands, however that was given, and its place in ReceiverPatterns.
  double east_m, north_m, true_north_deg;
  uint32_t pattern;
} ReceiverSettings;

typedef struct {
  int64_t count, beams, subarray_rows;
  double load;
  List azimuth_range_deg, tilt_range_deg; // of double
} SnapshotSettings;

typedef struct {
  double x_m, y_m, height_m, power_dbm;
  const char *antenna, *pattern_name;
  double pattern_tilt_deg, pattern_gain_dbi;
  int64_t elements;
  double azimuth_deg, electrical_tilt_deg, mechanical_tilt_deg;
  Choice channel;
  double aclr_db, duty_cycle, band_start, band_end;
} InterfererSettings;

typedef struct {
  List area_m, area_deg; // of double
} SecondUeSettings;

typedef struct {
  LayoutSettings list; // its file, how to read that, and the rows
  SecondUeSettings ue;
  Choice layout;
  List shift_m; // of double
  int64_t ues_per_sector, copied_overrides;
  double power_dbm, max_power_dbm, p0_dbm, load, aclr_db, acir_db;
  Choice leakage;
  const char *tdd_pattern;
  int64_t tdd_offset_slots;
  double far_leakage_db, ue_aclr_db;
} SecondNetworkSettings;

typedef struct {
  double pixel_m, server_margin_db;
  int64_t width_pixels, height_pixels;
  List area_m, area_deg; // of double
} MapSettings;

typedef struct {
  Choice objective;
  List electrical_tilt_deg, mechanical_tilt_deg, azimuth_change_deg, power_change_db; // of double
  double tilt_step_deg, azimuth_step_deg, power_step_db;
  double rsrp_threshold_dbm, sinr_threshold_db;
  bool load_sharing;
  List area_m, area_deg; // of double
  const char *frozen;
  int64_t max_changes;
  double min_angle_deg, max_coverage_loss, min_gain_share;
  int64_t drops, sweeps, links_per_ue, check_drops;
} OptimiseSettings;

typedef struct {
  bool links, samples, histograms, interference_matrix, channels;
} OutputSettings;

typedef struct {
  int64_t seed, drops, slots, warmup_slots;
  Choice direction;
  CarrierSettings carrier;
  LayoutSettings layout;
  SectorSettings sector;
  UeSettings ue;
  PropagationSettings propagation;
  TerrainSettings terrain;
  TuningSettings tuning;
  MeasurementSettings measurements;
  FadingSettings fading;
  MimoSettings mimo;
  SchedulerSettings scheduler;
  LinkSettings link;
  TrafficSettings traffic;
  ReuseSettings reuse;
  UplinkSettings uplink;
  List interferers; // of InterfererSettings
  SecondNetworkSettings second_network;
  TddSettings tdd;
  List receivers; // of ReceiverSettings
  SnapshotSettings snapshots;
  MapSettings map;
  OptimiseSettings optimise;
  OutputSettings output;

  const char *path;           // of the config file, or NULL
  const Callbacks *callbacks; // for warnings, while it loads
  struct config_t *tree;      // as written, for messages
  struct KeptText *texts;
  List column_uses;                       // of ColumnUse
  InputBundle *inputs;                    // its files so far; the network adds the resolved config
  const InputBundle *rerun, *added_files; // while it loads
  bool optimising;
  const char *correction; // what versions up to 0.2.0 got wrong in this job's results; NULL if nothing
} Scenario;

typedef struct {
  const char *path;             // names the config in messages, and its folder for relative paths
  const char *text;             // as decode_text gives it; NULL for all defaults
  const InputBundle *rerun;     // if given, it takes the place of `text` and of the files that it holds
  const char *const *overrides; // KEY=VALUE
  size_t override_count;
  const InputBundle *added_files; // if given, its texts take the place of stored files and those on the disk
  const struct Preset *preset;    // a default of the caller's, before those of keys.c; may be NULL
  bool optimising; // it also reads the lists' limits and weights, and the antenna files' other tilts
} ConfigSource;

// Free the scenario whatever the outcome.
bool scenario_load(Scenario *scenario, const ConfigSource *source, const Callbacks *callbacks, Error *error);
void scenario_free(Scenario *scenario);

// A copy that lives as long as the scenario; NULL on failure.
const char *scenario_keep_text(Scenario *scenario, const char *text, Error *error);
// The same for a path, made absolute. A relative one starts from the folder of the file `beside`, if any.
const char *scenario_keep_path(Scenario *scenario, const char *path, const char *beside, Error *error);
// The same for an antenna, which is a path unless it is one of these. They end with NULL.
extern const char *const built_in_antennas[];
const char *scenario_keep_antenna(Scenario *scenario, const char *antenna, const char *beside, Error *error);

// Whether the last part of a path has a * or a ?.
bool has_wildcard(const char *path);
// By absolute path. False leaves the cause in errno.
bool scenario_has_file(const Scenario *scenario, const char *path);
// Whether `name`, from the current folder, is a file on the disk or an added one.
bool scenario_finds_here(Scenario *scenario, const char *name, Error *error);
// The file that a sector list means by that name, or NULL.
const char *scenario_find_antenna(Scenario *scenario, LayoutSettings *list, const char *name, Error *error);
// As read_text_file gives them, but they live as long as the scenario. A list's `encoding` may be NULL, and a
// PAFX file comes as binary_to_text gives it. A workbook comes as CSV; a key `sheet` beside `encoding_key`
// picks one.
const char *scenario_read_list(const Scenario *scenario, const char *path, const char *encoding_key,
                               const char *encoding, Error *error);
const char *scenario_read_antenna(const Scenario *scenario, const char *path, Error *error);

// Why a text cannot name a sector, to follow "NAME is TEXT, "; NULL if it can.
enum { MAX_NAME_BYTES = 255 };
const char *name_fault(const char *name);

SectorSettings default_sector(void);

// Copies the keys that an item of layout.overrides gives.
void apply_sector_override(SectorSettings *sector, const SectorSettings *override);

// Warns of those of them that have no effect on the sector as it now is.
void warn_of_idle_override(const Scenario *scenario, const SectorSettings *sector,
                           const SectorSettings *override, const char *label);

// The range of a number key of a listed sector, such as "height_m".
void sector_key_range(const char *key, double *low, double *high);

// Once the sectors are known: of a key of `sector` that --set gives, and that none of them takes.
void warn_of_idle_defaults(const Scenario *scenario);

// Once the frequency is known, which a sector list may set.
void warn_of_frequency(const Scenario *scenario);

// Whether any UEs, the network's own or a second network's, are placed at random.
bool drops_ues(const Scenario *scenario);

static inline bool has_second_list(const Scenario *scenario) {
  return scenario->second_network.layout == SECOND_FILE;
}

bool has_clusters(const Scenario *scenario);
bool has_cars(const Scenario *scenario);
bool has_snapshots(const Scenario *scenario);
bool has_stepped_leakage(const Scenario *scenario);

// The uplink of a TDD scenario, as a scenario of its own. It shares the original's memory.
Scenario uplink_scenario(const Scenario *scenario);
// The symbols of a special slot, by DOWNLINK and UPLINK.
uint32_t special_symbols(const Scenario *scenario, int direction);
bool is_dish(const char *antenna);

bool scenario_gives(const Scenario *scenario, const char *key);
bool scenario_overrides(const Scenario *scenario, const char *key); // with --set

// The resolved config: every key that has an effect, in libconfig syntax. The caller frees it.
char *scenario_text(const Scenario *scenario, Error *error);
// A line for each of its files, with its checksum, and then the same without paths. Two scenarios with one
// fingerprint give the same results, wherever their files lie. The caller frees it.
char *scenario_fingerprint(const Scenario *scenario, Error *error);
// Refuses a stored fingerprint unless it is the scenario's. It may lack keys that the scenario has at their
// defaults, as one from before those keys existed does. `name` is for messages.
bool check_fingerprint(const Scenario *scenario, const char *stored, const char *name, Error *error);

// Where a key got its value: "FILE:LINE", "--set ..." or the default.
ShortText scenario_origin(const Scenario *scenario, const char *key);

// The text of a choice or other value.
ShortText scenario_value(const Scenario *scenario, const char *key);

// Refuses a key's value: "ORIGIN: KEY = VALUE <the rest>".
void scenario_blame(const Scenario *scenario, const char *key, Error *error, const char *format, ...)
    PRINTF_LIKE(4);
#define refuse_key(...) (scenario_blame(__VA_ARGS__), false)
