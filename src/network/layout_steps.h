// The steps of layout_build that have files of their own.
#pragma once

#include "network/layout.h"

// Moves the listed sectors of a site to one spot, as GROUP.group_sites says, or warns that it may be needed.
bool group_sites(Layout *layout, const Scenario *scenario, const LayoutSettings *settings, const char *group,
                 Error *error);

// Changes to single sectors, so that a what-if needs no second list.
bool apply_overrides(Layout *layout, const Scenario *scenario, size_t first, size_t end, Error *error);

// A second operator's network and external interferers. They join the layout as further sectors, and the
// drop as further UEs, after the network's own: those then keep their indices, and so their random draws.
// An interferer is both a sector, for the downlink, and that sector's one UE, for the uplink.
size_t count_second_sectors(const Scenario *scenario, size_t own_sectors);
bool add_aggressors(Layout *layout, const Scenario *scenario, Error *error);

// Gives a copied or listed sector what the group second_network says of all.
void join_second_network(SectorSettings *sector, const SecondNetworkSettings *settings);
// For second_network.file. The second step follows once the sites are numbered.
bool add_listed_network(Layout *layout, const Scenario *scenario, Error *error);
bool find_second_sites(Layout *layout, Error *error);

// The sites' bounding box, widened by about half the distance between them.
Area enclose_sites(const Layout *layout, const Point *sites, uint32_t count);

// From the first network to its copy.
Point second_shift(const Scenario *scenario);

// The antenna files that a network names, each read once.
// Fills in the layout's patterns, and each sector's pattern, electrical tilt and, from an EIRP, power.
bool load_antennas(Layout *layout, Scenario *scenario, Error *error);

// With clusters, leaves each sector's `elements` the rows behind one port.
bool fit_panels(Layout *layout, const Scenario *scenario, Error *error);
