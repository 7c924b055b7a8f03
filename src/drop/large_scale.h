// Turns settings into the constants that the large-scale model reads.
#ifndef SECTORSIM_DROP_LARGE_SCALE_H
#define SECTORSIM_DROP_LARGE_SCALE_H

#include "network/layout.h"

// The world points into the layout.
bool large_scale_build(LargeScale *large_scale, const Scenario *scenario, const Layout *layout, uint32_t rbs,
                       Error *error);
void large_scale_free(LargeScale *large_scale);

#endif
