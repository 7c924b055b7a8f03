// Finds the value of a key at which a metric crosses a target, and where the ends of its interval do.
#pragma once

#include "base/text.h"
#include "results/statistics.h"

// METRIC=VALUE, METRIC<=VALUE or METRIC>=VALUE.
typedef struct {
  ShortText metric;
  double target;
  int failing_side; // 1 above the target, -1 below it, or 0 to tell from the swept values
} Criterion;

bool parse_criterion(Criterion *criterion, const char *text, Error *error);

typedef struct {
  double at; // the key's value
  Estimate metric;
} Trial;

// Runs one more value of the key.
typedef bool RunTrial(void *context, const char *value, Estimate *metric, Error *error);

typedef struct {
  const char *key;
  bool is_whole;
  Criterion criterion;
  RunTrial *run;
  void *context;
} CrossingSearch;

typedef struct {
  double value, low, high, tolerance; // NaN if not found
  Trial met, missed;                  // the nearest runs on either side
  size_t runs;                        // beyond the swept ones
  ShortText remark;                   // why something is not found, or is doubtful
} Crossing;

// It fails only if a run does.
bool find_crossing(Crossing *crossing, const CrossingSearch *search, const Trial *swept, size_t count,
                   Error *error);
