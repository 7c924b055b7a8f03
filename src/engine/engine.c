#include "engine/engine.h"

#include "base/clock.h"
#include "engine/batching.h"
#include "engine/runner.h"
#include "engine/tally.h"
#include "results/victim_sinks.h"

static void queue_batch(const Runner *runner, const Batch *batch, int buffer) {
  if (batch->first_slot == 0)
    queue_drop(runner, batch, buffer);
  if (batch->slots)
    queue_slots(runner, batch, buffer);
  queue_download(runner, batch, buffer);
}

static bool collect_batch(const Runner *runner, Tally *tally, const Batch *batch, int buffer,
                          const Sink *sink, Error *error) {
  const Job *job = runner->job;
  Results results;
  if (!await_results(runner, batch, buffer, &results, error))
    return false;
  tally_add(tally, batch, &results);
  return (batch->first_slot > 0 || write_fields(job, batch, FROM_DROP, &results, sink, error)) &&
         (batch->first_slot < job->loop.warmup_slots ||
          write_fields(job, batch, FROM_SLOTS, &results, sink, error)) &&
         (!ends_drops(job, batch) || job->is_map ||
          (write_fields(job, batch, FROM_LOOP, &results, sink, error) &&
           tally_write(tally, batch, &results, sink, error)));
}

// The next batch is queued before this one is collected, so the device computes while the host writes.
static bool run_batches(const Runner *runner, Tally *tally, const Sink *sink, const Observer *observer,
                        Error *error) {
  Batch batch = first_batch(runner->job, &runner->largest);
  queue_batch(runner, &batch, 0);
  for (int buffer = 0; batch.drops; buffer = 1 - buffer) {
    Batch next = next_batch(runner->job, &runner->largest, &batch);
    if (next.drops)
      queue_batch(runner, &next, 1 - buffer);
    if (!collect_batch(runner, tally, &batch, buffer, sink, error) ||
        (observer && !observer->report(observer->context, share_done(runner->job, &batch), error)))
      return false;
    batch = next;
  }
  return true;
}

static bool run_job(const Job *job, const Backend *backend, const BackendOptions *options, const Sink *sink,
                    const Observer *observer, RunFacts *facts, Error *error) {
  Runner runner;
  Tally tally = {0};
  bool done = runner_open(&runner, job, backend, options, error) &&
              tally_create(&tally, job, runner.largest.drops, error) && write_network(job, sink, error);
  double start = clock_seconds();
  done = done && run_batches(&runner, &tally, sink, observer, error) &&
         (!job->has_matrix ||
          (await_matrix(&runner, error) && tally_write_matrix(&tally, runner.host_matrix, sink, error)));
  *facts = (RunFacts){clock_seconds() - start, tally.links_out_of_range};
  tally_free(&tally);
  runner_close(&runner);
  return done;
}

// One of two runs, which an observer should see as one.
typedef struct {
  const Observer *observer;
  double start, share;
} Part;

static bool report_part(void *context, double share_done, Error *error) {
  const Part *part = context;
  return !part->observer ||
         part->observer->report(part->observer->context, part->start + part->share * share_done, error);
}

bool engine_run(const Job *job, const Backend *backend, const BackendOptions *options, const Sink *sink,
                const Observer *observer, RunFacts *facts, Error *error) {
  if (!job->joint)
    return run_job(job, backend, options, sink, observer, facts, error);
  Victim victim = {job, sink};
  Sink cropped = cropping_sink(&victim), baseline = baseline_sink(&victim);
  Job alone = *job;
  alone.has_aggressors = alone.has_matrix = alone.scenario.output.links = alone.scenario.output.samples =
      false;
  // The larger run goes first, so that a lack of memory shows at once.
  Part first = {observer, 0, job->slots ? 0.75 : 1}, second = {observer, first.share, 1 - first.share};
  RunFacts later = {0};
  bool done =
      run_job(job->joint, backend, options, &cropped, &(Observer){&first, report_part}, facts, error) &&
      (!job->slots ||
       run_job(&alone, backend, options, &baseline, &(Observer){&second, report_part}, &later, error));
  facts->seconds += later.seconds;
  return done;
}
