// Cuts a job into batches that fit the memory limit and take about a tenth of a second each.
#pragma once

#include "engine/backend.h"
#include "engine/job.h"
#include "results/fields.h"

// Finds the largest batch, which sizes the buffers.
bool plan_batches(const RunPlan *plan, const Backend *backend, const BackendOptions *options, Batch *largest,
                  Error *error);

// Within a factor of about three, and mostly too low.
double estimate_seconds(const OutputSpec *spec, const Backend *backend, const BackendOptions *options);

// The work of one slot for one UE, counted in samples of a tapped delay line.
double slot_cost_per_ue(const OutputSpec *spec);

// How many drops to give a backend at once.
typedef struct {
  uint32_t least, group; // fewer than the first leave it idle; the second fill a batch
  double drops_per_s;    // an estimate
} Pace;

Pace plan_pace(const OutputSpec *spec, const Backend *backend, const BackendOptions *options,
               const Batch *largest);

typedef struct {
  uint32_t first, count;
} Drops;

// Slots advance first, then UEs, then drops. After the last batch, its `drops` is 0.
Batch first_batch(const OutputSpec *spec, const Batch *largest, Drops drops);
Batch next_batch(const OutputSpec *spec, const Batch *largest, Drops drops, const Batch *batch);

// The same drops and slots in the uplink of a TDD job, whose UEs include the interferers.
Batch uplink_batch(const OutputSpec *both, const Batch *batch);

// Whether the batch is the last of its drops.
bool ends_drops(const OutputSpec *spec, const Batch *batch);

// The share of those drops that is done once this batch is.
double share_done(const OutputSpec *spec, Drops drops, const Batch *batch);

size_t link_bytes(const RunPlan *plan, const Batch *batch);
size_t received_bytes(const OutputSpec *spec, const Batch *batch);
size_t terrain_bytes(const OutputSpec *spec, const Batch *batch);
size_t result_bytes(const OutputSpec *spec, const Batch *batch);
size_t working_bytes(const RunPlan *plan, const Batch *batch); // all that the memory limit counts
