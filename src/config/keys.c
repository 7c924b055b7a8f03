#include "config/keys.h"

#include <math.h>
#include <stddef.h>

#define CHOICES(...) .choices = ((const char *const[]){__VA_ARGS__, NULL})
#define KEY(kind, member) .name = #member, .type = (kind), .offset = offsetof(OWNER, member)
#define WHOLE(member, value, least, most)                                                                    \
  KEY(KEY_WHOLE, member), .fallback = (value), .low = (least), .high = (most)
#define NUMBER(member, value, least, most)                                                                   \
  KEY(KEY_NUMBER, member), .fallback = (value), .low = (least), .high = (most)
#define FLAG(member, value) KEY(KEY_FLAG, member), .fallback = (value)
// The first choice is the default.
#define CHOICE(member, ...) KEY(KEY_CHOICE, member), CHOICES(__VA_ARGS__)
#define GROUP(member, keys) KEY(KEY_GROUP, member), .members = (keys)
#define LIST(member, keys, item, most)                                                                       \
  KEY(KEY_LIST, member), .members = (keys), .item_size = sizeof(item), .high = (most)

#define FAR_M 1e7
#define DROPPED "ue.file=none & ue.positions=none"
#define FROM_FILE "layout.type=file"
#define EMPIRICAL "model=log_distance|okumura_hata|cost231_hata|p1812"
#define OVER_TERRAIN "propagation.model=p1812"
#define AREA(member, limit) KEY(KEY_NUMBERS, member), .count = 4, .low = -(limit), .high = (limit)
#define SCHEDULED "scheduler.type!=equal_share"
#define SECOND "second_network.layout!=none"
#define ANY_DROPPED SECOND " / " DROPPED
#define BY_ACS "interferers=given / " SECOND " & second_network.acir_db=none"
#define COLUMN "antenna=3gpp"
#define TILTS "antenna=3gpp|tr36814"
#define PARAMETRIC "antenna=tr36814"
#define MEASURED "antenna!=3gpp|isotropic|tr36814"
#define IN_UPLINK "direction=uplink"
#define RAY_ON_LOS_PROFILE "profile!=none|tdl_d|tdl_e|clusters"
#define CLUSTERS "fading.profile=clusters"
#define SENDS_UP CLUSTERS " + mimo.precoding=reciprocity + mimo.estimation=realistic / " IN_UPLINK
#define TURNS CLUSTERS " / antenna!=isotropic" // with clusters, its polarisation turns with it
#define MAY_DRIVE "indoor_fraction!=1 & " ANY_DROPPED
#define WALLS "propagation.model!=inh & ue.indoor_fraction!=0 & " ANY_DROPPED

const PropagationModel propagation_models[] = {
#define PROPAGATION_MODEL(id, name, ...) [id] = {__VA_ARGS__},
#include "data/propagation_models.inc"
};

const char *const built_in_antennas[] = {"3gpp", "isotropic", "tr36814", NULL};

static const char *const propagation_names[] = {
#define PROPAGATION_MODEL(id, name, ...) [id] = (name),
#include "data/propagation_models.inc"
    NULL};

#define OWNER CarrierSettings
static const Key carrier_keys[] = {
    {NUMBER(frequency_ghz, 3.5, 0.03, 100)},
    {NUMBER(bandwidth_mhz, 20, 0.1, 2000), .when = "resource_blocks=none"},
    {WHOLE(subcarrier_khz, 30, 15, 960), CHOICES("15", "30", "60", "120", "240", "480", "960")},
    {WHOLE(resource_blocks, NAN, 1, MAX_RBS)},
    {CHOICE(technology, [TECHNOLOGY_NR] = "nr", [TECHNOLOGY_LTE] = "lte"), .fallback = NAN},
    {0},
};
#undef OWNER

#define OWNER PanelSettings
#define POLARISATIONS WHOLE(polarisations, 1, 1, 2), CHOICES("1", "2")
static const Key sector_panel_keys[] = {
    {WHOLE(rows, NAN, 1, 128)},
    {WHOLE(columns, 1, 1, 128)},
    {POLARISATIONS},
    {WHOLE(port_rows, 1, 1, MAX_SECTOR_PORTS)},
    {WHOLE(port_columns, NAN, 1, MAX_SECTOR_PORTS)},
    {NUMBER(column_spacing_wavelengths, 0.5, 0.1, 20)},
    {0},
};

static const Key ue_panel_keys[] = {
    {WHOLE(rows, 1, 1, MAX_UE_PORTS)},
    {WHOLE(columns, 1, 1, MAX_UE_PORTS)},
    {POLARISATIONS},
    {.name = "spacing_wavelengths",
     .type = KEY_NUMBER,
     .offset = offsetof(OWNER, column_spacing_wavelengths),
     .fallback = 0.5,
     .low = 0.1,
     .high = 20},
    {NUMBER(azimuth_deg, NAN, -360, 360)},
    {NUMBER(tilt_deg, 0, -90, 90)},
    {0},
};
#undef OWNER

