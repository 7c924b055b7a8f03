// What the sector lists of the two networks share.
#pragma once

#include "network/list_columns.h"
#include "network/projection.h"

// Into list->layout->sectors. The first network's list sets `projection`, and the second's uses it.
bool read_sector_list(Scenario *scenario, const ListFile *list, const char *text, Projection *projection,
                      Error *error);

// From longitude and latitude, which x_m and y_m hold until then. `rows` has each sector's line.
bool project_sectors(const ListFile *list, const Cursor *rows, Projection *projection, Error *error);

// Refuses a second network's list whose positions cannot be related to the first network's.
bool check_same_coordinates(const ListFile *list, const Projection *projection, Error *error);
