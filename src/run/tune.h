// Fits the propagation model to a drive test, and scores the fit on areas that it has not seen.
#pragma once

#include "network/drive_test.h"
#include "network/network.h"
#include "run/tune_fit.h"

#define DEFAULT_BIN_M 25
enum { BINS_A_SQUARE = 10 }; // along the side of a square that is held out

typedef struct {
  const char *measurements;
  const char *output; // where the config will lie
  int bin_m;
  bool offset_per_cell;
} TuneRequest;

// Of the residual, which is the measured level less the predicted one.
typedef struct {
  double rmse_db, mean_db, unbinned_rmse_db;
} Score;

typedef struct {
  uint32_t sector, bins;
  double mean_db, rmse_db; // held out
} TunedCell;

typedef struct {
  TuneRequest request;
  Network network; // its scenario gets the tuned terms
  DriveTest test;
  Observations data;
  TunedCell *cells; // those that were measured
  Fit fit;          // to all bins
  Score before, after;
  double total_slope_db; // of the tuned loss over the bins; NAN if they tell no slope
  bool sets_sigma;
  char *config_text;
} TunedModel;

// Free it whatever the outcome.
bool tune_model(TunedModel *it, const ConfigSource *source, TuneRequest request, const Callbacks *callbacks,
                Error *error);
void tuned_model_free(TunedModel *it);

// Its steps that have files of their own.
bool bin_measurements(TunedModel *it, const ConfigSource *source, const Callbacks *callbacks, Error *error);
void judge_fit(TunedModel *it, const Callbacks *callbacks);
