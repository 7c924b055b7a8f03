// One PropagationModel a row, for src/config/propagation_models.h. The first is the default.
// TR 38.901: ranges and sigmas from Table 7.4.1-1; the indoor sigma and the shadowing's correlation distances from
// Table 7.5-6; that of line of sight from Table 7.6.3.1-2; buildings from clause 7.4.3.1.
// Where the standard has one height and no range, as for UMi's mast and in InH, the range is half to twice that;
// UMa's mast has the range of TR 36.814's UMa.
// The other models take the urban macro's buildings, and its 50 m for every correlation.
PROPAGATION_MODEL(MODEL_UMA, "uma", .frequency_ghz = {0.5, 100}, .range = {10, 5000, 5000, false},
                  .bs_height = {10, 150}, .ue_height = {1.5f, 22.5f},
                  .sigma_db = {4, 6, 7}, .correlation_m = {37, 50, 7}, .los_correlation_m = 50,
                  .max_indoor_distance_m = 25, .has_floors = true)
PROPAGATION_MODEL(MODEL_UMI, "umi", .frequency_ghz = {0.5, 100}, .range = {10, 5000, 5000, false},
                  .bs_height = {5, 20}, .ue_height = {1.5f, 22.5f},
                  .sigma_db = {4, 7.82f, 7}, .correlation_m = {10, 13, 7}, .los_correlation_m = 50,
                  .max_indoor_distance_m = 25, .has_floors = true)
PROPAGATION_MODEL(MODEL_RMA, "rma", .frequency_ghz = {0.5, 30}, .range = {10, 10000, 5000, false},
                  .bs_height = {10, 150}, .ue_height = {1, 10},
                  .sigma_db = {4, 8, 8}, .far_los_sigma_db = 6, .correlation_m = {37, 120, 120}, .los_correlation_m = 60,
                  .max_indoor_distance_m = 10)
PROPAGATION_MODEL(MODEL_INH, "inh", .frequency_ghz = {0.5, 100}, .range = {0, 150, 150, .is_3d = true},
                  .bs_height = {1.5f, 6}, .ue_height = {0.5f, 2},
                  .sigma_db = {3, 8.03f, 8.03f}, .correlation_m = {10, 6, 6}, .los_correlation_m = 10)
PROPAGATION_MODEL(MODEL_FREE_SPACE, "free_space", .los = LOS_ALWAYS, .frequency_ghz = {0, 100},
                  .range = {0, INFINITY, INFINITY, false}, .correlation_m = {50, 50, 50}, .los_correlation_m = 50,
                  .max_indoor_distance_m = 25, .has_floors = true)
PROPAGATION_MODEL(MODEL_LOG_DISTANCE, "log_distance", .los = LOS_NEVER, .frequency_ghz = {0, 100},
                  .range = {0, INFINITY, INFINITY, false}, .sigma_from_key = true, .correlation_m = {50, 50, 50},
                  .los_correlation_m = 50, .max_indoor_distance_m = 25, .has_floors = true)
// Hata (1980), and the COST 231 final report, clause 4.4.1.
PROPAGATION_MODEL(MODEL_OKUMURA_HATA, "okumura_hata", .los = LOS_NEVER, .frequency_ghz = {0.15, 1.5},
                  .bs_height = {30, 200}, .ue_height = {1, 10},
                  .range = {1000, 20000, 20000, false}, .sigma_from_key = true, .correlation_m = {50, 50, 50},
                  .los_correlation_m = 50, .max_indoor_distance_m = 25, .has_floors = true)
PROPAGATION_MODEL(MODEL_COST231_HATA, "cost231_hata", .los = LOS_NEVER, .frequency_ghz = {1.5, 2},
                  .bs_height = {30, 200}, .ue_height = {1, 10},
                  .range = {1000, 20000, 20000, false}, .sigma_from_key = true, .correlation_m = {50, 50, 50},
                  .los_correlation_m = 50, .max_indoor_distance_m = 25, .has_floors = true)
// ITU-R P.1812 Table 1. The profile decides on line of sight.
PROPAGATION_MODEL(MODEL_P1812, "p1812", .los = LOS_NEVER, .frequency_ghz = {0.03, 6},
                  .bs_height = {1, 3000}, .ue_height = {1, 3000},
                  .range = {250, 3e6f, 3e6f, false}, .sigma_from_key = true, .correlation_m = {50, 50, 50},
                  .los_correlation_m = 50, .max_indoor_distance_m = 25, .has_floors = true)
#undef PROPAGATION_MODEL
