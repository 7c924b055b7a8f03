#include "run/run.h"

#include "base/clock.h"
#include "base/host_memory.h"
#include "engine/batching.h"
#include "run/devices.h"
#include "run/model_ranges.h"

#include <stdlib.h>

static bool interferer_shares_last_mast(const LargeScale *model) {
  const Sector *first = model->sectors + model->aggressors.first_external;
  return model->aggressors.first_external < model->sector_count && first->site == first[-1].site &&
         first->position.height_m == first[-1].position.height_m;
}

// For Scenario.correction: those that only the plan shows.
static const char *corrected_result(const Job *job) {
  const LargeScale *model = &job->plan.large_scale;
  if (model->wrap_around && !model->uplink && interferer_shares_last_mast(model))
    return "the path of an interferer at the last sector's position";
  return has(&job->output, HAS_MAC | HAS_FILES) ? "the outage under FTP" : NULL;
}

bool load_and_plan(Run *run, const ConfigSource *source, Planner *plan, const Callbacks *callbacks,
                   Error *error) {
  memset(run, 0, sizeof *run);
  if (!network_load(&run->network, source, callbacks, error) ||
      !plan(&run->job, &run->network, callbacks, error))
    return false;
  if (!run->network.scenario.correction)
    run->network.scenario.correction = corrected_result(&run->job);
  return true;
}

void run_free(Run *run) {
  output_close(&run->output);
  summary_free(&run->summary);
  job_free(&run->job);
  network_free(&run->network);
  free(run->ranks);
}

// The first device comes last, so that its backend stays in the run. `largest` may be NULL.
static bool try_devices(Run *run, const RunContext *context, Batch *largest, Error *error) {
  int devices = devices_for(&run->job, context);
  for (int index = devices - 1; index >= 0; index--) {
    RunContext own = device_context(context, index, devices);
    BackendOptions options = devices > 1 ? rank_options(&own) : context->options.backend;
    if (!choose_backend(&run->job.plan, &options, &run->backend, NULL, error) ||
        (largest && !plan_batches(&run->job.plan, run->backend.backend, &options, largest, error)))
      return false;
  }
  return true;
}

bool check_batches(Run *run, const RunContext *context, Error *error) {
  Batch largest;
  if (!check_node(&run->job, context, error) || !try_devices(run, context, &largest, error))
    return false;
  run->working_bytes = working_bytes(&run->job.plan, &largest);
  return true;
}

static Destination destination_at(const char *path, const RunContext *context) {
  return (Destination){path, context->options.force, context->options.resume};
}

// A lack of memory for the summary is better known now than after the last drop.
bool check_destination(Run *run, const char *path, const RunContext *context, Error *error) {
  const OutputSpec *spec = &run->job.output;
  Destination destination = destination_at(path, context);
  return (!path || check_inputs_are_kept(&run->network.scenario, path, error)) &&
         host_memory_fits(summary_bytes(spec) +
                              (path ? (double)(task_count(spec) * sizeof(uint64_t)) : stored_bytes(spec)),
                          path ? "the summary of this job" : "the result of this job",
                          has(spec, HAS_RASTERS) ? "Use fewer pixels." : "Use fewer drops.", error) &&
         check_existing_output(&destination, &run->network.scenario, &run->was_finished, &context->callbacks,
                               error);
}

bool read_finished(Run *run, const char *path, const RunContext *context, Error *error) {
  run->resumed_share = 1;
  return output_open_finished(&run->output, &run->network, &run->job.output, path, &run->record, error) &&
         output_summarise(&run->output, &run->summary, host_threads(&context->options.backend),
                          &context->callbacks, error);
}

static void note_idle_devices(const Run *run, const RunContext *context) {
  int named = count_devices(&context->options.backend);
  if (run->record.ranks == 1 && run->devices < named)
    note(&context->callbacks, "this job uses %d of the %d devices, as %s", run->devices, named,
         has(&run->job.output, HAS_RASTERS) ? "a map is not shared" : "each needs a drop of its own");
}

// The backend is tried first, so that a mistake in naming it does not cost a checkpoint.
static bool open_output(Run *run, const char *path, const RunContext *context, Error *error) {
  Destination destination = destination_at(path, context);
  run->record.ranks = ranks_for(&run->job, &context->transport);
  run->devices = devices_for(&run->job, context);
  note_idle_devices(run, context);
  if (!(run->ranks = allocate((size_t)record_count(run), sizeof *run->ranks, error)) ||
      !check_node(&run->job, context, error) ||
      (destination.replace && !try_devices(run, context, NULL, error)) ||
      !may_continue(&context->callbacks, error) ||
      !output_open(&run->output, &run->network, &run->job.output, &destination, &context->callbacks, error))
    return false;
  run->resumed_share = run->output.saved_share;
  run->record.total_s = run->output.now.simulation_s;
  if (run->output.saved_tasks)
    note(&context->callbacks, "%s: going on from %.1f%%", path, 100 * run->resumed_share);
  return true;
}

// With `auto`, a node whose GPU has failed would otherwise go unnoticed.
static bool finish_output(Run *run, double start_s, const Callbacks *callbacks, Error *error) {
  const RankRecord *ranks = run->ranks;
  const char *kind = run->devices > 1 ? "logical device" : "rank";
  for (int i = 1; i < record_count(run); i++)
    if (strcmp(ranks[i].backend.text, ranks->backend.text) != 0)
      warn(callbacks, "%s %d on %s used the %s backend, and %s 0 %s", kind, i, ranks[i].host.text,
           ranks[i].backend.text, kind, ranks->backend.text);
  run->record = (RunRecord){ranks->backend, ranks->device, run->record.ranks, run->output.now.simulation_s,
                            run->record.total_s + clock_seconds() - start_s};
  return output_finish(&run->output, &run->summary, &run->record, error);
}

// Drop, schedule and interfere.
static bool run_tasks(Run *run, const RunContext *context, Error *error) {
  return run->devices > 1 ? run_on_devices(&run->job, &run->output, context, run->devices, run->ranks, error)
                          : run_on_ranks(&run->job, &run->output, context, run->ranks, error);
}

bool simulate(Run *run, const ConfigSource *source, Planner *plan, const char *path,
              const RunContext *context, Error *error) {
  if (!load_and_plan(run, source, plan, &context->callbacks, error) ||
      !check_destination(run, path, context, error))
    return false;
  if (path)
    warn_of_ending(path, "an HDF5 file", &context->callbacks);
  if (run->was_finished)
    return read_finished(run, path, context, error);
  warn_of_heights(&run->job, &context->callbacks);
  double start_s = clock_seconds();
  if (!open_output(run, path, context, error))
    return false;
  bool done = run_tasks(run, context, error) && output_write_totals(&run->output, error) &&
              output_summarise(&run->output, &run->summary, host_threads(&context->options.backend),
                               &context->callbacks, error) &&
              finish_output(run, start_s, &context->callbacks, error);
  if (!done && run->output.staged.partial)
    output_save(&run->output, error);
  return done;
}

bool warn_of_ranges(const Run *run, const Callbacks *callbacks) {
  return warn_of_distances(&run->job, run->output.now.totals.links_out_of_range, callbacks);
}
