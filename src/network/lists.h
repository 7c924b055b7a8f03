// Sector and UE lists from CSV files.
#pragma once

#include "config/scenario.h"
#include "network/projection.h"

// `text` comes from read_text_file or decode_text.

// Reads layout.file as `layout` describes it, into scenario->layout.sectors. Each sector starts as a copy of
// scenario->sector. Names and antenna paths go through scenario_keep_text and scenario_keep_antenna.
// With latitudes and longitudes it sets `projection`, and each sector's x_m, y_m, true_north_deg,
// latitude_deg and longitude_deg. It may set carrier.frequency_ghz, if the config does not.
bool import_sectors(Scenario *scenario, const char *text, Projection *projection, Error *error);

// The same for second_network.file, with the first network's projection. It leaves the carrier as it is.
bool import_second_sectors(Scenario *scenario, const char *text, Projection projection, Error *error);

// Reads ue.file as `ue` describes it, into scenario->ue.positions.
bool import_ues(Scenario *scenario, const char *text, const Projection *projection, Error *error);
