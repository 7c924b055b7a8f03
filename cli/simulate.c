#include "cli/simulate.h"

#include "base/clock.h"
#include "base/host_memory.h"
#include "cli/progress.h"
#include "cli/show.h"
#include "cli/stop_signal.h"
#include "run/rank_root.h"

#include <stdlib.h>
#include <sys/stat.h>

ShortText default_output(const char *config, const char *ending) {
  const char *slash = config ? strrchr(config, '/') : NULL, *name = slash    ? slash + 1
                                                                    : config ? config
                                                                             : "sectorsim";
  const char *dot = strrchr(name, '.');
  return textf("%.*s%s", (int)(dot && dot != name ? (size_t)(dot - name) : strlen(name)), name, ending);
}

static bool refuse_overwriting(const Job *job, const char *path, const char *ending, Error *error) {
  const InputBundle *inputs = job->scenario.inputs;
  char *target = path_with(path, ending, error);
  struct stat input, output;
  bool exists = target && stat(target, &output) == 0;
  free(target);
  for (size_t i = 0; exists && i <= inputs->file_count; i++) {
    const char *name = i < inputs->file_count ? inputs->files[i].path : job->scenario.path;
    if (name && stat(name, &input) == 0 && input.st_dev == output.st_dev && input.st_ino == output.st_ino)
      return refuse(error, "the output%s is the input %s itself. Give -o another name.",
                    *ending ? "'s working file" : "", name);
  }
  return error->status == STATUS_OK;
}

bool refuse_overwriting_inputs(const Job *job, const char *path, Error *error) {
  return refuse_overwriting(job, path, "", error) && refuse_overwriting(job, path, PARTIAL_ENDING, error) &&
         refuse_overwriting(job, path, CHECKPOINT_ENDING, error);
}

// The summary's need is better known now than after the last drop.
bool can_simulate(const Job *job, const char *path, Error *error) {
  return refuse_overwriting_inputs(job, path, error) &&
         host_memory_fits(summary_bytes(job), "the summary of this job",
                          job->is_map ? "Use fewer pixels." : "Use fewer drops.", error);
}

void warn_of_ranges(const Job *job, uint64_t links) {
  if (links)
    warn("%llu of %.0f links are outside the distance range of propagation.model = %s; its formulas are "
         "applied as they are",
         (unsigned long long)links, (double)job->drops * job->ues * job->sectors,
         scenario_value(&job->scenario, "propagation.model").text);
}

static void ranks_as_json(Json *json, const Outcome *outcome) {
  json_array(json, "ranks");
  for (int i = 0; i < outcome->record.ranks; i++) {
    const RankRecord *rank = &outcome->ranks[i];
    json_object(json, NULL);
    json_text(json, "host", rank->host.text);
    json_text(json, "backend", rank->backend.text);
    json_text(json, "device", rank->device.text);
    json_number(json, "gpu", rank->gpu < 0 ? NAN : (double)rank->gpu);
    json_number(json, "drops", (double)rank->tasks);
    json_end(json);
  }
  json_end(json);
}

static void print_speed(const Job *job, const Outcome *outcome) {
  const RunRecord *record = &outcome->record;
  printf("Backend %s (%s)%s: %s", record->backend.text, record->device.text,
         record->ranks > 1 ? textf(", %d ranks", record->ranks).text : "",
         duration_text(record->simulation_s).text);
  if (job->slots)
    printf(", %s samples/s", count_text(job_samples(job) / record->simulation_s).text);
  printf("\n");
}

// With `auto`, a node whose GPU has failed would otherwise go unnoticed.
static void warn_of_mixed_backends(const Outcome *outcome) {
  for (int i = 1; i < outcome->record.ranks; i++) {
    const RankRecord *rank = &outcome->ranks[i];
    if (strcmp(rank->backend.text, outcome->record.backend.text) != 0)
      warn("rank %d on %s used the %s backend, and rank 0 %s", i, rank->host.text, rank->backend.text,
           outcome->record.backend.text);
  }
}

