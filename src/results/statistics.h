// Percentiles and confidence intervals, from exact operations in a fixed order.
#pragma once

#include "base/callbacks.h"

#include <stdint.h>

// A mean over independent drops, and the half-width of its 95% confidence interval (Student's t).
// With infinite values that differ, the half-width is infinite. With one it is NaN, and with none both are.
typedef struct {
  double value, ci95;
} Estimate;

Estimate estimate_mean(const double *values, size_t count);

// Jain's index: 1 if all values are equal, 1 / count if one has everything, and NaN if none has anything.
double jain_fairness(double sum, double sum_of_squares, double count);

enum { MAX_SECTIONS = 20 };

// Values cut into sections of whole drops, each sorted. The spread of a percentile among the sections
// gives its confidence interval.
typedef struct {
  uint32_t *keys; // order as the values do
  size_t sections, starts[MAX_SECTIONS + 1];
} SortedValues;

// `values` are [drops][per_drop], and become the keys. Those whose entry in `counted` is 0 are left out;
// it may be NULL.
SortedValues cut_in_sections(float *values, const float *counted, size_t drops, size_t per_drop);

// `spare` has room for all the keys. It fails only if the caller wants the work stopped.
bool sort_sections(const SortedValues *sorted, uint32_t *spare, int threads, const Callbacks *callbacks,
                   Error *error);

// Interpolates between ranks, as NumPy does by default. There must be a value.
double percentile(const SortedValues *sorted, double percent);

// Sections with few values beyond the percentile are joined, and the interval is NaN unless two remain.
Estimate estimate_percentile(const SortedValues *sorted, double percent);

// 100 (1 - a / b) of that percentile, with an interval from the same in each section. Both are cut alike.
Estimate estimate_percentile_loss(const SortedValues *sorted, const SortedValues *baseline, double percent);

// 100 (1 - value / baseline), or NaN if the baseline is 0.
double loss_percent(double value, double baseline);

size_t count_below(const SortedValues *sorted, float limit);
