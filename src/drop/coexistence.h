// The constants of the paths beyond a network's own links: cross-links, and those to victim receivers.
#pragma once

#include "drop/victim.h"
#include "network/network.h"

// ITU-R M.2101.
typedef struct {
  uint32_t beams;
  float load;
  float columns, column_spacing_wavelengths, subarray_rows;
  float azimuth_range_deg[2], tilt_range_deg[2];
} SnapshotRules;

typedef struct {
  PathRule path_rules[2]; // by PATH_IN_FREE_SPACE and PATH_BY_MODEL
  // Between the two networks:
  PathRule between_ues;
  Choice mast_paths;
  float mast_isolation_db, ue_isolation_db, site_coupling_loss_db;
  float far_leakage; // over that near a UE's RBs
  // To the receivers:
  uint32_t victim_count;
  const VictimReceiver *victims;
  const Pattern *victim_patterns;
  SnapshotRules snapshots;
} Coexistence;

// The result points into the network. Free it whatever the outcome.
bool coexistence_build(Coexistence *it, const Network *network, const Callbacks *callbacks, Error *error);
void coexistence_free(Coexistence *it);
