#include "engine/batching.h"

#include "engine/coexistence_model.h"
#include "engine/link_model.h"
#include "engine/slot_loop.h"

// Costs, counted in samples.
#define DROP_COST_PER_LINK 50.0
#define MIN_COST_PER_FADED_LINK 26.0
#define ACCOUNTING_COST_IN_LINKS 6.0
#define UPLINK_COST_IN_UES 10.0
#define COST_PER_PROFILE_POINT 10.0
#define PATH_COST_IN_POINTS 40.0
#define RAY_COST_PER_LINK 5000.0 // the rest are for clusters
#define RAY_COST_PER_FADED_LINK 20000.0
#define FADING_COST_PER_LINK 1500.0
#define FADING_COST_PER_ENTRY 30.0
#define SUBBAND_COST_PER_ENTRY 3.0
#define SPATIAL_COST_IN_LINKS 10.0
#define SCHEDULED_SLOT_S 2e-5 // on a CPU, whatever the slot holds

// Larger buffers would only delay the first write.
#define MAX_RESULT_BYTES ((size_t)64 << 20)
#define MIN_SCHEDULED_SLOTS 8
#define CLUSTER_BATCH_BYTES ((size_t)15 << 28) // with fewer drops at once, a GPU waits for their schedulers
#define MAX_RECEIVERS (1u << 24)

#define BATCH_S 0.1
#define LEAST_STEP_SHARE (1.0 / 256) // of a batch, below which the time between steps counts

typedef struct {
  const RunPlan *plan;
  size_t memory_limit;
  double samples;
} Budget;

// Scheduled drops start on a tile, as their powers differ.
static Batch with_stride(const OutputSpec *spec, Batch batch) {
  batch.stride = has(spec, HAS_MAC) ? divide_up(batch.ues, TILE_UES) * TILE_UES : batch.ues;
  return batch;
}

Batch uplink_batch(const OutputSpec *both, const Batch *batch) {
  Batch uplink = *batch;
  uplink.ues += both->uplink.interferers;
  return with_stride(both, uplink);
}

size_t link_bytes(const RunPlan *plan, const Batch *batch) {
  return plan->link_model->link_bytes ? plan->link_model->link_bytes(plan, batch) : 0;
}

size_t received_bytes(const OutputSpec *spec, const Batch *batch) {
  return has(spec, HAS_MATRIX) ? (size_t)batch_tiles(batch) * linked_sectors(spec) * TILE_UES * sizeof(float)
                               : 0;
}

size_t terrain_bytes(const OutputSpec *spec, const Batch *batch) {
  return spec->masts ? batch_ues(batch) * (sizeof(Position) + spec->masts * sizeof(TerrainPath)) : 0;
}

size_t result_bytes(const OutputSpec *spec, const Batch *batch) {
  return place_fields(spec, batch, FROM_SLOTS, NULL, NULL) + place_fields(spec, batch, FROM_MAC, NULL, NULL) +
         place_fields(spec, batch, FROM_DROP, NULL, NULL);
}

size_t working_bytes(const RunPlan *plan, const Batch *batch) {
  size_t bytes = link_bytes(plan, batch) + received_bytes(&plan->spec, batch) +
                 terrain_bytes(&plan->spec, batch) + mac_bytes(plan, batch) +
                 RESULT_BUFFERS * result_bytes(&plan->spec, batch) +
                 (needs_coexistence(&plan->spec) ? coexistence_bytes(plan, batch) : 0);
  if (!has(&plan->spec, HAS_TDD))
    return bytes;
  RunPlan uplink = uplink_plan(plan);
  Batch uplink_part = uplink_batch(&plan->spec, batch);
  return bytes + working_bytes(&uplink, &uplink_part);
}

double slot_cost_per_ue(const OutputSpec *spec) {
  double entries = (double)spec->sector_ports * spec->ue_ports;
  return has(spec, HAS_CLUSTERS)
             ? (faded_links(spec) + SPATIAL_COST_IN_LINKS) *
                   (FADING_COST_PER_LINK +
                    entries * (FADING_COST_PER_ENTRY + SUBBAND_COST_PER_ENTRY * spec->subbands))
             : (double)spec->sectors * spec->rbs;
}

