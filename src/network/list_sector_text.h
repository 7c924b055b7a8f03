// The cells of a sector's row that are not numbers: its name and its antenna.
#pragma once

#include "network/list_cells.h"

enum { MAX_NAME_BYTES = 255 };

// Antenna cells seen before, so that a file is not looked for again with each row. Starts zeroed.
typedef struct {
  struct {
    const char *cell, *antenna;
  } slots[4096];
} AntennaCache;

// Empty if the row has none.
bool read_name(ListFile *list, ShortText *name, Error *error);

// Leaves `antenna` alone if the cell is empty.
bool read_antenna(ListFile *list, Scenario *scenario, AntennaCache *cache, const char **antenna,
                  Error *error);
