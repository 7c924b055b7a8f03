// For one floor the other terms are linear, and the floor is sought on a grid. An offset is removed by taking
// its bins' means from the sums of products, so that the matrix does not grow with the cells.
#include "run/tune_fit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MIN_SPREAD_DECADES 0.05 // the standard deviation of log distance that tells a slope
#define MIN_CLASS_WEIGHT 2.0    // in bins, once the other terms are taken out
#define FLOOR_EVIDENCE 10.0     // the squared error that a new floor must save, in variances
enum { DEEPEST_FLOOR_DB = 50 };

// The columns are the slope, the classes, and last the excess.
typedef struct {
  const Observations *data;
  uint32_t held_out;
  size_t size, groups, bins;
  double *excess_db;     // by bin
  double *products;      // [size][size]
  double *sums, *counts; // [group][size] and [group]
} Equations;

static void floor_excess(const Equations *it, double floor_db) {
  const Observations *data = it->data;
  memset(it->excess_db, 0, data->bin_count * sizeof(double));
  for (const Sample *sample = data->samples; sample < data->samples + data->sample_count; sample++)
    it->excess_db[sample->bin] +=
        sample->excess_db - (sample->pattern_db < floor_db ? sample->pattern_db : floor_db);
}

static void sum_products(const Equations *it) {
  const Observations *data = it->data;
  size_t size = it->size;
  memset(it->products, 0, size * size * sizeof(double));
  memset(it->sums, 0, it->groups * size * sizeof(double));
  memset(it->counts, 0, it->groups * sizeof(double));
  for (const Bin *bin = data->bins; bin < data->bins + data->bin_count; bin++) {
    if (bin->third == it->held_out)
      continue;
    size_t group = data->offset_per_cell ? bin->cell : 0, columns[] = {0, 1 + bin->class_index, size - 1};
    double values[] = {bin->decades, 1, it->excess_db[bin - data->bins] / bin->samples};
    it->counts[group]++;
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
      it->sums[group * size + columns[i]] += values[i];
      for (size_t j = 0; j < COUNT_OF(columns); j++)
        it->products[columns[i] * size + columns[j]] += values[i] * values[j];
    }
  }
  for (size_t group = 0; group < it->groups; group++) {
    const double *sums = it->sums + group * size;
    for (size_t i = 0; i < size; i++)
      for (size_t j = 0; sums[i] != 0 && j < size; j++)
        it->products[i * size + j] -= sums[i] * sums[j] / it->counts[group];
  }
}

// A step of Gauss-Jordan, unless the terms before it leave too little of that column.
static bool eliminate(const Equations *it, size_t column, double least) {
  double *row = it->products + column * it->size, pivot = row[column];
  if (pivot < least)
    return false;
  for (size_t j = 0; j < it->size; j++)
    row[j] /= pivot;
  for (double *other = it->products; other < it->products + it->size * it->size; other += it->size) {
    double factor = other[column];
    for (size_t j = 0; other != row && j < it->size; j++)
      other[j] -= factor * row[j];
  }
  return true;
}

// Sets the slope and the classes, and returns the squared error.
static double solve(const Equations *it, Fit *fit, double floor_db) {
  floor_excess(it, floor_db);
  sum_products(it);
  fit->floor_db = floor_db;
  fit->has_slope = eliminate(it, 0, MIN_SPREAD_DECADES * MIN_SPREAD_DECADES * (double)it->bins);
  for (size_t c = 0; c < it->data->class_count; c++)
    fit->has_class[c] =
        c != fit->reference_class && fit->class_bins[c] >= MIN_BINS && eliminate(it, 1 + c, MIN_CLASS_WEIGHT);
  const double *solution = it->products + it->size - 1;
  fit->slope_db = fit->has_slope ? solution[0] : 0;
  for (size_t c = 0; c < it->data->class_count; c++)
    fit->class_db[c] = fit->has_class[c] ? solution[(1 + c) * it->size] : 0;
  return fmax(solution[(it->size - 1) * it->size], 0);
}

static bool is_clearly_less(double error, double other, size_t bins) {
  return other - error > FLOOR_EVIDENCE * fmax(error / (double)bins, 1e-4);
}

// In steps of 1 dB and then of 0.1 dB. The config's floor stays unless the data speak against it, and so
// does the lack of one.
static double choose_floor_db(const Equations *it, Fit *fit) {
  double unfloored = solve(it, fit, INFINITY), least = unfloored;
  int best = 10 * DEEPEST_FLOOR_DB;
  for (int step = 10; step; step /= 10) {
    int first = step == 1 ? best - 9 : 0, last = step == 1 ? best + 9 : best;
    for (int tenths = first < 0 ? 0 : first; tenths <= last; tenths += step) {
      double error = solve(it, fit, tenths / 10.0);
      best = error < least ? tenths : best;
      least = fmin(error, least);
    }
  }
  if (!is_clearly_less(least, solve(it, fit, it->data->floor_db), it->bins))
    return it->data->floor_db;
  return is_clearly_less(least, unfloored, it->bins) ? best / 10.0 : INFINITY;
}

// The offset is the mean over all bins, and a cell's own is what it has beyond that.
static void set_offsets(const Equations *it, Fit *fit) {
  memset(fit->cell_db, 0, it->data->cell_count * sizeof(double));
  fit->offset_db = 0;
  for (size_t group = 0; group < it->groups; group++) {
    const double *sums = it->sums + group * it->size;
    double left_db = sums[it->size - 1] - fit->slope_db * sums[0];
    for (size_t c = 0; c < it->data->class_count; c++)
      left_db -= fit->class_db[c] * sums[1 + c];
    fit->cell_db[group] = left_db;
    fit->offset_db += left_db / (double)it->bins;
  }
  for (size_t group = 0; group < it->groups; group++)
    fit->cell_db[group] = it->groups > 1 && it->counts[group] >= MIN_BINS
                              ? fit->cell_db[group] / it->counts[group] - fit->offset_db
                              : 0;
}

bool fit_terms(Fit *fit, const Observations *data, uint32_t held_out, Error *error) {
  size_t size = data->class_count + 2, groups = data->offset_per_cell ? data->cell_count : 1;
  Equations it = {data,
                  held_out,
                  size,
                  groups,
                  0,
                  allocate(data->bin_count, sizeof(double), error),
                  allocate(size * size, sizeof(double), error),
                  allocate(groups * size, sizeof(double), error),
                  allocate(groups, sizeof(double), error)};
  *fit = (Fit){.cell_db = fit->cell_db};
  for (const Bin *bin = data->bins; bin < data->bins + data->bin_count; bin++) {
    fit->class_bins[bin->class_index] += bin->third != held_out;
    it.bins += bin->third != held_out;
  }
  for (uint32_t c = 0; c < data->class_count; c++)
    fit->reference_class =
        fit->class_bins[c] > fit->class_bins[fit->reference_class] ? c : fit->reference_class;
  bool allocated = it.excess_db && it.products && it.sums && it.counts;
  if (allocated) {
    solve(&it, fit, data->fits_floor ? choose_floor_db(&it, fit) : data->floor_db);
    set_offsets(&it, fit);
  }
  free(it.excess_db);
  free(it.products);
  free(it.sums);
  free(it.counts);
  return allocated;
}

double sample_excess_db(const Fit *fit, const Sample *sample, const Bin *bin) {
  return sample->excess_db - fmin(sample->pattern_db, fit->floor_db) - fit->offset_db -
         fit->slope_db * sample->decades - fit->class_db[bin->class_index] - fit->cell_db[bin->cell];
}
