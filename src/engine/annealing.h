// Searches for the best plan on one sample of UEs, and orders its changes.
#pragma once

#include "engine/search_table.h"

typedef struct {
  Setting *settings; // the caller's
  double value;      // on the search's sample
  bool allowed;      // false if required changes cost more coverage than may be lost
} FoundPlan;

// The table must be filled under the original plan. `best` always holds the best plan so far that keeps the
// constraints, also after a failure or a stop. `plain` is the start or, if that is better, one tilt for all.
bool anneal(SearchTable *table, const OptimiseSettings *settings, FoundPlan *best, FoundPlan *plain,
            Error *error);

// After that: the changed sectors, first those that the constraints require, and then each time the one that
// adds the most.
bool order_changes(SearchTable *table, const Setting *best, uint32_t *sectors, Error *error);