#define OWNER SectorSettings
// An override has all these keys, a listed sector all but the first, and the group `sector` all but six.
enum { OVERRIDE_KEYS = 1, PLACING_KEYS = 6 };
static const Key sector_keys[] = {
    {WHOLE(index, NAN, 0, MAX_SECTORS - 1)},
    {KEY(KEY_TEXT, name), .names_sector = true},
    {NUMBER(x_m, NAN, -FAR_M, FAR_M), .required = true},
    {NUMBER(y_m, NAN, -FAR_M, FAR_M), .required = true},
    {NUMBER(azimuth_deg, 0, -360, 360)},
    {WHOLE(reuse_group, NAN, 0, REUSE_GROUPS - 1)},
    {NUMBER(height_m, 25, 0, 1000)},
    {NUMBER(power_dbm, 46, -100, 90)},
    {NUMBER(noise_figure_db, 5, 0, 50), .when = SENDS_UP},
    {NUMBER(feeder_loss_db, 0, 0, 100)},
    {CHOICE(state, [SWITCHED_ON] = "on", [SWITCHED_OFF] = "off")},
    {NUMBER(selection_bias_db, 0, -50, 50)},
    {NUMBER(p0_offset_db, 0, -50, 50), .when = SENDS_UP},
    {KEY(KEY_ANTENNA, antenna), .text = "3gpp"},
    {CHOICE(pattern_rotation, [CLOCKWISE] = "clockwise", [ANTICLOCKWISE] = "anticlockwise"),
     .when = MEASURED},
    {WHOLE(elements, 10, 1, 128), .when = COLUMN},
    {NUMBER(electrical_tilt_deg, 12, -90, 90), .when = TILTS},
    {NUMBER(mechanical_tilt_deg, 0, -90, 90), .when = TURNS},
    {KEY(KEY_TEXT, pattern_name), .when = MEASURED},
    {NUMBER(pattern_tilt_deg, NAN, -90, 90), .when = MEASURED},
    {NUMBER(pattern_gain_dbi, NAN, -70, 70), .when = MEASURED},
    // TR 38.901 Table 7.3-1
    {NUMBER(element_gain_dbi, 8, -30, 30), .when = COLUMN},
    {NUMBER(element_spacing_wavelengths, 0.5, 0.1, 4), .when = CLUSTERS " / " COLUMN},
    {NUMBER(horizontal_beamwidth_deg, 65, 1, 360), .when = COLUMN},
    {NUMBER(vertical_beamwidth_deg, 65, 1, 180), .when = COLUMN},
    {NUMBER(front_to_back_db, 30, 0, 100), .when = COLUMN},
    {NUMBER(side_lobe_db, 30, 0, 100), .when = COLUMN},
    // TR 36.814 Table A.2.1.1-2; the gain is that of its 3GPP case 1
    {NUMBER(tr36814_gain_dbi, 14, -30, 70), .when = PARAMETRIC},
    {NUMBER(tr36814_horizontal_beamwidth_deg, 70, 1, 360), .when = PARAMETRIC},
    {NUMBER(tr36814_vertical_beamwidth_deg, 10, 1, 180), .when = PARAMETRIC},
    {NUMBER(tr36814_front_to_back_db, 25, 0, 100), .when = PARAMETRIC},
    {NUMBER(tr36814_side_lobe_db, 20, 0, 100), .when = PARAMETRIC},
    {NUMBER(min_electrical_tilt_deg, NAN, -90, 90)},
    {NUMBER(max_electrical_tilt_deg, NAN, -90, 90)},
    {NUMBER(min_mechanical_tilt_deg, NAN, -90, 90)},
    {NUMBER(max_mechanical_tilt_deg, NAN, -90, 90)},
    {NUMBER(min_azimuth_deg, NAN, -360, 360)},
    {NUMBER(max_azimuth_deg, NAN, -360, 360)},
    {NUMBER(min_power_dbm, NAN, -100, 90)},
    {NUMBER(max_power_dbm, NAN, -100, 90)},
    {GROUP(panel, sector_panel_keys), .when = CLUSTERS, .clashes = true},
    {0},
};
#undef OWNER

#define OWNER ColumnSettings
#define POSITION_COLUMNS                                                                                     \
  {KEY(KEY_TEXT, x_m)}, {KEY(KEY_TEXT, y_m)}, {KEY(KEY_TEXT, latitude)}, {KEY(KEY_TEXT, longitude)},         \
      {KEY(KEY_TEXT, position_lat_lon)}, {KEY(KEY_TEXT, position_lon_lat)}, {                                \
    KEY(KEY_TEXT, height_m)                                                                                  \
  }
