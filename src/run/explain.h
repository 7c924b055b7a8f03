// One UE's link budgets, term by term. They come from the drop step's own walk, and so have its bits.
#pragma once

#include "drop/link_walk.h"
#include "drop/rays.h"
#include "engine/job.h"

enum { MAX_INTERFERERS = 8 };

typedef struct {
  uint32_t sector;
  Path path;
  LinkBudget budget;
  double interference_share; // in the downlink
  double uplink_inr_db;      // what the UE, on one RB alone, adds to that sector's noise
} TracedLink;

typedef struct {
  float rb_power_dbm, power_dbm, noise_dbm, snr_db;
  uint32_t max_rbs;
} UplinkBudget;

// Of the serving link, with clusters.
typedef struct {
  Clusters clusters;
  RayConstants constants;
  float panel_azimuth_deg;
  // The strongest of a grid of beams from the sector's ports, and its direction in the panel's own frame:
  RayGain beam;
  float beam_azimuth_deg, beam_elevation_deg;
} RayExplanation;

typedef struct {
  const RunPlan *plan;
  uint32_t drop, index;
  Ue ue;
  Attachment attachment;
  double interference_dbm;
  UplinkBudget uplink;
  RayExplanation rays;
  size_t shown;
  TracedLink links[1 + MAX_INTERFERERS]; // the serving link, then the strongest first
} Explanation;

bool explain_ue(Explanation *it, const RunPlan *plan, int drop, int ue, Error *error);