static double cost_of(const OutputSpec *spec, double receivers, double slots) {
  if (has(spec, HAS_CLUSTERS)) // a scheduled drop's rays are drawn once, for all its batches
    return receivers * (slots * slot_cost_per_ue(spec) +
                        (has(spec, HAS_MAC) ? 0
                                            : linked_sectors(spec) * RAY_COST_PER_LINK +
                                                  faded_links(spec) * RAY_COST_PER_FADED_LINK));
  return receivers * (linked_sectors(spec) + ACCOUNTING_COST_IN_LINKS) *
             (DROP_COST_PER_LINK + slots * fmax(spec->rbs, MIN_COST_PER_FADED_LINK)) +
         receivers * spec->masts * (spec->profile_points + PATH_COST_IN_POINTS) * COST_PER_PROFILE_POINT;
}

static double batch_cost(const Backend *backend, const BackendOptions *options) {
  return backend->batch_samples * (backend->per_thread ? host_threads(options) : 1);
}

static bool fits(const Budget *budget, Batch batch) {
  const OutputSpec *spec = &budget->plan->spec;
  batch = with_stride(spec, batch);
  double receivers = (double)batch.drops * batch.stride;
  return receivers <= MAX_RECEIVERS && cost_of(spec, receivers, batch.slots) <= budget->samples &&
         result_bytes(spec, &batch) <= MAX_RESULT_BYTES &&
         working_bytes(budget->plan, &batch) <= budget->memory_limit;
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

// With clusters a CPU's batches are longer, so that it too fades several slots with one look-up of the
// phasors.
static double budget_samples(const RunPlan *plan, const Backend *backend, const BackendOptions *options) {
  return batch_cost(backend, options) *
         (backend->per_thread && has(&plan->spec, HAS_CLUSTERS | HAS_MAC) ? 3 : 1);
}

// A scheduled drop with clusters wants room for all its links, and for fading them some slots ahead.
static size_t wanted_bytes(const RunPlan *plan, const Backend *backend, const BackendOptions *options) {
  if (!has(&plan->spec, HAS_CLUSTERS | HAS_MAC) && !options->stepped)
    return 0;
  Batch batch = {.drops = options->stepped ? plan->spec.drops : 1, .ues = plan->spec.ues};
  grow(&(Budget){plan, backend->per_thread ? CLUSTER_BATCH_BYTES : SIZE_MAX,
                 budget_samples(plan, backend, options)},
       &batch, &batch.slots, 1, min_u32(plan->spec.slots, MIN_SCHEDULED_SLOTS));
  batch = with_stride(&plan->spec, batch);
  size_t bytes = working_bytes(plan, &batch);
  return backend->per_thread || bytes > CLUSTER_BATCH_BYTES ? bytes : CLUSTER_BATCH_BYTES;
}

bool plan_batches(const RunPlan *plan, const Backend *backend, const BackendOptions *options, Batch *largest,
                  Error *error) {
  const OutputSpec *spec = &plan->spec;
  Budget budget = {plan,
                   options->memory_limit
                       ? options->memory_limit
                       : backend->device->default_memory_limit(wanted_bytes(plan, backend, options)),
                   budget_samples(plan, backend, options)};
  Batch batch = {.drops = 1, .slots = min_u32(spec->slots, 1)};
  if (options->stepped) {
    batch.ues = spec->ues;
    batch.drops = spec->drops;
    if ((double)batch.drops * with_stride(spec, batch).stride > MAX_RECEIVERS)
      return refuse(error,
                    "all drops are held at once here, and may have about %u UEs together. Use fewer drops.",
                    MAX_RECEIVERS);
  } else if (has(spec, HAS_MAC)) {
    // Its slots run in turn, so it needs whole drops, and many of them to fill a device.
    batch.ues = spec->ues;
    grow(&budget, &batch, &batch.slots, 1, min_u32(spec->slots, MIN_SCHEDULED_SLOTS));
    grow(&budget, &batch, &batch.drops, 1, spec->drops);
  } else if (has(spec, HAS_SNAPSHOTS)) {
    batch.ues = spec->ues;
  } else {
    grow(&budget, &batch, &batch.ues, has(spec, HAS_RASTERS) ? spec->grid.columns : TILE_UES, spec->ues);
  }
  grow(&budget, &batch, &batch.slots, 1, min_u32(spec->slots, MAX_BATCH_SLOTS));
  if (has(spec, HAS_CLUSTERS) && batch.slots > MIN_SCHEDULED_SLOTS) // that many are faded at once
    batch.slots -= batch.slots % MIN_SCHEDULED_SLOTS;
  if (batch.ues == spec->ues && !has(spec, HAS_MAC) && !options->stepped)
    grow(&budget, &batch, &batch.drops, 1, spec->drops);
  *largest = with_stride(spec, batch);

  size_t needed = working_bytes(plan, largest);
  if (needed <= budget.memory_limit)
    return true;
  error_set(error, options->memory_limit ? STATUS_BAD_INPUT : STATUS_FAILED,
            "the smallest batch of this job needs %s, and the memory limit is %s. Give --memory-limit %zuK "
            "or more.",
            bytes_text((double)needed).text, bytes_text((double)budget.memory_limit).text, needed / 1024 + 1);
  if (options->stepped)
    error_append(error, "Or use fewer drops, which are all held at once here.");
  return false;
}

double estimate_seconds(const OutputSpec *spec, const Backend *backend, const BackendOptions *options) {
  // In the uplink each sector also receives from each other one that has UEs.
  double receivers =
      spec->ues +
      (spec->contents & (HAS_UPLINK | HAS_TDD) ? UPLINK_COST_IN_UES * min_u32(spec->sectors, spec->ues) : 0);
  return spec->drops * cost_of(spec, receivers, simulated_slots(spec)) * BATCH_S /
             batch_cost(backend, options) +
         (has(spec, HAS_MAC) ? SCHEDULED_SLOT_S * simulated_slots(spec) : 0);
}

// With a scheduler, a step is one slot.
Pace plan_pace(const OutputSpec *spec, const Backend *backend, const BackendOptions *options,
               const Batch *largest) {
  double step_cost = cost_of(spec, spec->ues, has(spec, HAS_MAC) ? 1 : largest->slots),
         full = batch_cost(backend, options);
  return (Pace){(uint32_t)fmin(ceil(LEAST_STEP_SHARE * full / step_cost), largest->drops), largest->drops,
                full / BATCH_S / cost_of(spec, spec->ues, simulated_slots(spec))};
}

bool ends_drops(const OutputSpec *spec, const Batch *batch) {
  return ends_slots(spec, batch) && batch->first_ue + batch->ues == spec->ues;
}

// As large as may be, from where it starts. None spans the end of the warm-up.
static Batch filled(const OutputSpec *spec, const Batch *largest, Drops drops, Batch batch) {
  uint32_t end_slot = batch.first_slot < spec->warmup_slots ? spec->warmup_slots : simulated_slots(spec);
  batch.drops = min_u32(largest->drops, drops.first + drops.count - batch.first_drop);
  batch.ues = min_u32(largest->ues, spec->ues - batch.first_ue);
  batch.slots = min_u32(largest->slots, end_slot - batch.first_slot);
  return with_stride(spec, batch);
}

Batch first_batch(const OutputSpec *spec, const Batch *largest, Drops drops) {
  return filled(spec, largest, drops, (Batch){.first_drop = drops.first});
}

Batch next_batch(const OutputSpec *spec, const Batch *largest, Drops drops, const Batch *batch) {
  Batch next = {.first_drop = batch->first_drop};
  if (ends_drops(spec, batch)) {
    next.first_drop += batch->drops;
  } else if (ends_slots(spec, batch)) {
    next.first_ue = batch->first_ue + batch->ues;
  } else {
    next.first_ue = batch->first_ue;
    next.first_slot = batch->first_slot + batch->slots;
  }
  return filled(spec, largest, drops, next);
}

double share_done(const OutputSpec *spec, Drops drops, const Batch *batch) {
  double slots = spec->slots ? (double)(batch->first_slot + batch->slots) / simulated_slots(spec) : 1;
  double ues = (batch->first_ue + batch->ues * slots) / spec->ues;
  return (batch->first_drop - drops.first + batch->drops * ues) / drops.count;
}