// The first of these have no unit.
enum { TEXT_COLUMNS = 7, UNITLESS_UE_COLUMNS = 1 };
static const Key ue_column_keys[] = {{KEY(KEY_TEXT, weight)}, POSITION_COLUMNS, {0}};
static const Key column_keys[] = {
    {KEY(KEY_TEXT, name)},
    {KEY(KEY_TEXT, antenna)},
    {KEY(KEY_TEXT, pattern_name)},
    {KEY(KEY_TEXT, status)},
    {KEY(KEY_TEXT, technology)},
    {KEY(KEY_TEXT, band)},
    {KEY(KEY_TEXT, site)},
    {KEY(KEY_TEXT, azimuth_deg)},
    {KEY(KEY_TEXT, power_dbm)},
    {KEY(KEY_TEXT, feeder_loss_db)},
    {KEY(KEY_TEXT, electrical_tilt_deg)},
    {KEY(KEY_TEXT, mechanical_tilt_deg)},
    {KEY(KEY_TEXT, frequency_mhz)},
    {KEY(KEY_TEXT, earfcn)},
    {KEY(KEY_TEXT, nrarfcn)},
    {KEY(KEY_TEXT, eirp_dbm)},
    {KEY(KEY_TEXT, elevation_deg)},
    POSITION_COLUMNS,
    {KEY(KEY_TEXT, min_electrical_tilt_deg)},
    {KEY(KEY_TEXT, max_electrical_tilt_deg)},
    {KEY(KEY_TEXT, min_mechanical_tilt_deg)},
    {KEY(KEY_TEXT, max_mechanical_tilt_deg)},
    {KEY(KEY_TEXT, min_azimuth_deg)},
    {KEY(KEY_TEXT, max_azimuth_deg)},
    {KEY(KEY_TEXT, min_power_dbm)},
    {KEY(KEY_TEXT, max_power_dbm)},
    {0},
};
#undef OWNER

#define OWNER LayoutSettings
static const Key layout_keys[] = {
    {CHOICE(type, [LAYOUT_HEX] = "hex", [LAYOUT_INDOOR] = "indoor", [LAYOUT_LIST] = "list",
            [LAYOUT_FILE] = "file")},
    {WHOLE(rings, 2, 0, 100), .when = "type=hex", .clashes = true},
    {NUMBER(site_distance_m, 500, 1, 50000), .when = "type=hex|indoor", .clashes = true},
    {WHOLE(sectors_per_site, 3, 1, 6), CHOICES("1", "3", "6"), .when = "type=hex|indoor", .clashes = true},
    {FLAG(wrap_around, true), .when = "type=hex", .clashes = true},
    {LIST(sectors, sector_keys + OVERRIDE_KEYS, SectorSettings, MAX_SECTORS), .low = 1, .inherits = "sector",
     .when = "type=list", .clashes = true},
    {KEY(KEY_PATH, file), .when = FROM_FILE, .clashes = true},
    {KEY(KEY_PATH, antenna_folder), .when = FROM_FILE, .clashes = true},
    {GROUP(columns, column_keys), .when = FROM_FILE, .clashes = true},
    {GROUP(units, column_keys + TEXT_COLUMNS), .when = FROM_FILE, .clashes = true},
    {AREA(area_m, FAR_M), .when = FROM_FILE, .clashes = true},
    {AREA(area_deg, 180), .when = FROM_FILE " & area_m=none", .clashes = true},
    {KEY(KEY_NUMBERS, origin_deg), .count = 2, .low = -180, .high = 180},
    {NUMBER(carrier_mhz, NAN, 100, 1e5), .when = FROM_FILE, .clashes = true},
    {WHOLE(earfcn, NAN, 0, 262143), .when = FROM_FILE " & carrier_mhz=none", .clashes = true},
    {WHOLE(nrarfcn, NAN, MIN_NRARFCN, MAX_NRARFCN), .when = FROM_FILE " & carrier_mhz=none & earfcn=none",
     .clashes = true},
    {KEY(KEY_TEXT, status), .when = FROM_FILE, .clashes = true},
    {KEY(KEY_TEXT, encoding), .when = FROM_FILE, .clashes = true},
    {KEY(KEY_TEXT, sheet), .when = FROM_FILE, .clashes = true},
    {CHOICE(group_sites, [SITES_BY_POSITION] = "position", [SITES_BY_ID] = "id",
            [SITES_BY_DISTANCE] = "distance"),
     .fallback = NAN, .when = "type=list|file", .clashes = true},
    {NUMBER(site_radius_m, 10, 0.001, 1000), .when = "type=list|file & group_sites=distance",
     .clashes = true},
    {LIST(overrides, sector_keys, SectorSettings, MAX_SECTORS), .sparse = true},
    {0},
};
#undef OWNER

#define OWNER PositionSettings
static const Key position_keys[] = {
    {NUMBER(x_m, NAN, -FAR_M, FAR_M), .required = true},
    {NUMBER(y_m, NAN, -FAR_M, FAR_M), .required = true},
    {NUMBER(height_m, 1.5, 0, 1000)},
    {NUMBER(weight, NAN, 0, MAX_UE_WEIGHT)},
    {0},
};
#undef OWNER

