// The cells of a sector's row that are not numbers: its name, its antenna and its status.
#pragma once

#include "network/list_cells.h"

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

// Leaves `text` alone if the cell is empty.
bool read_text_cell(const ListFile *list, Quantity quantity, Scenario *scenario, const char **text,
                    Error *error);

// By layout.status, or else by the usual words. A row without a status is on, unless that key is given.
typedef enum { SECTOR_ON, SECTOR_OFF, SECTOR_UNCLEAR } SectorStatus;
SectorStatus read_status(const ListFile *list);
