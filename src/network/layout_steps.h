// The steps of layout_build that have files of their own.
#pragma once

#include "network/layout.h"

// Moves the listed sectors of a site to one spot, as layout.group_sites says, or warns that it may be needed.
bool group_sites(Layout *layout, const Scenario *scenario, Error *error);

// Changes to single sectors, so that a what-if needs no second list.
bool apply_overrides(Layout *layout, const Scenario *scenario, size_t first, size_t end, Error *error);

// A second operator's network and external interferers. They join the layout as further sectors, and the
// drop as further UEs, after the network's own: those then keep their indices, and so their random draws.
// An interferer is both a sector, for the downlink, and that sector's one UE, for the uplink.
size_t aggressor_sectors(const Scenario *scenario, size_t own_sectors);
bool add_aggressors(Layout *layout, const Scenario *scenario, Error *error);

// From the first network to the second.
Point second_shift(const Scenario *scenario);

// The antenna files that a network names, each read once.
// Fills in the layout's patterns, and each sector's pattern, electrical tilt and, from an EIRP, power.
bool load_antennas(Layout *layout, Scenario *scenario, Error *error);

// With clusters, leaves each sector's `elements` the rows behind one port.
bool fit_panels(Layout *layout, const Scenario *scenario, Error *error);
