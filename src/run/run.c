#include "run/run.h"

#include "base/clock.h"
#include "base/host_memory.h"
#include "engine/batching.h"
#include "run/model_ranges.h"
#include "run/ranks.h"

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

bool check_batches(Run *run, const RunContext *context, Error *error) {
  const BackendOptions *options = &context->options.backend;
  Batch largest;
  if (!choose_backend(&run->job.plan, options, &run->backend, NULL, error) ||
      !plan_batches(&run->job.plan, run->backend.backend, options, &largest, error))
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

// The backend is tried first, so that a mistake in naming it does not cost a checkpoint.
static bool open_output(Run *run, const char *path, const RunContext *context, Error *error) {
  Destination destination = destination_at(path, context);
  run->record.ranks = ranks_for(&run->job, &context->transport);
  if (!(run->ranks = allocate((size_t)run->record.ranks, sizeof *run->ranks, error)) ||
      (destination.replace &&
       !choose_backend(&run->job.plan, &context->options.backend, &run->backend, NULL, error)) ||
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
  for (int i = 1; i < run->record.ranks; i++)
    if (strcmp(ranks[i].backend.text, ranks->backend.text) != 0)
      warn(callbacks, "rank %d on %s used the %s backend, and rank 0 %s", i, ranks[i].host.text,
           ranks[i].backend.text, ranks->backend.text);
  run->record = (RunRecord){ranks->backend, ranks->device, run->record.ranks, run->output.now.simulation_s,
                            run->record.total_s + clock_seconds() - start_s};
  return output_finish(&run->output, &run->summary, &run->record, error);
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
  bool done =
      run_on_ranks(&run->job, &run->output, context, run->ranks, error) && // drop, schedule, interfere
      output_write_totals(&run->output, error) &&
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
