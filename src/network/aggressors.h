// A second operator's network and external interferers. They join the layout as further sectors, and the
// drop as further UEs, after the network's own: those then keep their indices, and so their random draws.
// An interferer is both a sector, for the downlink, and that sector's one UE, for the uplink.
#ifndef SECTORSIM_NETWORK_AGGRESSORS_H
#define SECTORSIM_NETWORK_AGGRESSORS_H

#include "network/layout.h"

size_t aggressor_sectors(const Scenario *scenario, size_t own_sectors);
bool add_aggressors(Layout *layout, const Scenario *scenario, Error *error);

// From the first network to the second.
Point second_shift(const Scenario *scenario);

#endif
