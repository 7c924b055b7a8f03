// Searches for the best plan on one sample of UEs.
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