#define OWNER UeSettings
static const Key ue_keys[] = {
    {WHOLE(per_sector, 10, 1, MAX_UES), .when = DROPPED, .clashes = true},
    {NUMBER(indoor_fraction, 0.8, 0, 1), .when = ANY_DROPPED},
    {NUMBER(high_loss_fraction, 0.5, 0, 1),
     .when = "propagation.model!=inh & indoor_fraction!=0 & " ANY_DROPPED},
    {FLAG(floors, true), .when = "propagation.model!=rma & " WALLS},
    {NUMBER(car_fraction, 0, 0, 1), .when = MAY_DRIVE},
    {NUMBER(car_speed_kmh, 30, 0, 1000), .when = "fading.profile!=none & car_fraction!=0 & " MAY_DRIVE},
    {NUMBER(min_distance_m, 35, 0, FAR_M), .when = ANY_DROPPED},
    {NUMBER(height_m, 1.5, 0, 1000)},
    {NUMBER(speed_kmh, 3, 0, 1000), .when = "fading.profile!=none"},
    {NUMBER(noise_figure_db, 9, 0, 50)},
    {NUMBER(max_power_dbm, 23, -50, 60), .when = SENDS_UP},
    {GROUP(panel, ue_panel_keys), .when = CLUSTERS, .clashes = true},
    {NUMBER(acs_db, 33, 0, 300), .when = "direction=downlink & " BY_ACS},
    {AREA(area_m, FAR_M), .when = "layout.type!=hex|indoor & " ANY_DROPPED, .clashes = true},
    {AREA(area_deg, 180), .when = FROM_FILE " & area_m=none & " ANY_DROPPED, .clashes = true},
    {KEY(KEY_PATH, density_file), .names_tiles = true, .when = DROPPED, .clashes = true},
    {NUMBER(density_pixel_m, 25, 0.5, 10000), .when = DROPPED " & density_file!=none", .clashes = true},
    {LIST(positions, position_keys, PositionSettings, MAX_UES), .low = 1, .inherits = "ue",
     .when = "file=none", .clashes = true},
    {KEY(KEY_PATH, file)},
    {KEY(KEY_TEXT, encoding), .when = "file!=none", .clashes = true},
    {KEY(KEY_TEXT, sheet), .when = "file!=none", .clashes = true},
    {GROUP(columns, ue_column_keys), .when = "file!=none", .clashes = true},
    {GROUP(units, ue_column_keys + UNITLESS_UE_COLUMNS), .when = "file!=none", .clashes = true},
    {0},
};
#undef OWNER

#define OWNER PropagationSettings
static const Key propagation_keys[] = {
    {KEY(KEY_CHOICE, model), .choices = propagation_names},
    {CHOICE(los, [LOS_RANDOM] = "random", [LOS_ALWAYS] = "always", [LOS_NEVER] = "never"),
     .when = "model!=p1812"},
    {WHOLE(release, 16, 14, 19), CHOICES("14", "16", "19"), .when = CLUSTERS " / " WALLS},
    {FLAG(shadowing, true), .when = "model!=free_space"},
    {CHOICE(office, [OFFICE_OPEN] = "open", [OFFICE_MIXED] = "mixed"), .when = "model=inh"},
    {CHOICE(environment, [MEDIUM_CITY] = "medium_city", [LARGE_CITY] = "large_city", [SUBURBAN] = "suburban",
            [OPEN_AREA] = "open"),
     .when = "model=okumura_hata|cost231_hata"},
    // TR 38.901 Table 7.4.1-1
    {NUMBER(building_height_m, 5, 5, 50), .when = "model=rma"},
    {NUMBER(street_width_m, 20, 5, 50), .when = "model=rma"},
    {NUMBER(exponent, 3.5, 1, 10), .when = "model=log_distance"},
    {NUMBER(reference_distance_m, 1, 1, 10000), .when = "model=log_distance"},
    {NUMBER(reference_loss_db, NAN, 0, 250), .when = "model=log_distance"},
    {NUMBER(shadowing_sigma_db, 8, 0, 20), .when = EMPIRICAL " & shadowing=true"},
    {FLAG(spatial_correlation, false), .when = "model!=free_space"},
    {NUMBER(shadowing_correlation_m, NAN, 1, 10000),
     .when = "model!=free_space & shadowing=true / " CLUSTERS " & spatial_correlation=true"},
    {NUMBER(site_correlation, 0, 0, 1), .when = "model!=free_space & shadowing=true / " CLUSTERS},
    // ITU-R P.1812 Table 1
    {NUMBER(time_percent, 50, 1, 50), .when = "model=p1812"},
    {NUMBER(delta_n, 45, 0, 150), .when = "model=p1812"},
    {NUMBER(n0, 325, 200, 500), .when = "model=p1812"},
    {CHOICE(polarisation, [VERTICAL] = "vertical", [HORIZONTAL] = "horizontal"), .when = "model=p1812"},
    {NUMBER(latitude_deg, NAN, -90, 90), .when = "model=p1812"},
    {0},
};
#undef OWNER

#define OWNER ClutterClassSettings
static const Key clutter_class_keys[] = {
    {WHOLE(value, NAN, 0, 65535), .required = true},
    {KEY(KEY_TEXT, name)},
    {NUMBER(height_m, 0, 0, 600), .when = OVER_TERRAIN},
    {NUMBER(loss_db, 0, -100, 100)},
    {CHOICE(zone, [ZONE_INLAND] = "inland", [ZONE_COASTAL] = "coastal", [ZONE_SEA] = "sea"),
     .when = OVER_TERRAIN},
    {0},
};
#undef OWNER

