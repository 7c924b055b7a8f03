// The keys that choose the models, from propagation to traffic.
#include "config/key_tables.h"

const PropagationModel propagation_models[] = {
#define PROPAGATION_MODEL(id, name, ...) [id] = {__VA_ARGS__},
#include "data/propagation_models.inc"
};

static const char *const propagation_names[] = {
#define PROPAGATION_MODEL(id, name, ...) [id] = (name),
#include "data/propagation_models.inc"
    NULL};

#define OWNER PropagationSettings
const Key propagation_keys[] = {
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
    {NUMBER(min_coupling_loss_db, NAN, 0, 200)},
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
const Key terrain_keys[] = {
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
const Key tuning_keys[] = {
    {NUMBER(offset_db, NAN, -200, 200)},
    {NUMBER(slope_db, NAN, -100, 100)},
    {NUMBER(pattern_floor_db, NAN, 0, 100), .when = "fading.profile!=clusters", .clashes = true},
    {0},
};
#undef OWNER

#define OWNER FadingSettings
const Key fading_keys[] = {
    {CHOICE(profile, "tdl_c", "none", "flat", "tdl_a", "tdl_b", "tdl_d", "tdl_e", "epa", "eva", "etu",
            "ped_a", "ped_b", "veh_a", "veh_b", "clusters")},
    {NUMBER(delay_spread_ns, 300, 0, 10000), .when = "profile=tdl_a|tdl_b|tdl_c|tdl_d|tdl_e"},
    {FLAG(rician, true), .when = RAY_ON_LOS_PROFILE},
    {NUMBER(k_factor_db, 9, -30, 25), .when = RAY_ON_LOS_PROFILE " & rician=true"},
    {0},
};
#undef OWNER

#define OWNER MimoSettings
const Key mimo_keys[] = {
    {CHOICE(precoding, [PRECODING_RECIPROCITY] = "reciprocity", [PRECODING_TYPE1] = "type1",
            [PRECODING_TYPE2] = "type2", [PRECODING_BEAMS] = "beams", [PRECODING_NONE] = "none")},
    {CHOICE(receiver, [RECEIVER_IRC] = "irc", [RECEIVER_MRC] = "mrc")},
    {CHOICE(estimation, [ESTIMATION_REALISTIC] = "realistic", [ESTIMATION_IDEAL] = "ideal")},
    {WHOLE(max_layers, 12, 1, MAX_LAYERS)},
    {WHOLE(max_layers_per_ue, 2, 1, MAX_UE_LAYERS)},
    {WHOLE(max_ues, 12, 1, MAX_LAYERS),
     .when = IN_TDD " / scheduler.type!=round_robin & " IN_UPLINK " / precoding!=none"},
    {WHOLE(rbs_per_subband, 4, 1, MAX_RBS)},
    {WHOLE(links_per_ue, 0, 0, MAX_SECTORS)},
    {WHOLE(beam_oversampling, 2, 1, 2), CHOICES("1", "2"), .when = "precoding=beams"},
    // TR 36.829 and TR 36.897
    {WHOLE(covariance_samples, NAN, 1, 1e6), .when = "estimation=realistic & receiver=irc"},
    {NUMBER(estimation_gain_db, 10, -20, 100), .when = "estimation=realistic"},
    {NUMBER(sounding_gain_db, 9, -20, 100),
     .when = "estimation=realistic & " WITH_UPLINK " / precoding=reciprocity"},
    {0},
};
#undef OWNER

#define OWNER SchedulerSettings
const Key scheduler_keys[] = {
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
const Key link_keys[] = {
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
const Key traffic_keys[] = {
    {CHOICE(model, [FULL_BUFFER] = "full_buffer", [PARTIAL_LOAD] = "partial", [FTP] = "ftp")},
    {NUMBER(load, 0.5, 0, 1), .when = "model=partial", .clashes = true},
    {WHOLE(file_size_bytes, 500000, 1, 1e9), .when = "model=ftp", .clashes = true},
    {NUMBER(files_per_s, 0.5, 0, 1000), .when = "model=ftp", .clashes = true},
    {WHOLE(queue_files, 16, 1, 10000), .when = "model=ftp", .clashes = true},
    {0},
};
#undef OWNER

#define OWNER ReuseSettings
const Key reuse_keys[] = {
    {CHOICE(scheme, [REUSE_1] = "reuse_1", [REUSE_3] = "reuse_3", [REUSE_FRACTIONAL] = "fractional",
            [REUSE_SOFT] = "soft")},
    {NUMBER(edge_geometry_db, 3, -300, 300), .when = "scheme=fractional|soft"},
    {NUMBER(centre_share, 0.5, 0, 1), .when = "scheme=fractional"},
    {NUMBER(centre_power_db, -6, -30, 0), .when = "scheme=soft & " WITH_DOWNLINK},
    {0},
};
#undef OWNER

#define OWNER UplinkSettings
const Key uplink_keys[] = {
    // TS 38.213 clause 7.1.1
    {NUMBER(p0_dbm, -90, -202, 24), .when = SENDS_UP},
    {NUMBER(alpha, 0.8, 0, 1), .when = SENDS_UP},
    {NUMBER(acs_db, 45, 0, 300), .when = WITH_UPLINK " & " BY_ACS}, // the sectors'
    {GROUP(scheduler, scheduler_keys), .when = IN_TDD " & " NO_SNAPSHOTS, .clashes = true},
    {GROUP(link, link_keys), .when = IN_TDD " & " NO_SNAPSHOTS, .clashes = true},
    {GROUP(traffic, traffic_keys), .when = IN_TDD " & " NO_SNAPSHOTS, .clashes = true},
    {0},
};
#undef OWNER
