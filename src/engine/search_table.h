// A sample of UEs with their links on one backend, on which plans are tried.
#pragma once

#include "drop/search_space.h"
#include "engine/backends.h"
#include "engine/runner.h"
#include "results/objective.h"

typedef struct {
  Runner runner;
  const SearchSpace *space;
  const Callbacks *callbacks;
  SearchStep step; // its pointers are the device's; the caller sets `goal` and `rules`
  uint32_t *entry_ends, *ue_weights;
  double work; // so far, in links scored
  // After measure_plan:
  Scoring scoring;
  Outcome *outcomes;
  Setting *plan;
  SearchTotals totals;
  Score score;
} SearchTable;

// Gives a drop's UEs whole-number weights, whose sum over `drops` fits 30 bits. The caller frees them.
uint32_t *weigh_ues(const Network *network, uint32_t drops, Error *error);

// For `drops` drops of a run's plan. Close the table whatever the outcome.
bool search_table_open(SearchTable *table, const RunPlan *plan, const SearchSpace *space, uint32_t drops,
                       const BackendOptions *options, BackendEntry *backend, const Callbacks *callbacks,
                       Error *error);
void search_table_close(SearchTable *table);

// Both end with measure_plan. The links that a UE does not keep stay as they are under the plan of the first.
bool fill_table(SearchTable *table, uint32_t first_drop, const Setting *plan, Error *error);
bool set_plan(SearchTable *table, const Setting *plan, Error *error);

// `parameter` is PARAMETERS if the target is the only other candidate.
void queue_visit(SearchTable *table, VisitKind kind, uint32_t sector, uint32_t parameter, Setting target);
bool measure_plan(SearchTable *table, Error *error);
// By sector: the target's score in its last visit.
bool read_ratings(SearchTable *table, float *ratings, Error *error);
