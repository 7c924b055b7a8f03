#include "engine/benchmark.h"

#include "base/clock.h"
#include "base/hash.h"
#include "engine/batching.h"
#include "engine/engine.h"
#include "engine/link_model.h"

#include <stdlib.h>

enum { REPEATS = 7, CHECKED_DROPS = 2, CHECKED_SLOTS = 5, CHECKED_WARMUP = 6, LONE_SLOTS = 500 };
#define CHECKED_SAMPLES 2e7
#define MIN_TIMED_SECONDS 0.02

// The first drops and slots, with their samples. It shares the plan's tables.
static Job start_of(const RunPlan *plan) {
  OutputSpec spec = plan->spec;
  spec.drops = min_u32(spec.drops, CHECKED_DROPS);
  spec.slots = min_u32(spec.slots, CHECKED_SLOTS);
  spec.warmup_slots = min_u32(spec.warmup_slots, CHECKED_WARMUP);
  double samples_per_ue = (double)spec.drops * fmax(simulated_slots(&spec), 1) * slot_cost_per_ue(&spec);
  if (!has(&spec, HAS_AGGRESSORS) && !has(&spec, HAS_SNAPSHOTS)) // the aggressors' UEs come last
    spec.ues = (uint32_t)fmin(spec.ues, fmin(fmax(CHECKED_SAMPLES / samples_per_ue, TILE_UES + 1), 1000));
  spec.contents |= HAS_SAMPLES;
  return (Job){.plan = plan_for(plan, spec), .output = spec};
}

// A sum for each field, over hashes of its values and their places, so that batches may come in any order.
typedef struct {
  const OutputSpec *spec;
  uint64_t *sums;
} Checksums;

static bool add_checksums(void *context, const Field *field, const Slab *slab, const void *values,
                          Error *error) {
  (void)error;
  const Checksums *checksums = context;
  Batch all = whole_batch(checksums->spec);
  Slab whole = field_slab(field, checksums->spec, &all);
  for (size_t i = 0, size = type_size(field->type); i < slab->values; i++) {
    uint64_t hash = hash_more(EMPTY_HASH, (const char *)values + i * size, size),
             place = place_in_slab(&whole, slab, i);
    checksums->sums[field - fields] += hash_more(hash, &place, sizeof place);
  }
  return true;
}

static bool take_checksums(uint64_t *sums, const Job *job, const Backend *backend,
                           const BackendOptions *options, Error *error) {
  Sink sink = {&(Checksums){&job->output, sums}, add_checksums};
  Engine engine;
  JobTotals totals;
  bool done = engine_open(&engine, job, backend, options, error) &&
              engine_run(&engine, (TaskRange){0, job->output.drops}, &sink, NULL, &totals, error) &&
              job_totals_write(&totals, &job->output, &sink, error);
  engine_close(&engine);
  return done;
}

bool check_backend(const RunPlan *plan, const Backend *backend, const BackendOptions *options, Error *error) {
  Job start = start_of(plan);
  uint64_t *sums = allocate(2 * field_count, sizeof *sums, error);
  bool same = sums && take_checksums(sums, &start, &reference_backend, options, error) &&
              take_checksums(sums + field_count, &start, backend, options, error);
  for (size_t i = 0; same && i < field_count; i++)
    same = sums[i] == sums[field_count + i] ||
           fail(error, "the %s backend differs from the reference in %s", backend->name, fields[i].path);
  free(sums);
  return same;
}

static int compare_doubles(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// A step that is over quickly is queued several times, so that waking the host does not count.
static bool median_seconds(const Runner *runner, void (*queue)(const Runner *, const Batch *, int),
                           const Batch *batch, double *median, Error *error) {
  double seconds[1 + REPEATS];
  int calls = 1;
  for (int repeat = 0; repeat <= REPEATS; repeat++) {
    double start = clock_seconds();
    for (int call = 0; call < calls; call++)
      queue(runner, batch, 0);
    if (!await_device(runner, error))
      return false;
    seconds[repeat] = (clock_seconds() - start) / calls;
    calls = (int)fmin(ceil(MIN_TIMED_SECONDS / seconds[repeat]), 1000);
  }
  qsort(seconds + 1, REPEATS, sizeof *seconds, compare_doubles); // the first was the warm-up
  *median = seconds[1 + REPEATS / 2];
  return true;
}

static bool time_drop(const RunPlan *plan, const Backend *backend, const BackendOptions *options,
                      Speed *speed, Error *error) {
  // One slot, so that the links are stored and the batch holds as many drops as it can.
  RunPlan brief = *plan;
  brief.spec.slots = min_u32(plan->spec.slots, 1);
  brief.spec.contents &=
      ~(uint64_t)(HAS_MAC | HAS_TDD | HAS_CROSS_LINKS | HAS_STEPPED_LEAKAGE) & ~OF_UPLINK(~0u);
  Runner runner;
  double seconds;
  bool timed = runner_open(&runner, &brief, backend, options, error) &&
               median_seconds(&runner, queue_drop, &runner.largest, &seconds, error);
  if (timed)
    speed->links_per_s = (double)runner.largest.drops * runner.largest.ues * plan->spec.sectors / seconds;
  runner_close(&runner);
  return timed;
}

// A scheduled job is timed on the batch of slots that follows the first, repeated.
static bool time_slots(const RunPlan *plan, const Backend *backend, const BackendOptions *options,
                       double *slots_per_s, double *fma_per_s, Error *error) {
  RunPlan unwarmed = *plan;
  unwarmed.spec.warmup_slots = 0;
  Runner runner;
  bool timed = runner_open(&runner, &unwarmed, backend, options, error);
  if (timed) {
    Batch batch = runner.largest;
    double seconds = 1;
    *fma_per_s = backend->device->fma_rate(runner.session);
    queue_drop(&runner, &batch, 0);
    if (has(&plan->spec, HAS_MAC)) {
      queue_slots(&runner, &batch, 0);
      batch.first_slot = batch.slots;
    }
    timed = await_device(&runner, error) &&
            (!plan->spec.slots || median_seconds(&runner, queue_slots, &batch, &seconds, error));
    *slots_per_s = (double)batch.drops * batch.slots * batch.ues / plan->spec.ues / seconds;
  }
  runner_close(&runner);
  return timed;
}

bool time_backend(const RunPlan *plan, const Backend *backend, const BackendOptions *options, Speed *speed,
                  Error *error) {
  *speed = (Speed){.fma_per_sample =
                       plan->link_model->fma_per_sample ? plan->link_model->fma_per_sample(plan) : NAN};
  RunPlan lone = *plan;
  lone.spec.drops = 1;
  lone.spec.slots = min_u32(plan->spec.slots, LONE_SLOTS);
  bool timed = time_slots(plan, backend, options, &speed->slots_per_s, &speed->fma_per_s, error) &&
               (!has(&plan->spec, HAS_MAC) ||
                time_slots(&lone, backend, options, &speed->lone_slots_per_s, &speed->fma_per_s, error)) &&
               time_drop(plan, backend, options, speed, error);
  speed->samples_per_s = speed->slots_per_s * plan->spec.ues * plan->spec.sectors * plan->spec.rbs;
  return timed;
}
