// The constants of the cluster channel of TR 38.901 clause 7.5, at the job's frequency.
#pragma once

#include "drop/panel.h"

enum { MAX_CLUSTERS = 20, CLUSTER_RAYS = 20, MAX_RAYS = MAX_CLUSTERS * CLUSTER_RAYS + 1 };
// Two clusters are split in three. No table has more than 15 clusters beside a direct ray.
enum { MAX_CLUSTER_TAPS = MAX_CLUSTERS + 4 };

// The large-scale parameters, in the order of step 4. The last four are the spreads of the angles below.
enum { LSP_SF, LSP_K, LSP_DS, LSP_ASD, LSP_ASA, LSP_ZSD, LSP_ZSA, LSPS };
enum { AOD, AOA, ZOD, ZOA, ANGLES };
enum { STATE_LOS, STATE_NLOS, STATE_INDOOR, LINK_STATES };

// One column of Table 7.5-6.
typedef struct {
  float mean[LSPS], sigma[LSPS], distance_m[LSPS]; // K in dB; spreads as log10 of seconds or degrees
  float mixing[LSPS][LSPS];                        // the lower Cholesky factor of the cross-correlations
  float xpr_db, xpr_sigma_db;
  uint32_t clusters;
  float delay_scaling, cluster_shadowing_db;
  float cluster_delay_ns, cluster_spread_deg[ANGLES];
  float azimuth_scaling, zenith_scaling;
} LinkStatistics;

typedef struct {
  LinkStatistics states[LINK_STATES];
  float ray_offsets[CLUSTER_RAYS]; // sub-cluster by sub-cluster
} ClusterTables;

enum { MAX_BEAM_OVERSAMPLING = 2, MAX_GRID_BEAMS = MAX_BEAM_OVERSAMPLING * MAX_BEAM_OVERSAMPLING * 64 };

// Beam l x rows + m steps the phase by l / columns of a turn from column to column, and m / rows from row to
// row.
typedef struct {
  uint32_t rows, columns;
} BeamGrid;

typedef struct {
  const ClusterTables *tables;
  Panel sector, ue;
  BeamGrid attachment_beams; // none, if UEs attach by port 0
  float ue_azimuth_deg;      // negative for a random one
  float ue_tilt_deg;
  float log10_frequency;  // of at least 6 GHz, for Table 7.5-7
  float zod_offset_per_m; // of the UE's height, in that table's exponent
  double waves_per_m, half_subcarrier_ghz;
  float waves_per_slot, car_waves_per_slot; // that a UE moves
} ClusterModel;
