// Ranks sectors by what their changes gain.
#pragma once

#include "engine/search_table.h"

typedef struct {
  float rating;
  uint32_t sector;
} Rated;

void sort_best_first(Rated *rated, uint32_t count);

// After anneal: the changed sectors, first those that the constraints require, and then each time the one
// that adds the most.
bool order_changes(SearchTable *table, const Setting *best, uint32_t *sectors, Error *error);
