// What a plan achieves on a sample of UEs, and its gain over another plan on the same UEs.
#pragma once

#include "drop/search_state.h"
#include "results/statistics.h"

#define EDGE_SHARE 0.05

typedef struct {
  Objective objective; // EDGE_SINR takes that percentile of any values, and MEAN_SINR their mean
  uint32_t drops, ues, sectors;
  bool shares_cells;
  Weights *loads; // by sector; score_outcomes fills it
} Scoring;

typedef struct {
  double value, coverage; // the first is a mean log, for FAIR_THROUGHPUT
  Weights total, covered;
} Score;

// A cell's load is its mean over the drops, in UEs of the mean weight. Values are NaN if no UE is scored.
Score score_outcomes(const Scoring *scoring, const Outcome *outcomes);

// Of the scored weight.
double share_below(const Scoring *scoring, const Outcome *outcomes, double value);

typedef struct {
  double before, after;
  double ci95; // of their difference
} Comparison;

// The interval comes from paired groups of drops, or with few drops of UEs. It is 0 if `exact`.
Comparison compare_outcomes(const Scoring *scoring, const Outcome *before, const Outcome *after, bool exact);