static void show_run(const Arguments *arguments, const Job *job, const Outcome *outcome, const char *path) {
  if (arguments->json) {
    Json json = {0};
    json_object(&json, NULL);
    json_text(&json, "output", path);
    json_text(&json, "backend", outcome->record.backend.text);
    json_text(&json, "device", outcome->record.device.text);
    size_as_json(&json, job);
    json_number(&json, "simulation_s", outcome->record.simulation_s);
    json_number(&json, "resumed_share", outcome->resumed_share);
    ranks_as_json(&json, outcome);
    summary_as_json(&json, job, &outcome->summary);
    json_end(&json);
  } else if (!arguments->quiet) {
    printf("%s\n", describe_size(job).text);
    print_speed(job, outcome);
    printf("\n");
    print_summary(job, &outcome->summary);
    printf(outcome->ranks ? "\nWrote %s\n" : "\n%s was finished already\n", path);
  }
}

static bool simulate(const Arguments *arguments, Output *output, double start_s, Outcome *outcome,
                     Error *error) {
  RunOptions run_options = {textf("%s", arguments->backend), arguments->device, arguments->device_given,
                            arguments->checkpoint_s};
  double earlier_s = output->now.simulation_s;
  outcome->resumed_share = output->saved_share;
  if (output->saved_tasks)
    note("%s: going on from %.1f%%", output->staged.path, 100 * output->saved_share);
  Progress progress;
  Observer observer = progress_begin(&progress, output->saved_share, arguments->quiet);
  bool whole = run_on_ranks(output, &run_options, &observer, outcome->ranks, error);
  progress_end(&progress);
  if (!whole || !output_summarise(output, &outcome->summary, host_threads(&arguments->device), error))
    return false;
  outcome->record = (RunRecord){outcome->ranks->backend, outcome->ranks->device, ranks_for(output->job),
                                output->now.simulation_s, earlier_s + clock_seconds() - start_s};
  outcome->links_out_of_range = output->now.totals.links_out_of_range;
  warn_of_mixed_backends(outcome);
  return output_finish(output, &outcome->summary, &outcome->record, error);
}

bool simulate_into(const Arguments *arguments, const Job *job, const Destination *destination,
                   Outcome *outcome, Error *error) {
  double start_s = clock_seconds();
  *outcome = (Outcome){.ranks = allocate((size_t)ranks_for(job), sizeof *outcome->ranks, error)};
  catch_stop_signals();
  Output output = {0};
  bool opened = outcome->ranks && output_open(&output, job, destination, error);
  bool done = opened && simulate(arguments, &output, start_s, outcome, error);
  if (opened && !done)
    output_save(&output, error);
  outcome->saved_share = output.saved_share;
  output_close(&output);
  return done;
}

// The backend is tried first, so that a slip in naming it does not cost a checkpoint.
static bool reach_outcome(const Arguments *arguments, const Job *job, const Destination *destination,
                          Outcome *outcome, Error *error) {
  bool finished;
  if (!can_simulate(job, destination->path, error) ||
      !check_existing_output(destination, job, &finished, error))
    return false;
  outcome->resumed_share = finished;
  if (finished)
    return output_read_summary(destination->path, job, &outcome->summary, &outcome->record,
                               host_threads(&arguments->device), error);
  return (!destination->replace || choose_backend(arguments->backend, &arguments->device, &(BackendEntry){0},
                                                  &(ShortText){""}, error)) &&
         simulate_into(arguments, job, destination, outcome, error);
}

bool simulate_to_file(const Arguments *arguments, const Job *job, const char *ending, Error *error) {
  ShortText fallback = default_output(job->scenario.path, ending);
  const char *path = arguments->output ? arguments->output : fallback.text;
  Outcome outcome = {0};
  bool done = reach_outcome(arguments, job, &(Destination){path, arguments->force, arguments->resume},
                            &outcome, error);
  if (done) {
    warn_of_ranges(job, outcome.links_out_of_range);
    show_run(arguments, job, &outcome, path);
  } else if (outcome.saved_share > 0) {
    error_append(error, "%.1f%% is saved, and the same command with --resume goes on from there.",
                 100 * outcome.saved_share);
  }
  free(outcome.ranks);
  return done;
}