#define OWNER TerrainSettings
#define HEIGHT_UNIT(member)                                                                                  \
  CHOICE(member, [UNIT_METRE] = "m", [UNIT_FOOT] = "ft", [UNIT_US_FOOT] = "us_ft"), .fallback = NAN
static const Key terrain_keys[] = {
    {KEY(KEY_PATH, file), .names_tiles = true, .when = OVER_TERRAIN, .clashes = true},
    {HEIGHT_UNIT(height_unit), .when = OVER_TERRAIN " & file!=none", .clashes = true},
    {NUMBER(missing_m, NAN, -500, 9000), .when = OVER_TERRAIN " & file!=none", .clashes = true},
    {NUMBER(step_m, 50, 1, 10000), .when = OVER_TERRAIN},
    {NUMBER(clutter_m, 0, 0, 600), .when = OVER_TERRAIN " & clutter_file=none", .clashes = true},
    {KEY(KEY_PATH, clutter_file), .names_tiles = true, .when = OVER_TERRAIN " / classes=given",
     .clashes = true},
    {HEIGHT_UNIT(clutter_unit), .when = OVER_TERRAIN " & clutter_file!=none & classes=none", .clashes = true},
    {NUMBER(pixel_m, NAN, 0.5, 10000), .when = OVER_TERRAIN
                                       " + file!=none / " OVER_TERRAIN
                                       " + clutter_file!=none / clutter_file!=none & classes=given"},
    {LIST(classes, clutter_class_keys, ClutterClassSettings, MAX_CLUTTER_CLASSES),
     .when = "clutter_file!=none", .clashes = true},
    {0},
};
#undef OWNER

#define OWNER TuningSettings
static const Key tuning_keys[] = {
    {NUMBER(offset_db, NAN, -200, 200)},
    {NUMBER(slope_db, NAN, -100, 100)},
    {NUMBER(pattern_floor_db, NAN, 0, 100), .when = "fading.profile!=clusters", .clashes = true},
    {0},
};
#undef OWNER

#define OWNER ColumnSettings
static const Key measurement_column_keys[] = {
    {KEY(KEY_TEXT, cell)},
    {KEY(KEY_TEXT, rsrp_dbm)},
    {KEY(KEY_TEXT, rx_dbm)},
    {KEY(KEY_TEXT, x_m)},
    {KEY(KEY_TEXT, y_m)},
    {KEY(KEY_TEXT, latitude)},
    {KEY(KEY_TEXT, longitude)},
    {KEY(KEY_TEXT, position_lat_lon)},
    {KEY(KEY_TEXT, position_lon_lat)},
    {KEY(KEY_TEXT, height_m)},
    {0},
};
#undef OWNER

#define OWNER MeasurementSettings
static const Key measurement_keys[] = {
    {KEY(KEY_TEXT, encoding)},
    {KEY(KEY_TEXT, sheet)},
    {GROUP(columns, measurement_column_keys)},
    {GROUP(units, ue_column_keys + UNITLESS_UE_COLUMNS)},
    {0},
};
#undef OWNER

#define OWNER FadingSettings
static const Key fading_keys[] = {
    {CHOICE(profile, "tdl_c", "none", "flat", "tdl_a", "tdl_b", "tdl_d", "tdl_e", "epa", "eva", "etu",
            "ped_a", "ped_b", "veh_a", "veh_b", "clusters")},
    {NUMBER(delay_spread_ns, 300, 0, 10000), .when = "profile=tdl_a|tdl_b|tdl_c|tdl_d|tdl_e"},
    {FLAG(rician, true), .when = RAY_ON_LOS_PROFILE},
    {NUMBER(k_factor_db, 9, -30, 25), .when = RAY_ON_LOS_PROFILE " & rician=true"},
    {0},
};
#undef OWNER

#define OWNER MimoSettings
static const Key mimo_keys[] = {
    {CHOICE(precoding, [PRECODING_RECIPROCITY] = "reciprocity", [PRECODING_TYPE1] = "type1",
            [PRECODING_TYPE2] = "type2", [PRECODING_BEAMS] = "beams", [PRECODING_NONE] = "none")},
    {CHOICE(receiver, [RECEIVER_IRC] = "irc", [RECEIVER_MRC] = "mrc")},
    {CHOICE(estimation, [ESTIMATION_REALISTIC] = "realistic", [ESTIMATION_IDEAL] = "ideal")},
    {WHOLE(max_layers, 12, 1, MAX_LAYERS)},
    {WHOLE(max_layers_per_ue, 2, 1, MAX_UE_LAYERS)},
    {WHOLE(max_ues, 12, 1, MAX_LAYERS),
     .when = "scheduler.type!=round_robin & " IN_UPLINK " / precoding!=none"},
    {WHOLE(rbs_per_subband, 4, 1, MAX_RBS)},
    {WHOLE(links_per_ue, 0, 0, MAX_SECTORS)},
    {WHOLE(beam_oversampling, 2, 1, 2), CHOICES("1", "2"), .when = "precoding=beams"},
    // TR 36.829 and TR 36.897
    {WHOLE(covariance_samples, NAN, 1, 1e6), .when = "estimation=realistic & receiver=irc"},
    {NUMBER(estimation_gain_db, 10, -20, 100), .when = "estimation=realistic"},
    {NUMBER(sounding_gain_db, 9, -20, 100),
     .when = "estimation=realistic & " IN_UPLINK " / precoding=reciprocity"},
    {0},
};
#undef OWNER

