// Turns settings into the constants that the large-scale model reads.
#ifndef SECTORSIM_NETWORK_WORLD_H
#define SECTORSIM_NETWORK_WORLD_H

#include "network/layout.h"

// The world points into the layout.
bool world_build(World *world, const Scenario *scenario, const Layout *layout, uint32_t rbs, Error *error);
void world_free(World *world);

#endif
