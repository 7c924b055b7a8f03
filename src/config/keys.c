// The top level of the table of keys, the keys of single commands, and the defaults that follow the scenario.
#include "config/key_tables.h"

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
    {WHOLE(drops, 4, 1, 1e9), .when = NO_SNAPSHOTS},
    {WHOLE(slots, 100, 0, 1e9), .when = NO_SNAPSHOTS},
    {WHOLE(warmup_slots, 100, 0, 1e9), .when = NO_SNAPSHOTS " & " SCHEDULED},
    {CHOICE(direction, [DOWNLINK] = "downlink", [UPLINK] = "uplink", [TDD] = "tdd")},
    {GROUP(tdd, tdd_keys), .when = IN_TDD, .clashes = true},
    {GROUP(carrier, carrier_keys)},
    {GROUP(layout, layout_keys)},
    {GROUP(sector, sector_keys + PLACING_KEYS)},
    {GROUP(ue, ue_keys)},
    {GROUP(propagation, propagation_keys)},
    {GROUP(terrain, terrain_keys)},
    {GROUP(tuning, tuning_keys)},
    {GROUP(measurements, measurement_keys)},
    {GROUP(fading, fading_keys), .when = NO_SNAPSHOTS},
    {GROUP(mimo, mimo_keys), .when = CLUSTERS, .clashes = true},
    {GROUP(scheduler, scheduler_keys), .when = NO_SNAPSHOTS},
    {GROUP(link, link_keys), .when = NO_SNAPSHOTS},
    {GROUP(traffic, traffic_keys), .when = NO_SNAPSHOTS},
    {GROUP(reuse, reuse_keys), .when = NO_SNAPSHOTS},
    {GROUP(uplink, uplink_keys)},
    {LIST(interferers, interferer_keys, InterfererSettings, 10000)},
    {GROUP(second_network, second_network_keys)},
    {LIST(receivers, receiver_keys, ReceiverSettings, MAX_VICTIM_RECEIVERS)},
    {GROUP(snapshots, snapshot_keys)},
    {GROUP(map, map_keys)},
    {GROUP(optimise, optimise_keys)},
    {GROUP(output, output_keys), .when = NO_SNAPSHOTS},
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
    {WITH_UPLINK, "scheduler.type", ROUND_ROBIN},
    {IN_UPLINK, "link.efficiency", 0.4},
    {IN_UPLINK, "link.max_sinr_db", 22},
    {IN_UPLINK, "link.overhead", 0.08},
    {IN_UPLINK, "second_network.aclr_db", 30}, // a UE's: TS 38.101-1 clause 6.5.2.4
    {CLUSTERS, "scheduler.type", PROPORTIONAL_FAIR},
    {"propagation.model=uma|inh|p1812", "tdd.mast_paths", PATH_BY_MODEL}, // as TR 38.828 has it
    {0},
};
