// Checks a backend against the reference, and times its steps.
#pragma once

#include "engine/backend.h"
#include "engine/job.h"

// Medians over batches of the size that `run` uses.
typedef struct {
  double samples_per_s;    // the interference step with its accounting; 0 without slots
  double slots_per_s;      // of the whole network, over many drops
  double lone_slots_per_s; // with a scheduler and a single drop
  double links_per_s;      // the drop step
  double fma_per_s;        // the device's float32 ceiling
  double fma_per_sample;   // what the interference step needs in plain float32
} Speed;

// Runs the start of the job on both, SINR samples included, and fails on any differing bit.
bool check_backend(const RunPlan *plan, const Backend *backend, const BackendOptions *options, Error *error);

bool time_backend(const RunPlan *plan, const Backend *backend, const BackendOptions *options, Speed *speed,
                  Error *error);
