// The columns that only the optimiser reads: a sector's limits, and a UE's weight. No other job looks at
// their cells.
#pragma once

#include "network/list_columns.h"

// From the current row. An empty cell leaves the value as it is.
bool read_limits(ListFile *list, SectorSettings *sector, Error *error);
bool read_weight(ListFile *list, PositionSettings *ue, Error *error);

void describe_for_optimiser(const ListFile *list);