#define OWNER SchedulerSettings
static const Key scheduler_keys[] = {
    {CHOICE(type, [EQUAL_SHARE] = "equal_share", [ROUND_ROBIN] = "round_robin",
            [PROPORTIONAL_FAIR] = "proportional_fair", [MAX_RATE] = "max_rate")},
    {WHOLE(rbs_per_group, 1, 1, MAX_RBS), .when = SCHEDULED " & fading.profile!=clusters", .clashes = true},
    {WHOLE(feedback_delay_slots, 4, 0, 1000), .when = SCHEDULED, .clashes = true},
    {WHOLE(feedback_period_slots, 1, 1, 10000), .when = SCHEDULED, .clashes = true},
    {NUMBER(averaging_slots, 100, 1, 1e5), .when = "type=proportional_fair"},
    // Beyond 5, the metric of a UE that has had nothing would overflow.
    {NUMBER(fairness_exponent, 1, 0, 5), .when = "type=proportional_fair", .clashes = true},
    {0},
};
#undef OWNER

#define OWNER LinkSettings
static const Key link_keys[] = {
    {CHOICE(model, [LINK_SHANNON] = "shannon", [LINK_MCS] = "mcs")},
    // The first two are TR 36.942 Annex A.1's. Its cap, 4.4 bit/s/Hz, is max_sinr_db = 22.05.
    {NUMBER(efficiency, 0.6, 0.001, 1), .when = "model=shannon"},
    {NUMBER(min_sinr_db, -10, -300, 300), .when = "model=shannon"},
    {NUMBER(max_sinr_db, 30, -300, 300), .when = "model=shannon"},
    {WHOLE(mcs_table, 1, 1, 2), CHOICES("1", "2"), .when = "model=mcs"},
    {CHOICE(thresholds, [THRESHOLDS_LENA] = "lena", [THRESHOLDS_AERIAL] = "aerial"),
     .when = "model=mcs & sinr_thresholds_db=none"},
    {KEY(KEY_NUMBERS, sinr_thresholds_db), .low = -50, .high = 100, .when = "model=mcs"},
    {NUMBER(bler_slope_db, 0.25, 0.01, 10), .when = "model=mcs"}, // the median of 5G-LENA's curves is 0.24
    {NUMBER(bler_target, 0.1, 0.0001, 0.9), .when = "model=mcs & outer_loop_step_db!=0"},
    {NUMBER(outer_loop_step_db, 0.5, 0, 5), .when = "model=mcs"},
    {WHOLE(harq_transmissions, 4, 1, 16), .when = "model=mcs"},
    {WHOLE(harq_delay_slots, 4, 1, 32), .when = "model=mcs & harq_transmissions!=1"},
    {NUMBER(overhead, 0.14, 0, 0.9), .when = "model=mcs"}, // TS 38.306 clause 4.1.2
    {0},
};
#undef OWNER

#define OWNER TrafficSettings
static const Key traffic_keys[] = {
    {CHOICE(model, [FULL_BUFFER] = "full_buffer", [PARTIAL_LOAD] = "partial", [FTP] = "ftp")},
    {NUMBER(load, 0.5, 0, 1), .when = "model=partial", .clashes = true},
    {WHOLE(file_size_bytes, 500000, 1, 1e9), .when = "model=ftp", .clashes = true},
    {NUMBER(files_per_s, 0.5, 0, 1000), .when = "model=ftp", .clashes = true},
    {WHOLE(queue_files, 16, 1, 10000), .when = "model=ftp", .clashes = true},
    {0},
};
#undef OWNER

#define OWNER ReuseSettings
static const Key reuse_keys[] = {
    {CHOICE(scheme, [REUSE_1] = "reuse_1", [REUSE_3] = "reuse_3", [REUSE_FRACTIONAL] = "fractional",
            [REUSE_SOFT] = "soft")},
    {NUMBER(edge_geometry_db, 3, -300, 300), .when = "scheme=fractional|soft"},
    {NUMBER(centre_share, 0.5, 0, 1), .when = "scheme=fractional"},
    {NUMBER(centre_power_db, -6, -30, 0), .when = "scheme=soft & direction=downlink"},
    {0},
};
#undef OWNER

#define OWNER UplinkSettings
static const Key uplink_keys[] = {
    // TS 38.213 clause 7.1.1
    {NUMBER(p0_dbm, -90, -202, 24), .when = SENDS_UP},
    {NUMBER(alpha, 0.8, 0, 1), .when = SENDS_UP},
    {NUMBER(acs_db, 45, 0, 300), .when = IN_UPLINK " & " BY_ACS}, // the sectors'
    {0},
};
#undef OWNER

