#include "engine/batching.h"

#include "engine/backends.h"
#include "engine/slot_loop.h"

// Costs, counted in samples.
#define DROP_COST_PER_LINK 50.0
#define MIN_COST_PER_FADED_LINK 26.0
#define ACCOUNTING_COST_IN_LINKS 6.0

// Larger buffers would only delay the first write.
#define MAX_RESULT_BYTES ((size_t)64 << 20)
#define MIN_SCHEDULED_SLOTS 8
#define MAX_RECEIVERS (1u << 24)

#define BATCH_S 0.1
#define LEAST_STEP_SHARE (1.0 / 256) // of a batch, below which the time between steps counts

typedef struct {
  const Job *job;
  size_t memory_limit;
  double samples;
} Budget;

// Drops start on a tile, where the banks of their fading are spread best, unless that would be mostly
// padding.
// The closed loop, whose powers differ from drop to drop, cannot do otherwise.
static Batch with_stride(const Job *job, Batch batch) {
  batch.stride =
      batch.ues < TILE_UES && !job->mac.scheduled ? batch.ues : divide_up(batch.ues, TILE_UES) * TILE_UES;
  return batch;
}

size_t link_bytes(const Job *job, const Batch *batch) {
  return job->slots ? first_row(batch_tiles(batch), job->sectors) * sizeof(LinkRow) : 0;
}

size_t received_bytes(const Job *job, const Batch *batch) {
  return job->has_matrix ? (size_t)batch_tiles(batch) * job->sectors * TILE_UES * sizeof(float) : 0;
}

size_t result_bytes(const Job *job, const Batch *batch) {
  return place_fields(job, batch, FROM_SLOTS, NULL, NULL) + place_fields(job, batch, FROM_MAC, NULL, NULL) +
         place_fields(job, batch, FROM_DROP, NULL, NULL);
}

size_t working_bytes(const Job *job, const Batch *batch) {
  return link_bytes(job, batch) + received_bytes(job, batch) + mac_bytes(job, batch) +
         RESULT_BUFFERS * result_bytes(job, batch);
}

static double cost_of(const Job *job, double receivers, double slots) {
  return receivers * (job->sectors + ACCOUNTING_COST_IN_LINKS) *
         (DROP_COST_PER_LINK + slots * fmax(job->rbs, MIN_COST_PER_FADED_LINK));
}

static double batch_cost(const Backend *backend, const BackendOptions *options) {
  return backend->batch_samples * (backend->per_thread ? host_threads(options) : 1);
}

static bool fits(const Budget *budget, Batch batch) {
  const Job *job = budget->job;
  batch = with_stride(job, batch);
  double receivers = (double)batch.drops * batch.stride;
  return receivers <= MAX_RECEIVERS && cost_of(job, receivers, batch.slots) <= budget->samples &&
         result_bytes(job, &batch) <= MAX_RESULT_BYTES && working_bytes(job, &batch) <= budget->memory_limit;
}

// Raises one of the batch's sizes, in multiples of `unit` or all the way to `most`, as far as fits.
static void grow(const Budget *budget, Batch *batch, uint32_t *size, uint32_t unit, uint32_t most) {
  uint32_t low = 1, high = divide_up(most, unit);
  while (low < high) {
    uint32_t middle = high - (high - low) / 2;
    *size = min_u32(middle * unit, most);
    if (fits(budget, *batch))
      low = middle;
    else
      high = middle - 1;
  }
  *size = min_u32(low * unit, most);
}

bool plan_batches(const Job *job, const Backend *backend, const BackendOptions *options, Batch *largest,
                  Error *error) {
  Budget budget = {job,
                   options->memory_limit ? options->memory_limit : backend->device->default_memory_limit(),
                   batch_cost(backend, options)};
  Batch batch = {.drops = 1, .slots = min_u32(job->slots, 1)};
  if (job->mac.scheduled) {
    // Its slots run in turn, so it needs whole drops, and many of them to fill a device.
    batch.ues = job->ues;
    grow(&budget, &batch, &batch.slots, 1, min_u32(job->slots, MIN_SCHEDULED_SLOTS));
    grow(&budget, &batch, &batch.drops, 1, job->drops);
  } else {
    grow(&budget, &batch, &batch.ues, job->is_map ? job->large_scale.placement.grid.columns : TILE_UES,
         job->ues);
  }
  grow(&budget, &batch, &batch.slots, 1, min_u32(job->slots, MAX_BATCH_SLOTS));
  if (batch.ues == job->ues && !job->mac.scheduled)
    grow(&budget, &batch, &batch.drops, 1, job->drops);
  *largest = with_stride(job, batch);

  size_t needed = working_bytes(job, largest);
  if (needed <= budget.memory_limit)
    return true;
  error_set(error, options->memory_limit ? STATUS_BAD_INPUT : STATUS_FAILED,
            "the smallest batch of this job needs %s, and the memory limit is %s. Give --memory-limit %zuK "
            "or more.",
            bytes_text((double)needed).text, bytes_text((double)budget.memory_limit).text, needed / 1024 + 1);
  return false;
}

// A step of the closed loop is one slot.
Pace plan_pace(const Job *job, const Backend *backend, const BackendOptions *options, const Batch *largest) {
  double step_cost = cost_of(job, job->ues, job->mac.scheduled ? 1 : largest->slots),
         full = batch_cost(backend, options);
  return (Pace){(uint32_t)fmin(ceil(LEAST_STEP_SHARE * full / step_cost), largest->drops), largest->drops,
                full / BATCH_S / cost_of(job, job->ues, simulated_slots(job))};
}

bool ends_drops(const Job *job, const Batch *batch) {
  return ends_slots(job, batch) && batch->first_ue + batch->ues == job->ues;
}

// As large as may be, from where it starts. None spans the end of the warm-up.
static Batch filled(const Job *job, const Batch *largest, Drops drops, Batch batch) {
  uint32_t end_slot = batch.first_slot < job->mac.warmup_slots ? job->mac.warmup_slots : simulated_slots(job);
  batch.drops = min_u32(largest->drops, drops.first + drops.count - batch.first_drop);
  batch.ues = min_u32(largest->ues, job->ues - batch.first_ue);
  batch.slots = min_u32(largest->slots, end_slot - batch.first_slot);
  return with_stride(job, batch);
}

Batch first_batch(const Job *job, const Batch *largest, Drops drops) {
  return filled(job, largest, drops, (Batch){.first_drop = drops.first});
}

Batch next_batch(const Job *job, const Batch *largest, Drops drops, const Batch *batch) {
  Batch next = {.first_drop = batch->first_drop};
  if (ends_drops(job, batch)) {
    next.first_drop += batch->drops;
  } else if (ends_slots(job, batch)) {
    next.first_ue = batch->first_ue + batch->ues;
  } else {
    next.first_ue = batch->first_ue;
    next.first_slot = batch->first_slot + batch->slots;
  }
  return filled(job, largest, drops, next);
}

double share_done(const Job *job, Drops drops, const Batch *batch) {
  double slots = job->slots ? (double)(batch->first_slot + batch->slots) / simulated_slots(job) : 1;
  double ues = (batch->first_ue + batch->ues * slots) / job->ues;
  return (batch->first_drop - drops.first + batch->drops * ues) / drops.count;
}
