// Cuts a job into batches that fit the memory limit and take about a tenth of a second each.
#ifndef SECTORSIM_ENGINE_BATCHING_H
#define SECTORSIM_ENGINE_BATCHING_H

#include "backend/backend.h"
#include "results/fields.h"

// Finds the largest batch, which sizes the buffers.
bool plan_batches(const Job *job, const Backend *backend, const BackendOptions *options, Batch *largest,
                  Error *error);

// Slots advance first, then UEs, then drops. After the last batch, `drops` is 0.
Batch first_batch(const Job *job, const Batch *largest);
Batch next_batch(const Job *job, const Batch *largest, const Batch *batch);

// Whether the batch is the last of its drops.
bool ends_drops(const Job *job, const Batch *batch);

// The share of the job that is done once this batch is.
double share_done(const Job *job, const Batch *batch);

size_t link_bytes(const Job *job, const Batch *batch);
size_t received_bytes(const Job *job, const Batch *batch);
size_t result_bytes(const Job *job, const Batch *batch);
size_t working_bytes(const Job *job, const Batch *batch); // all that the memory limit counts

#endif
