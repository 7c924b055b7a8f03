// Percentiles and confidence intervals, from exact operations in a fixed order.
#ifndef SECTORSIM_RESULTS_STATISTICS_H
#define SECTORSIM_RESULTS_STATISTICS_H

#include "base/error.h"

#include <stdint.h>

// A mean over independent drops, and the half-width of its 95% confidence interval (Student's t).
// With one value, or with infinite ones that differ, the half-width is infinite.
typedef struct {
  double value, ci95;
} Estimate;

Estimate estimate_mean(const double *values, size_t count);

enum { MAX_SECTIONS = 20 };

// Values cut into sections of whole drops, each sorted. The spread of a percentile among the sections
// gives its confidence interval.
typedef struct {
  uint32_t *keys; // order as the values do
  size_t sections, starts[MAX_SECTIONS + 1];
} SortedValues;

// Sorts `values`, which are [drops][per_drop], in place; they live on as `sorted->keys`.
bool sort_values(SortedValues *sorted, float *values, size_t drops, size_t per_drop, int threads,
                 Error *error);

// Interpolates between ranks, as NumPy does by default.
Estimate estimate_percentile(const SortedValues *sorted, double percent);

size_t count_below(const SortedValues *sorted, float limit);

#endif
