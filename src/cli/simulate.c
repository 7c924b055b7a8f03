#include "cli/simulate.h"

#include "base/clock.h"

#include "cli/progress.h"
#include "cli/show.h"
#include "engine/backends.h"
#include "store/output.h"

#include <sys/stat.h>
#include <unistd.h>

Phrase default_output(const char *config, const char *ending) {
  const char *slash = config ? strrchr(config, '/') : NULL, *name = slash    ? slash + 1
                                                                    : config ? config
                                                                             : "sectorsim";
  const char *dot = strrchr(name, '.');
  return phrase("%.*s%s", (int)(dot && dot != name ? (size_t)(dot - name) : strlen(name)), name, ending);
}

bool spare_inputs(const Job *job, const char *path, Error *error) {
  const Recipe *recipe = job->scenario.recipe;
  struct stat input, output;
  for (size_t i = 0; i <= recipe->file_count && stat(path, &output) == 0; i++) {
    const char *name = i < recipe->file_count ? recipe->files[i].path : job->scenario.path;
    if (name && stat(name, &input) == 0 && input.st_dev == output.st_dev && input.st_ino == output.st_ino)
      return refuse(error, "the output is the input %s itself. Give -o another name.", name);
  }
  return true;
}

// Better known now than after the last drop.
static bool summary_fits(const Job *job, Error *error) {
  double installed = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
  return installed <= 0 || summary_bytes(job) <= installed ||
         fail(error, "the summary of this job needs %s of host memory, and there are %s. Use fewer drops.",
              phrase_bytes(summary_bytes(job)).text, phrase_bytes(installed).text);
}

bool can_simulate(const Job *job, const char *path, Error *error) {
  return spare_inputs(job, path, error) && summary_fits(job, error);
}

void warn_of_ranges(const Job *job, uint64_t links) {
  if (links)
    warn("%llu of %.0f links are outside the distance range of propagation.model = %s; its formulas are "
         "applied as they are",
         (unsigned long long)links, (double)job->drops * job->ues * job->sectors,
         scenario_value(&job->scenario, "propagation.model").text);
}

static void show_run(const Arguments *arguments, const Job *job, const Outcome *outcome, const char *path) {
  const Summary *summary = &outcome->summary;
  const BackendEntry *entry = &outcome->entry;
  if (arguments->json) {
    Json json = {0};
    json_object(&json, NULL);
    json_text(&json, "output", path);
    json_text(&json, "backend", entry->name);
    json_text(&json, "device", entry->status.detail);
    size_as_json(&json, job);
    json_number(&json, "simulation_s", outcome->facts.seconds);
    summary_as_json(&json, job, summary);
    json_end(&json);
  } else if (!arguments->quiet) {
    printf("%s\nBackend %s (%s): %s", describe_size(job).text, entry->name, entry->status.detail,
           phrase_duration(outcome->facts.seconds).text);
    if (job->slots)
      printf(", %s samples/s", phrase_count(job_samples(job) / outcome->facts.seconds).text);
    printf("\n\n");
    print_summary(job, summary);
    printf("\nWrote %s\n", path);
  }
}

static bool simulate(const Arguments *arguments, const Job *job, Output *output, const Observer *observer,
                     Summary *summary, BackendEntry *entry, RunFacts *facts, Error *error) {
  Phrase remark;
  if (!choose_backend(arguments->backend, &arguments->device, entry, &remark, error))
    return false;
  if (remark.text[0])
    note("%s", remark.text);
  Sink sink = output_sink(output);
  Source source = output_source(output);
  return engine_run(job, entry->backend, &arguments->device, &sink, observer, facts, error) &&
         summarise(summary, job, &source, host_threads(&arguments->device), error);
}

bool simulate_into(const Arguments *arguments, const Job *job, const char *path, Outcome *outcome,
                   Error *error) {
  double start_s = clock_seconds();
  Progress progress;
  Observer observer = progress_begin(&progress, arguments->quiet);
  Output output = {0};
  BackendEntry *entry = &outcome->entry;
  bool done = output_create(&output, job, path, arguments->force, error) &&
              simulate(arguments, job, &output, &observer, &outcome->summary, entry, &outcome->facts, error);
  progress_end(&progress);
  if (done) {
    RunRecord record = {entry->name, entry->status.detail, outcome->facts.seconds, clock_seconds() - start_s};
    done = output_finish(&output, job, &outcome->summary, &record, error);
  }
  output_close(&output);
  return done;
}

bool simulate_to_file(const Arguments *arguments, const Job *job, const char *ending, Error *error) {
  Phrase fallback = default_output(job->scenario.path, ending);
  const char *path = arguments->output ? arguments->output : fallback.text;
  Outcome outcome;
  if (!can_simulate(job, path, error) || !simulate_into(arguments, job, path, &outcome, error))
    return false;
  warn_of_ranges(job, outcome.facts.links_out_of_range);
  show_run(arguments, job, &outcome, path);
  return true;
}
