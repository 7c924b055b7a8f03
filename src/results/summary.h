// A run's statistics, worked out from its stored datasets alone, so that they cannot depend on how
// the job was cut.
#pragma once

#include "results/receiver_summary.h"

enum { PERCENTILES = 99, MAX_BINS = 256, MAX_DISTRIBUTIONS = 13, MAX_FIGURES = 20, WORST_PAIRS = 10 };

// Of one dataset under /ue or /map.
typedef struct {
  const char *name;
  const Field *field;
  Estimate mean, percentiles[PERCENTILES]; // the 1st to the 99th
  size_t bins;
  double bin_starts[MAX_BINS]; // the first bin also takes all below it, and the last all above
  int64_t counts[MAX_BINS];
} Distribution;

// One number for the whole network.
typedef struct {
  const char *name, *units, *long_name;
  Estimate estimate;
} Figure;

// A histogram of each sector, summed over sectors and drops.
typedef struct {
  const Field *field;
  size_t bins;
  int64_t totals[SINR_BINS];
} Counts;

typedef struct {
  uint32_t victim, interferer;
  float interference_db;
} SectorPair;

typedef struct Summary {
  uint32_t pair_count;
  SectorPair pairs[WORST_PAIRS]; // the worst first
  size_t distribution_count, figure_count, counts_count;
  Counts counts[2];
  Distribution distributions[MAX_DISTRIBUTIONS];
  Figure figures[MAX_FIGURES];
  bool has_intervals;     // they take two drops
  struct Summary *uplink; // with TDD
  uint32_t receiver_count;
  ReceiverSummary *receivers;
} Summary;

// The summary must be zeroed, or an earlier one. Free it whatever the outcome.
bool summarise(Summary *summary, const OutputSpec *spec, const Scenario *scenario, const Source *source,
               int threads, const Callbacks *callbacks, Error *error);

void summary_free(Summary *summary);

// The host memory that takes.
double summary_bytes(const OutputSpec *spec);

enum { SHOWN_PERCENTILES = 3, RECEIVERS_WITH_METRICS = 20 };
extern const int shown_percentiles[SHOWN_PERCENTILES];

// The summary as named numbers: NAME_p5, NAME_p50, NAME_p95 and NAME_mean of each distribution, and then the
// figures; the same of a TDD uplink, as uplink_NAME; and those of the first receivers, as receiver_0_NAME.
// The interval is NaN where there is none. False past the last.
bool summary_metric(const Summary *summary, size_t index, ShortText *name, Estimate *estimate);
