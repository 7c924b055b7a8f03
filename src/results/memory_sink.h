// A small job's datasets, held in memory instead of a file.
#ifndef SECTORSIM_RESULTS_MEMORY_SINK_H
#define SECTORSIM_RESULTS_MEMORY_SINK_H

#include "results/fields.h"

typedef struct {
  const OutputSpec *spec;
  char **arrays; // by index in `fields`
} MemoryResults;

bool memory_results_create(MemoryResults *results, const OutputSpec *spec, Error *error);
void memory_results_free(MemoryResults *results);
Sink memory_sink(MemoryResults *results);

// The first dataset whose bits differ, or NULL. Both must hold the same job.
const Field *first_difference(const MemoryResults *a, const MemoryResults *b);

#endif
