// The keys that say what there is: the carrier, sectors, UEs and aggressors, and the columns of their lists.
#include "config/key_tables.h"

const char *const built_in_antennas[] = {"3gpp", "isotropic", "tr36814", NULL};

#define OWNER CarrierSettings
const Key carrier_keys[] = {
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
    {POLARISATIONS, .when = CLUSTERS, .clashes = true},
    {WHOLE(port_rows, 1, 1, MAX_SECTOR_PORTS), .when = CLUSTERS, .clashes = true},
    {WHOLE(port_columns, NAN, 1, MAX_SECTOR_PORTS), .when = CLUSTERS, .clashes = true},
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
const Key sector_keys[] = {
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
    {GROUP(panel, sector_panel_keys), .when = SNAPSHOTS " / " CLUSTERS, .clashes = true},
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
// Of a sector list, for both networks.
// clang-format off
#define LIST_FILE_KEYS(condition) \
  {KEY(KEY_PATH, file), .when = (condition), .clashes = true}, \
  {KEY(KEY_PATH, antenna_folder), .when = (condition), .clashes = true}, \
  {GROUP(columns, column_keys), .when = (condition), .clashes = true}, \
  {GROUP(units, column_keys + TEXT_COLUMNS), .when = (condition), .clashes = true}, \
  {AREA(area_m, FAR_M), .when = (condition), .clashes = true}, \
  {AREA(area_deg, 180), .when = condition " & area_m=none", .clashes = true}
#define LIST_ROW_KEYS(condition) \
  {NUMBER(carrier_mhz, NAN, 100, 1e5), .when = (condition), .clashes = true}, \
  {WHOLE(earfcn, NAN, 0, 262143), .when = condition " & carrier_mhz=none", .clashes = true}, \
  {WHOLE(nrarfcn, NAN, MIN_NRARFCN, MAX_NRARFCN), .when = condition " & carrier_mhz=none & earfcn=none", \
   .clashes = true}, \
  {KEY(KEY_TEXT, status), .when = (condition), .clashes = true}, \
  {KEY(KEY_TEXT, encoding), .when = (condition), .clashes = true}, \
  {KEY(KEY_TEXT, sheet), .when = (condition), .clashes = true}
// clang-format on
#define GROUP_SITES                                                                                          \
  CHOICE(group_sites, [SITES_BY_POSITION] = "position", [SITES_BY_ID] = "id",                                \
         [SITES_BY_DISTANCE] = "distance"),                                                                  \
      .fallback = NAN
const Key layout_keys[] = {
    {CHOICE(type, [LAYOUT_HEX] = "hex", [LAYOUT_INDOOR] = "indoor", [LAYOUT_LIST] = "list",
            [LAYOUT_FILE] = "file")},
    {WHOLE(rings, 2, 0, 100), .when = "type=hex", .clashes = true},
    {NUMBER(site_distance_m, 500, 1, 50000), .when = "type=hex|indoor", .clashes = true},
    {WHOLE(sectors_per_site, 3, 1, 6), CHOICES("1", "3", "6"), .when = "type=hex|indoor", .clashes = true},
    {FLAG(wrap_around, true), .when = "type=hex", .clashes = true},
    {LIST(sectors, sector_keys + OVERRIDE_KEYS, SectorSettings, MAX_SECTORS), .low = 1, .inherits = "sector",
     .when = "type=list", .clashes = true},
    LIST_FILE_KEYS(FROM_FILE),
    {KEY(KEY_NUMBERS, origin_deg), .count = 2, .low = -180, .high = 180},
    LIST_ROW_KEYS(FROM_FILE),
    {GROUP_SITES, .when = "type=list|file", .clashes = true},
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
const Key ue_keys[] = {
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
    {NUMBER(acs_db, 33, 0, 300), .when = WITH_DOWNLINK " & " BY_ACS},
    {AREA(area_m, FAR_M), .when = "layout.type!=hex|indoor & " IN_OWN_AREA, .clashes = true},
    {AREA(area_deg, 180), .when = FROM_FILE " & area_m=none & " IN_OWN_AREA, .clashes = true},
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

#define OWNER ColumnSettings
static const Key measurement_column_keys[] = {
    {KEY(KEY_TEXT, cell)}, {KEY(KEY_TEXT, rsrp_dbm)}, {KEY(KEY_TEXT, rx_dbm)}, POSITION_COLUMNS, {0},
};
#undef OWNER

#define OWNER InterfererSettings
const Key interferer_keys[] = {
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

#define OWNER SecondUeSettings
static const Key second_ue_keys[] = {
    {AREA(area_m, FAR_M)},
    {AREA(area_deg, 180), .when = "area_m=none", .clashes = true},
    {0},
};
#undef OWNER

_Static_assert(offsetof(SecondNetworkSettings, list) == 0,
               "the list's keys have the offsets of the layout's");
#define OWNER SecondNetworkSettings
const Key second_network_keys[] = {
    {CHOICE(layout, [SECOND_NONE] = "none", [SECOND_CO_SITED] = "co_sited", [SECOND_SHIFTED] = "shifted",
            [SECOND_FILE] = "file")},
    {KEY(KEY_NUMBERS, shift_m), .count = 2, .low = -FAR_M, .high = FAR_M, .when = "layout=shifted|file",
     .clashes = true},
    {WHOLE(ues_per_sector, 10, 1, MAX_UES), .when = SECOND, .clashes = true},
    {NUMBER(power_dbm, NAN, -100, 90), .when = SECOND, .clashes = true},
    {NUMBER(max_power_dbm, NAN, -50, 60), .when = SECOND " & " SENDS_UP},
    {NUMBER(p0_dbm, NAN, -202, 24), .when = SECOND " & " SENDS_UP},
    {NUMBER(load, 1, 0, 1), .when = SECOND, .clashes = true},
    {NUMBER(aclr_db, 45, 0, 300), .when = SECOND " & acir_db=none", .clashes = true},
    {WHOLE(copied_overrides, NAN, 0, MAX_SECTORS), .when = SECOND_COPY},
    {NUMBER(acir_db, NAN, 0, 300), .when = SECOND, .clashes = true},
    {CHOICE(leakage, [LEAKS_TO_SAME_RB] = "same_rb", [LEAKS_IN_STEPS] = "stepped"), .fallback = NAN,
     .when = SECOND " & " WITH_UPLINK},
    {NUMBER(far_leakage_db, 13, 0, 300), .when = SECOND " & " WITH_UPLINK " & leakage=stepped"}, // TR 36.942
    {KEY(KEY_TEXT, tdd_pattern), .when = SECOND " & " IN_TDD, .clashes = true},
    {WHOLE(tdd_offset_slots, 0, 0, 1e9), .when = SECOND " & " IN_TDD, .clashes = true},
    // TS 38.101-1 clause 6.5.2.4
    {NUMBER(ue_aclr_db, 30, 0, 300), .when = SECOND " & " IN_TDD " & acir_db=none", .clashes = true},
    {GROUP(ue, second_ue_keys), .when = SECOND_LIST, .clashes = true},
#undef OWNER
#define OWNER LayoutSettings
    LIST_FILE_KEYS(SECOND_LIST),
    LIST_ROW_KEYS(SECOND_LIST),
    {GROUP_SITES, .when = SECOND_LIST, .clashes = true},
    {NUMBER(site_radius_m, 10, 0.001, 1000), .when = SECOND_LIST " & group_sites=distance", .clashes = true},
    {0},
};
#undef OWNER

#define OWNER MeasurementSettings
const Key measurement_keys[] = {
    {KEY(KEY_TEXT, encoding)},
    {KEY(KEY_TEXT, sheet)},
    {GROUP(columns, measurement_column_keys)},
    {GROUP(units, ue_column_keys + UNITLESS_UE_COLUMNS)},
    {0},
};
#undef OWNER