#define OWNER InterfererSettings
static const Key interferer_keys[] = {
    {NUMBER(x_m, NAN, -FAR_M, FAR_M), .required = true},
    {NUMBER(y_m, NAN, -FAR_M, FAR_M), .required = true},
    {NUMBER(height_m, 25, 0, 1000)},
    {NUMBER(power_dbm, 46, -100, 90)},
    {KEY(KEY_ANTENNA, antenna), .text = "isotropic"},
    {NUMBER(azimuth_deg, 0, -360, 360), .when = TURNS},
    {WHOLE(elements, 10, 1, 128), .when = COLUMN},
    {NUMBER(electrical_tilt_deg, 12, -90, 90), .when = TILTS},
    {NUMBER(mechanical_tilt_deg, 0, -90, 90), .when = TURNS},
    {KEY(KEY_TEXT, pattern_name), .when = MEASURED},
    {NUMBER(pattern_tilt_deg, NAN, -90, 90), .when = MEASURED},
    {NUMBER(pattern_gain_dbi, NAN, -70, 70), .when = MEASURED},
    {CHOICE(channel, [SAME_CHANNEL] = "same", [ADJACENT_CHANNEL] = "adjacent")},
    {NUMBER(aclr_db, 45, 0, 300), .when = "channel=adjacent", .clashes = true},
    {NUMBER(duty_cycle, 1, 0, 1)},
    {NUMBER(band_start, 0, 0, 1)},
    {NUMBER(band_end, 1, 0, 1)},
    {0},
};
#undef OWNER

#define OWNER SecondNetworkSettings
static const Key second_network_keys[] = {
    {CHOICE(layout, [SECOND_NONE] = "none", [SECOND_CO_SITED] = "co_sited", [SECOND_SHIFTED] = "shifted")},
    {KEY(KEY_NUMBERS, shift_m), .count = 2, .low = -FAR_M, .high = FAR_M, .when = "layout=shifted",
     .clashes = true},
    {WHOLE(ues_per_sector, 10, 1, MAX_UES), .when = SECOND, .clashes = true},
    {NUMBER(power_dbm, NAN, -100, 90), .when = SECOND, .clashes = true},
    {NUMBER(max_power_dbm, NAN, -50, 60), .when = SECOND " & " SENDS_UP},
    {NUMBER(p0_dbm, NAN, -202, 24), .when = SECOND " & " SENDS_UP},
    {NUMBER(load, 1, 0, 1), .when = SECOND, .clashes = true},
    {NUMBER(aclr_db, 45, 0, 300), .when = SECOND " & acir_db=none", .clashes = true},
    {WHOLE(copied_overrides, NAN, 0, MAX_SECTORS), .when = SECOND},
    {NUMBER(acir_db, NAN, 0, 300), .when = SECOND, .clashes = true},
    {0},
};
#undef OWNER

#define OWNER MapSettings
static const Key map_keys[] = {
    {AREA(area_m, FAR_M)},
    {AREA(area_deg, 180), .when = "layout.origin_deg!=none + area_m=none / " FROM_FILE " & area_m=none",
     .clashes = true},
    {NUMBER(pixel_m, NAN, 0.01, 1e5)},
    {WHOLE(width_pixels, NAN, 1, 30000), .when = "pixel_m=none", .clashes = true},
    {WHOLE(height_pixels, NAN, 1, 30000), .when = "pixel_m=none", .clashes = true},
    {NUMBER(server_margin_db, 6, 0, 100)},
    {0},
};
#undef OWNER

#define OWNER OptimiseSettings
#define RANGE(member, limit) KEY(KEY_NUMBERS, member), .count = 2, .low = -(limit), .high = (limit)
static const Key optimise_keys[] = {
    {CHOICE(objective, [EDGE_SINR] = "edge_sinr", [MEAN_SINR] = "mean_sinr",
            [FAIR_THROUGHPUT] = "fair_throughput", [COVERAGE] = "coverage")},
    {RANGE(electrical_tilt_deg, 90)},
    {RANGE(mechanical_tilt_deg, 90)},
    {RANGE(azimuth_change_deg, 180)},
    {RANGE(power_change_db, 100)},
    {NUMBER(tilt_step_deg, 1, 0.01, 90)},
    {NUMBER(azimuth_step_deg, 5, 0.01, 180), .when = "azimuth_change_deg!=none"},
    {NUMBER(power_step_db, 1, 0.01, 100), .when = "power_change_db!=none"},
    {NUMBER(rsrp_threshold_dbm, -110, -200, 0)},
    {NUMBER(sinr_threshold_db, -3, -100, 100)},
    {FLAG(load_sharing, true), .when = "objective=fair_throughput"},
    {AREA(area_m, FAR_M)},
    {AREA(area_deg, 180), .when = FROM_FILE " & area_m=none", .clashes = true},
    {KEY(KEY_TEXT, frozen), .lists_sectors = true},
    {WHOLE(max_changes, NAN, 0, MAX_SECTORS)},
    {NUMBER(min_angle_deg, 0, 0, 180)},
    {NUMBER(max_coverage_loss, NAN, 0, 1)},
    {NUMBER(min_gain_share, 0.01, 0, 1)},
    {WHOLE(drops, NAN, 1, 1e6)},
    {WHOLE(sweeps, 50, 1, 1e5)},
    {WHOLE(links_per_ue, 64, 2, 4096)},
    {WHOLE(check_drops, NAN, 0, 1e6)},
    {0},
};
#undef OWNER

