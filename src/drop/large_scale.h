// Turns a network into the constants that the large-scale model reads.
#pragma once

#include "drop/link_budget.h"
#include "network/network.h"

#define DEFAULT_LATITUDE_DEG 45.0 // for P.1812, in a network that has none

// With `grid`, the UEs are a map's pixels in the downlink. The result points into the network.
bool large_scale_build(LargeScale *model, const Network *network, const Grid *grid, Error *error);
void large_scale_free(LargeScale *model);

// `floor_db` is tuning.pattern_floor_db.
Antenna build_antenna(const SectorSettings *given, const Pattern *patterns, double floor_db);

Tuning build_tuning(const TuningSettings *settings);

// With the scenario's keys, but of any model.
Propagation build_propagation(const Scenario *scenario, PathModel model);

// TR 36.942 clause 5.1.1.3: what leaks out of the transmitter adds to what the receiver lets in.
static inline float acir_db(double aclr_db, double acs_db) {
  return -to_db(from_db((float)-aclr_db) + from_db((float)-acs_db));
}

// A step of large_scale_build: sets each aggressor's network, isolation and activity, and says which UEs are
// theirs.
bool couple_aggressors(LargeScale *model, const Network *network, Error *error);

// Another step: the grid, the constants of P.1812 and each sector's mast.
bool build_terrain(LargeScale *model, const Network *network, Error *error);
// How many the first sectors have; 0 without P.1812.
uint32_t masts_of(const LargeScale *model, uint32_t sectors);

// Whether any aggressor sends on only some RBs, or in only some slots.
bool aggressors_vary(const LargeScale *model, uint32_t rbs);

// With ue.density_file, once the rest of the placement is known.
bool build_density(Placement *placement, const Network *network, Error *error);
bool placement_has_room(const Placement *placement);
