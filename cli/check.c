// sectorsim check
#include "cli/command.h"
#include "cli/show.h"
#include "engine/backends.h"
#include "engine/batching.h"

static bool check(const Arguments *arguments, const Job *job, Error *error) {
  BackendEntry entry;
  ShortText remark;
  Batch batch;
  if (!choose_backend(arguments->backend, &arguments->device, &entry, &remark, error) ||
      !plan_batches(joint_job(job), entry.backend, &arguments->device, &batch, error))
    return false;
  double working = (double)working_bytes(joint_job(job), &batch);
  if (arguments->json) {
    Json json = {0};
    json_object(&json, NULL);
    size_as_json(&json, job);
    json_text(&json, "backend", entry.name);
    json_number(&json, "working_bytes", working);
    json_number(&json, "summary_bytes", summary_bytes(job));
    json_number(&json, "output_bytes", stored_bytes(job));
    json_text(&json, "config", job->scenario.inputs->config_text);
    json_end(&json);
  } else if (!arguments->quiet) {
    // The rest is comments, so that the whole can be saved as a config.
    printf("%s\n# Job: %s; %s samples\n", job->scenario.inputs->config_text, describe_size(job).text,
           count_text(job_samples(job)).text);
    printf("# Memory: %s on backend %s (%s), and %s on the host for the summary\n", bytes_text(working).text,
           entry.name, entry.status.detail, bytes_text(summary_bytes(job)).text);
    printf("# Output: %s\n", bytes_text(stored_bytes(job)).text);
  }
  return true;
}

const Command check_command = {.name = "check",
                               .usage = "[CONFIG]",
                               .summary =
                                   "Validate a config, and print it resolved with the job's size and memory",
                               .options = OPTION_SET | OPTION_BACKEND,
                               .max_operands = 1,
                               .with_job = check};