#define OWNER OutputSettings
static const Key output_keys[] = {
    {FLAG(links, false)},
    {FLAG(interference_matrix, true)},
    {FLAG(samples, false), .when = "slots!=0", .clashes = true},
    {FLAG(histograms, false), .when = "slots!=0", .clashes = true},
    {FLAG(channels, false), .when = "slots!=0 & " CLUSTERS, .clashes = true},
    {0},
};
#undef OWNER

#define OWNER Scenario
const Key root_keys[] = {
    {WHOLE(seed, 1, 0, 0x1p63)},
    {WHOLE(drops, 4, 1, 1e9)},
    {WHOLE(slots, 100, 0, 1e9)},
    {WHOLE(warmup_slots, 100, 0, 1e9), .when = SCHEDULED},
    {CHOICE(direction, [DOWNLINK] = "downlink", [UPLINK] = "uplink")},
    {GROUP(carrier, carrier_keys)},
    {GROUP(layout, layout_keys)},
    {GROUP(sector, sector_keys + PLACING_KEYS)},
    {GROUP(ue, ue_keys)},
    {GROUP(propagation, propagation_keys)},
    {GROUP(terrain, terrain_keys)},
    {GROUP(tuning, tuning_keys)},
    {GROUP(measurements, measurement_keys)},
    {GROUP(fading, fading_keys)},
    {GROUP(mimo, mimo_keys), .when = CLUSTERS, .clashes = true},
    {GROUP(scheduler, scheduler_keys)},
    {GROUP(link, link_keys)},
    {GROUP(traffic, traffic_keys)},
    {GROUP(reuse, reuse_keys)},
    {GROUP(uplink, uplink_keys)},
    {LIST(interferers, interferer_keys, InterfererSettings, 10000)},
    {GROUP(second_network, second_network_keys)},
    {GROUP(map, map_keys)},
    {GROUP(optimise, optimise_keys)},
    {GROUP(output, output_keys)},
    {0},
};
#undef OWNER

const Preset presets[] = {
    {"layout.type=indoor", "propagation.model", MODEL_INH},
    {"carrier.technology=lte", "carrier.subcarrier_khz", LTE_SUBCARRIER_KHZ},
    {"propagation.model=inh", "layout.site_radius_m", 1},
    // TR 38.901 Table 7.2-1
    {"propagation.model=umi", "layout.site_distance_m", 200},
    {"propagation.model=umi", "sector.height_m", 10},
    {"propagation.model=umi", "ue.min_distance_m", 10},
    // Table 7.2-3; clause 7.4.3.1 has only low-loss buildings in RMa
    {"propagation.model=rma", "layout.site_distance_m", 1732},
    {"propagation.model=rma", "sector.height_m", 35},
    {"propagation.model=rma", "ue.indoor_fraction", 0.5},
    {"propagation.model=rma", "ue.high_loss_fraction", 0},
    // Table 7.2-2
    {"propagation.model=inh", "layout.site_distance_m", 20},
    {"propagation.model=inh", "sector.height_m", 3},
    {"propagation.model=inh", "ue.height_m", 1},
    {"propagation.model=inh", "ue.min_distance_m", 0},
    {"propagation.model=inh", "ue.indoor_fraction", 1},
    {"layout.type=indoor", "layout.site_distance_m", 20},
    {"layout.type=indoor", "sector.height_m", 3},
    {"layout.type=indoor", "ue.height_m", 1},
    {"layout.type=indoor", "ue.min_distance_m", 0},
    // Table 7.5-6
    {"propagation.model=rma|inh", "fading.k_factor_db", 7},
    {"propagation.model=free_space|log_distance|okumura_hata|cost231_hata|p1812", "ue.indoor_fraction", 0},
    {OVER_TERRAIN, "layout.wrap_around", false},
    {OVER_TERRAIN, "propagation.shadowing_sigma_db", 5.5}, // as in broadcast planning
    // The efficiency is TR 36.942 Annex A.1's, but not the cap; the overhead is TS 38.306 clause 4.1.2's.
    {IN_UPLINK, "scheduler.type", ROUND_ROBIN},
    {IN_UPLINK, "link.efficiency", 0.4},
    {IN_UPLINK, "link.max_sinr_db", 22},
    {IN_UPLINK, "link.overhead", 0.08},
    {IN_UPLINK, "second_network.aclr_db", 30}, // a UE's: TS 38.101-1 clause 6.5.2.4
    {CLUSTERS, "scheduler.type", PROPORTIONAL_FAIR},
    {0},
};
