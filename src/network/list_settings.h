// A sector's height, direction, power and antenna, from a list's current row.
#pragma once

#include "network/list_sector_text.h"

typedef struct {
  double eirp_offset_db; // an ERP counts from a dipole's gain
  AntennaCache antennas;
} SettingsReader;

// Of a zeroed reader, once the list is open.
void start_settings(SettingsReader *reader, const ListFile *list);
// An empty cell leaves the value as it is.
bool read_settings(SettingsReader *reader, ListFile *list, Scenario *scenario, SectorSettings *sector,
                   Error *error);
