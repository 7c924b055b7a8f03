// The antenna files that a network names, each read once.
#ifndef SECTORSIM_NETWORK_ANTENNAS_H
#define SECTORSIM_NETWORK_ANTENNAS_H

#include "network/layout.h"

// Fills in the layout's patterns, and each sector's antenna kind, pattern and electrical tilt.
bool load_antennas(Layout *layout, const Scenario *scenario, Error *error);

#endif
