// The keys of TDD, of victim receivers and of snapshots.
#include "config/key_tables.h"

#define OWNER TddSettings
#define CROSS_LINKS SECOND " & " NO_SNAPSHOTS
const Key tdd_keys[] = {
    {KEY(KEY_TEXT, pattern), .text = "DDDSU"},
    {KEY(KEY_NUMBERS, special_symbols), .count = 3, .low = 0, .high = SLOT_SYMBOLS},
    {CHOICE(mast_paths, [PATH_IN_FREE_SPACE] = "free_space", [PATH_BY_MODEL] = "model"), .when = CROSS_LINKS},
    {NUMBER(site_coupling_loss_db, 30, 0, 250), .when = CROSS_LINKS}, // as TS 38.104 assumes for co-location
    {0},
};
#undef OWNER

#define OWNER ReceiverSettings
#define FROM_A_FILE "antenna!=isotropic|s465|f699"
const Key receiver_keys[] = {
    {KEY(KEY_TEXT, name), .names_sector = true},
    {NUMBER(x_m, NAN, -FAR_M, FAR_M)},
    {NUMBER(y_m, NAN, -FAR_M, FAR_M)},
    {NUMBER(latitude_deg, NAN, -90, 90), .when = "x_m=none & y_m=none", .clashes = true},
    {NUMBER(longitude_deg, NAN, -180, 180), .when = "x_m=none & y_m=none", .clashes = true},
    {NUMBER(height_m, 10, 0, 20000)},
    {KEY(KEY_ANTENNA, antenna), .text = "isotropic", .of_receiver = true},
    {NUMBER(azimuth_deg, 0, -360, 360)},
    {NUMBER(elevation_deg, 0, -90, 90)},
    {NUMBER(diameter_m, 2.4, 0.05, 100), .when = "antenna=s465|f699"},
    {NUMBER(gain_dbi, NAN, -70, 90), .when = "antenna!=isotropic"},
    {KEY(KEY_TEXT, pattern_name), .when = FROM_A_FILE},
    {NUMBER(pattern_tilt_deg, NAN, -90, 90), .when = FROM_A_FILE},
    {NUMBER(frequency_ghz, NAN, 0.03, 100)},
    {NUMBER(bandwidth_mhz, NAN, 0.001, 10000)},
    {NUMBER(acir_db, 45, 0, 300)}, // a base station's ACLR: TS 38.104 clause 6.6.3
    {NUMBER(noise_temperature_k, 290, 1, 1e6)},
    {NUMBER(loss_db, 0, 0, 200)},
    {CHOICE(path, [PATH_IN_FREE_SPACE] = "free_space", [PATH_BY_MODEL] = "model")},
    {CHOICE(clutter, [NO_CLUTTER] = "none", [CLUTTER_P2108] = "p2108", [CLUTTER_P2108_0] = "p2108_0")},
    {NUMBER(clutter_percent, NAN, 0.01, 99.99), .when = "clutter!=none", .clashes = true},
    {NUMBER(protection_inr_db, -10, -100, 100)},
    {0},
};
#undef OWNER

#define OWNER SnapshotSettings
#define STEERS SNAPSHOTS " & " WITH_DOWNLINK
const Key snapshot_keys[] = {
    {WHOLE(count, NAN, 1, 1e9)},
    {WHOLE(beams, 1, 1, MAX_SNAPSHOT_BEAMS), .when = SNAPSHOTS, .clashes = true},
    {NUMBER(load, 1, 0, 1), .when = SNAPSHOTS, .clashes = true},
    {WHOLE(subarray_rows, 1, 1, 128), .when = STEERS},
    {RANGE(azimuth_range_deg, 180), .when = STEERS},
    {RANGE(tilt_range_deg, 90), .when = STEERS},
    {0},
};
#undef OWNER
