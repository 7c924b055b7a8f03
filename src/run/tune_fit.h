// The least-squares fit of a tuned model's terms to binned measurements.
#pragma once

#include "config/scenario.h"

// MIN_BINS is what a class or a cell needs for a term of its own.
enum { THIRDS = 3, ALL_THIRDS = THIRDS, MIN_BINS = 10 };

// An excess is the predicted level less the measured one, and so a loss that the model lacks.
typedef struct {
  float excess_db;  // with the peak gain of the antenna in every direction
  float pattern_db; // below that peak, without a floor
  float decades;    // of distance, from 1 km
  uint32_t bin;
} Sample;

// The rows of one cell and class in one square. Its values are their means.
typedef struct {
  int32_t column, row;
  uint32_t cell, class_index, third, samples;
  double x_m, y_m, distance_m, decades, level_dbm, loss_db, free_space_db;
  double before_db, after_db; // the excess with the config as given, and with the fit to the other thirds
} Bin;

typedef struct {
  size_t sample_count, bin_count, cell_count, class_count;
  Sample *samples;
  Bin *bins;
  double floor_db; // the config's, or INFINITY
  bool fits_floor, offset_per_cell;
} Observations;

// All but the floor are added to what the config has.
typedef struct {
  double offset_db, slope_db, floor_db;
  double class_db[MAX_CLUTTER_CLASSES];
  bool has_slope, has_class[MAX_CLUTTER_CLASSES]; // whether the data tell them
  uint32_t class_bins[MAX_CLUTTER_CLASSES], reference_class;
  double *cell_db; // the caller's, with room for every cell
} Fit;

// To the bins outside one third, or with ALL_THIRDS to all.
bool fit_terms(Fit *fit, const Observations *data, uint32_t held_out, Error *error);

// What is left of its excess.
double sample_excess_db(const Fit *fit, const Sample *sample, const Bin *bin);
