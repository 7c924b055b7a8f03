#include "engine/engine.h"

#include "base/host_memory.h"
#include "engine/batching.h"
#include "results/victim_sinks.h"

static void queue_batch(const Runner *runner, const Batch *batch, int buffer) {
  if (batch->first_slot == 0)
    queue_drop(runner, batch, buffer);
  if (batch->slots)
    queue_slots(runner, batch, buffer);
  queue_download(runner, batch, buffer);
}

static bool collect(const Runner *runner, DropSums *sums, const Batch *batch, int buffer, const Sink *sink,
                    Error *error) {
  const OutputSpec *spec = &runner->plan.spec;
  Results results;
  if (!await_results(runner, batch, buffer, &results, error))
    return false;
  drop_sums_add(sums, batch, &results);
  return (batch->first_slot > 0 || write_fields(spec, batch, FROM_DROP, &results, sink, error)) &&
         (batch->first_slot < spec->warmup_slots ||
          write_fields(spec, batch, FROM_SLOTS, &results, sink, error)) &&
         (!ends_drops(spec, batch) || !has(spec, HAS_DROPS) ||
          (write_fields(spec, batch, FROM_MAC, &results, sink, error) &&
           write_drop_totals(sums, batch, &results, sink, error)));
}

bool collect_batch(Engine *engine, const Batch *batch, int buffer, const Sink *sink, Error *error) {
  return collect(&engine->runner, &engine->sums, batch, buffer, sink, error);
}

// From the pass to the job's output, whose spec in this direction `victim` has.
static Sink fitted_sink(const Engine *engine, Victim *victim) {
  return engine->pass == &engine->job->baseline ? baseline_sink(victim)
         : has(victim->spec, HAS_AGGRESSORS)    ? cropping_sink(victim)
                                                : *victim->sink;
}

static bool collect_directions(Engine *engine, const Batch *batch, int buffer, const Sink *sink,
                               Error *error) {
  Victim victim = {&engine->job->output, sink};
  Sink fitted = fitted_sink(engine, &victim);
  if (!collect_batch(engine, batch, buffer, &fitted, error))
    return false;
  if (!engine->runner.uplink)
    return true;
  OutputSpec spec = uplink_spec(victim.spec);
  Sink renaming = uplink_sink(sink);
  Batch uplink = uplink_batch(engine->pass, batch);
  victim = (Victim){&spec, &renaming};
  fitted = fitted_sink(engine, &victim);
  return collect(engine->runner.uplink, &engine->uplink_sums, &uplink, buffer, &fitted, error);
}

typedef struct {
  const Observer *observer;
  double share_done;
} Standing;

static bool report(void *context, Error *error) {
  const Standing *standing = context;
  return !standing->observer ||
         standing->observer->report(standing->observer->context, standing->share_done, error);
}

// The next batch is queued before this one is collected, so the device computes while the host writes.
static bool run_batches(Engine *engine, Drops drops, const Sink *sink, Standing *standing, Error *error) {
  const Runner *runner = &engine->runner;
  Batch batch = first_batch(&runner->plan.spec, &runner->largest, drops);
  queue_batch(runner, &batch, 0);
  for (int buffer = 0; batch.drops; buffer = 1 - buffer) {
    Batch next = next_batch(&runner->plan.spec, &runner->largest, drops, &batch);
    if (next.drops)
      queue_batch(runner, &next, 1 - buffer);
    standing->share_done = share_done(&runner->plan.spec, drops, &batch);
    if (!collect_directions(engine, &batch, buffer, sink, error) || (next.drops && !report(standing, error)))
      return false;
    batch = next;
  }
  return true;
}

// The host's memory is taken only as it is touched, so a lack of it would show late, as a kill.
static bool fits_host(const Runner *runner, Error *error) {
  const OutputSpec *spec = &runner->plan.spec;
  bool on_host = runner->buffers[0].host == runner->buffers[0].device;
  size_t buffers = on_host ? working_bytes(&runner->plan, &runner->largest)
                           : RESULT_BUFFERS * result_bytes(spec, &runner->largest);
  return host_memory_fits(
      (double)(buffers + drop_sums_bytes(spec, runner->largest.drops) + 2 * matrix_bytes(spec)),
      "a batch of this job", "Use a smaller --memory-limit, or fewer UEs in a drop.", error);
}

static bool open_pass(Engine *engine, const OutputSpec *pass, Error *error) {
  if (engine->pass == pass)
    return true;
  engine_close(engine);
  engine->pass = pass;
  RunPlan plan = plan_for(&engine->job->plan, *pass);
  return runner_open(&engine->runner, &plan, engine->backend, &engine->options, error) &&
         fits_host(&engine->runner, error) &&
         drop_sums_create(&engine->sums, plan.network, pass, engine->runner.largest.drops, error) &&
         (!engine->runner.uplink ||
          drop_sums_create(&engine->uplink_sums, plan.uplink->network, &engine->runner.uplink->plan.spec,
                           engine->runner.largest.drops, error));
}

// The main pass is the larger, so a lack of memory shows at once.
bool engine_open(Engine *engine, const Job *job, const Backend *backend, const BackendOptions *options,
                 Error *error) {
  *engine = (Engine){.job = job, .backend = backend, .options = *options};
  return open_pass(engine, &job->plan.spec, error);
}

void engine_close(Engine *engine) {
  drop_sums_free(&engine->sums);
  drop_sums_free(&engine->uplink_sums);
  runner_close(&engine->runner);
}

void restart_totals(Engine *engine) {
  drop_sums_restart(&engine->sums);
  queue_empty_sums(&engine->runner);
}

bool await_totals(const Engine *engine, JobTotals *totals, Error *error) {
  *totals = engine->pass == &engine->job->baseline
                ? (JobTotals){0}
                : (JobTotals){engine->sums.links_out_of_range, engine->sums.served,
                              engine->runner.host_matrix, false, engine->runner.host_victim_shares};
  return await_sums(&engine->runner, error);
}

bool engine_run(Engine *engine, TaskRange range, const Sink *sink, const Observer *observer,
                JobTotals *totals, Error *error) {
  const Job *job = engine->job;
  const Runner *runner = &engine->runner;
  bool baseline = is_baseline(&job->output, range.first);
  if (!open_pass(engine, baseline ? &job->baseline : &job->plan.spec, error))
    return false;

  Drops drops = {(uint32_t)(range.first % job->output.drops), (uint32_t)range.count};
  restart_totals(engine);
  Standing standing = {observer, 0};
  runner->session->stop_check = (StopCheck){&standing, report};
  bool ran = run_batches(engine, drops, sink, &standing, error);
  runner->session->stop_check = (StopCheck){0};
  return ran && await_totals(engine, totals, error);
}
