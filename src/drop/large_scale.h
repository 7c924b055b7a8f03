// Turns a network into the constants that the large-scale model reads.
#pragma once

#include "drop/link_budget.h"
#include "network/network.h"

// With `grid`, the UEs are a map's pixels in the downlink. The result points into the network.
bool large_scale_build(LargeScale *model, const Network *network, const Grid *grid, Error *error);
void large_scale_free(LargeScale *model);

// A step of that: sets each aggressor's network, isolation and activity, and says which UEs are theirs.
bool couple_aggressors(LargeScale *model, const Network *network, Error *error);

// Whether any aggressor sends on only some RBs, or in only some slots.
bool aggressors_vary(const LargeScale *model, uint32_t rbs);
