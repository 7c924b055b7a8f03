// Feeds a job through a backend, a batch at a time, and hands the results to a sink.
#ifndef SECTORSIM_ENGINE_ENGINE_H
#define SECTORSIM_ENGINE_ENGINE_H

#include "backend/backend.h"
#include "results/fields.h"

// Told after each batch. Returning false, with an error, stops the run.
typedef struct {
  void *context;
  bool (*report)(void *context, double share_done, Error *error);
} Observer;

typedef struct {
  double seconds; // from the first batch to the last result
  uint64_t links_out_of_range;
} RunFacts;

// `observer` may be NULL.
bool engine_run(const Job *job, const Backend *backend, const BackendOptions *options, const Sink *sink,
                const Observer *observer, RunFacts *facts, Error *error);

#endif
