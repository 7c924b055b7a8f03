#include "engine/benchmark.h"

#include "base/clock.h"
#include "engine/cpu_backends.h"
#include "engine/engine.h"
#include "engine/runner.h"
#include "results/memory_sink.h"

#include <stdlib.h>

enum { REPEATS = 7, CHECKED_DROPS = 2, CHECKED_SLOTS = 5, CHECKED_WARMUP = 6, LONE_SLOTS = 500 };
#define CHECKED_SAMPLES 2e7
#define MIN_TIMED_SECONDS 0.02

// A borrowed copy: it shares the job's tables, and is not to be freed.
static Job start_of(const Job *job) {
  Job start = *job;
  start.drops = min_u32(job->drops, CHECKED_DROPS);
  start.slots = min_u32(job->slots, CHECKED_SLOTS);
  start.mac.warmup_slots = min_u32(job->mac.warmup_slots, CHECKED_WARMUP);
  double samples_per_ue = (double)start.drops * fmax(simulated_slots(&start), 1) * job->sectors * job->rbs;
  if (!job->has_aggressors) // their UEs come last
    start.ues = (uint32_t)fmin(job->ues, fmin(fmax(CHECKED_SAMPLES / samples_per_ue, TILE_UES + 1), 1000));
  start.scenario.output.samples = true;
  return start;
}

static bool run_in_memory(MemoryResults *results, const Job *job, const Backend *backend,
                          const BackendOptions *options, Error *error) {
  Sink sink = memory_sink(results);
  Engine engine = {0};
  JobTotals totals;
  bool done = memory_results_create(results, job, error) &&
              engine_open(&engine, job, backend, options, error) &&
              engine_run(&engine, (TaskRange){0, job->drops}, &sink, NULL, &totals, error) &&
              job_totals_write(&totals, job, &sink, error);
  engine_close(&engine);
  return done;
}

bool check_backend(const Job *job, const Backend *backend, const BackendOptions *options, Error *error) {
  Job start = start_of(job);
  MemoryResults expected = {0}, actual = {0};
  bool ran = run_in_memory(&expected, &start, &reference_backend, options, error) &&
             run_in_memory(&actual, &start, backend, options, error);
  const Field *difference = ran ? first_difference(&expected, &actual) : NULL;
  memory_results_free(&expected);
  memory_results_free(&actual);
  return ran && (!difference || fail(error, "the %s backend differs from the reference in %s", backend->name,
                                     difference->path));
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

static bool time_drop(const Job *job, const Backend *backend, const BackendOptions *options, Speed *speed,
                      Error *error) {
  // One slot, so that the links are stored and the batch holds as many drops as it can.
  Job brief = *job;
  brief.slots = min_u32(job->slots, 1);
  brief.mac.scheduled = false;
  Runner runner;
  double seconds;
  bool timed = runner_open(&runner, &brief, backend, options, error) &&
               median_seconds(&runner, queue_drop, &runner.largest, &seconds, error);
  if (timed)
    speed->links_per_s = (double)runner.largest.drops * runner.largest.ues * job->sectors / seconds;
  runner_close(&runner);
  return timed;
}

// The closed loop is timed on the slots that follow a first batch, as if they came again and again.
static bool time_slots(const Job *job, const Backend *backend, const BackendOptions *options,
                       double *slots_per_s, double *fma_per_s, Error *error) {
  Job unwarmed = *job;
  unwarmed.mac.warmup_slots = 0;
  Runner runner;
  bool timed = runner_open(&runner, &unwarmed, backend, options, error);
  if (timed) {
    Batch batch = runner.largest;
    double seconds = 1;
    *fma_per_s = backend->device->fma_rate(runner.session);
    queue_drop(&runner, &batch, 0);
    if (job->mac.scheduled) {
      queue_slots(&runner, &batch, 0);
      batch.first_slot = batch.slots;
    }
    timed = await_device(&runner, error) &&
            (!job->slots || median_seconds(&runner, queue_slots, &batch, &seconds, error));
    *slots_per_s = (double)batch.drops * batch.slots * batch.ues / job->ues / seconds;
  }
  runner_close(&runner);
  return timed;
}

bool time_backend(const Job *job, const Backend *backend, const BackendOptions *options, Speed *speed,
                  Error *error) {
  // Two a tap, since RBs at -f and +f share their products; six to form, square, scale and add H.
  *speed = (Speed){.fma_per_sample = 2.0 * job->fading.tap_count + 6};
  Job lone = *job;
  lone.drops = 1;
  lone.slots = min_u32(job->slots, LONE_SLOTS);
  bool timed = time_slots(job, backend, options, &speed->slots_per_s, &speed->fma_per_s, error) &&
               (!job->mac.scheduled ||
                time_slots(&lone, backend, options, &speed->lone_slots_per_s, &speed->fma_per_s, error)) &&
               time_drop(job, backend, options, speed, error);
  speed->samples_per_s = speed->slots_per_s * job->ues * job->sectors * job->rbs;
  return timed;
}
