// What each victim receiver hears, worked out from its stored samples.
#pragma once

#include "results/fields.h"
#include "results/statistics.h"

enum { TAIL_SHARES = 7, INR_BINS = 400, FIRST_INR_BIN_DB = -100, TOP_SECTORS = 3 };
#define INR_BIN_DB 0.5

// Of the time, from a half down to 1 in 10^5.
extern const double tail_shares[TAIL_SHARES];

// With the ends of its 95% confidence interval, which are NaN with one drop.
typedef struct {
  double value, low, high;
} Bounded;

typedef struct {
  double protection_inr_db;
  Bounded mean_inr_db; // of the power
  Bounded exceedance;  // the share of samples above the criterion
  Bounded tail_inr_db[TAIL_SHARES];
  int64_t counts[INR_BINS]; // the first bin also takes all below it, and the last all above
  struct {
    uint32_t sector;
    float share; // of the samples above the criterion, or without any of all; 0 for none
  } top[TOP_SECTORS];
} ReceiverSummary;

// Fills one for each receiver.
bool summarise_receivers(ReceiverSummary *summaries, const OutputSpec *spec, const Scenario *scenario,
                         const Source *source, int threads, const Callbacks *callbacks, Error *error);
double receiver_summary_bytes(const OutputSpec *spec);

enum { RECEIVER_METRICS = 2 + TAIL_SHARES };

// The end of its name, and the figure with the wider side of its interval.
Estimate receiver_metric(const ReceiverSummary *summary, size_t index, ShortText *name);
