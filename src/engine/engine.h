// Feeds a range of tasks through a backend, a batch at a time, and hands the results to a sink.
#pragma once

#include "engine/runner.h"
#include "results/drop_totals.h"
#include "results/job_totals.h"
#include "results/tasks.h"

// Told after each batch but the last, and within a long one. Returning false, with an error, stops the run.
typedef struct {
  void *context;
  bool (*report)(void *context, double share_done, Error *error);
} Observer;

// It must stay where it was opened.
typedef struct {
  const Job *job;

  const Backend *backend;
  BackendOptions options;
  Runner runner; // of the main pass or the baseline: the memory limit has room for one
  const OutputSpec *pass;
  DropSums sums, uplink_sums; // the second with TDD
} Engine;

// Close the engine whatever the outcome.
bool engine_open(Engine *engine, const Job *job, const Backend *backend, const BackendOptions *options,
                 Error *error);
void engine_close(Engine *engine);

// The range is all baselines or none. `totals` is the range's own, and holds until the next call.
// `observer` may be NULL.
bool engine_run(Engine *engine, TaskRange range, const Sink *sink, const Observer *observer,
                JobTotals *totals, Error *error);

// Its steps that engine/stepper.c uses too. The second waits for a batch's download, and hands it to the
// sink.
void restart_totals(Engine *engine);
bool collect_batch(Engine *engine, const Batch *batch, int buffer, const Sink *sink, Error *error);
bool await_totals(const Engine *engine, JobTotals *totals, Error *error);
