#include "cli/simulate.h"

#include "base/clock.h"

#include "cli/progress.h"
#include "cli/show.h"
#include "engine/backends.h"
#include "store/output.h"

#include <sys/stat.h>
#include <unistd.h>

// In the current folder.
static Phrase default_output(const char *config, const char *ending) {
  const char *slash = config ? strrchr(config, '/') : NULL, *name = slash    ? slash + 1
                                                                    : config ? config
                                                                             : "sectorsim";
  const char *dot = strrchr(name, '.');
  return phrase("%.*s%s", (int)(dot && dot != name ? (size_t)(dot - name) : strlen(name)), name, ending);
}

static bool spare_file(const char *input, const struct stat *output, Error *error) {
  struct stat status;
  return !input || stat(input, &status) != 0 || status.st_dev != output->st_dev ||
         status.st_ino != output->st_ino ||
         refuse(error, "the output is the input %s itself. Give -o another name.", input);
}

static bool spare_inputs(const Job *job, const char *path, Error *error) {
  struct stat output;
  if (stat(path, &output) != 0)
    return true;
  for (const SectorSettings *sector = job->layout.sectors; sector < job->layout.sectors + job->sectors;
       sector++)
    if (antenna_kind(sector) == ANTENNA_PATTERN && !spare_file(sector->antenna, &output, error))
      return false;
  return spare_file(job->scenario.path, &output, error) &&
         spare_file(job->scenario.layout.file, &output, error) &&
         spare_file(job->scenario.ue.file, &output, error);
}

// Better known now than after the last drop.
static bool summary_fits(const Job *job, Error *error) {
  double installed = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
  return installed <= 0 || summary_bytes(job) <= installed ||
         fail(error, "the summary of this job needs %s of host memory, and there are %s. Use fewer drops.",
              phrase_bytes(summary_bytes(job)).text, phrase_bytes(installed).text);
}

static void warn_of_ranges(const Job *job, uint64_t links) {
  if (links)
    warn("%llu of %.0f links are outside the distance range of propagation.model = %s; its formulas are "
         "applied as they are",
         (unsigned long long)links, (double)job->drops * job->ues * job->sectors,
         scenario_value(&job->scenario, "propagation.model").text);
}

static void show_run(const Arguments *arguments, const Job *job, const Summary *summary,
                     const RunRecord *record, const char *path) {
  if (arguments->json) {
    Json json = {0};
    json_object(&json, NULL);
    json_text(&json, "output", path);
    json_text(&json, "backend", record->backend);
    json_text(&json, "device", record->device);
    size_as_json(&json, job);
    json_number(&json, "simulation_s", record->simulation_s);
    summary_as_json(&json, job, summary);
    json_end(&json);
  } else if (!arguments->quiet) {
    printf("%s\nBackend %s (%s): %s", describe_size(job).text, record->backend, record->device,
           phrase_duration(record->simulation_s).text);
    if (job->slots)
      printf(", %s samples/s", phrase_count(job_samples(job) / record->simulation_s).text);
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

bool simulate_to_file(const Arguments *arguments, const Job *job, const char *ending, Error *error) {
  double start_s = clock_seconds();
  Phrase fallback = default_output(job->scenario.path, ending);
  const char *path = arguments->output ? arguments->output : fallback.text;
  Progress progress;
  Observer observer = progress_begin(&progress, arguments->quiet);
  Output output = {0};
  Summary summary;
  BackendEntry entry;
  RunFacts facts;
  bool done = spare_inputs(job, path, error) && summary_fits(job, error) &&
              output_create(&output, job, path, arguments->force, error) &&
              simulate(arguments, job, &output, &observer, &summary, &entry, &facts, error);
  progress_end(&progress);
  if (done) {
    RunRecord record = {entry.name, entry.status.detail, facts.seconds, clock_seconds() - start_s};
    warn_of_ranges(job, facts.links_out_of_range);
    done = output_finish(&output, job, &summary, &record, error);
    if (done)
      show_run(arguments, job, &summary, &record, path);
  }
  output_close(&output);
  return done;
}
