// Turns a network into the constants that the large-scale model reads.
#ifndef SECTORSIM_DROP_LARGE_SCALE_H
#define SECTORSIM_DROP_LARGE_SCALE_H

#include "drop/link_budget.h"
#include "network/network.h"

// With `grid`, the UEs are a map's pixels in the downlink. The result points into the network.
bool large_scale_build(LargeScale *large_scale, const Network *network, const Grid *grid, Error *error);
void large_scale_free(LargeScale *large_scale);

// A step of that: sets each aggressor's network, isolation and activity, and says which UEs are theirs.
bool couple_aggressors(LargeScale *large_scale, const Network *network, Error *error);

// Whether any aggressor sends on only some RBs, or in only some slots.
bool aggressors_vary(const LargeScale *large_scale, uint32_t rbs);

#endif
