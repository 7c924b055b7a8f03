// sectorsim bench
#include "cli/command.h"
#include "cli/show.h"
#include "engine/backends.h"
#include "engine/benchmark.h"

typedef struct {
  BackendEntry entry;
  Speed speed;
} Row;

static double ceiling_share(const Speed *speed) {
  return speed->samples_per_s * speed->fma_per_sample / speed->fma_per_s;
}

// A snapshot is all in the drop step.
static double snapshots_per_s(const OutputSpec *spec, const Speed *speed) {
  return speed->links_per_s / spec->ues / spec->sectors;
}

// For the jobs whose speed is not in samples: snapshots, and the closed loop.
static void print_job_rates(const OutputSpec *spec, const Row *rows, size_t count) {
  bool snapshots = has(spec, HAS_SNAPSHOTS);
  printf("%s\n\n%-10s %s  %s\n", describe_size(spec).text, "backend",
         snapshots ? " snapshots/s" : " network-slots/s  with one drop", "device");
  for (const Row *row = rows; row < rows + count; row++)
    if (!row->entry.status.usable)
      printf("%-10s cannot run: %s\n", row->entry.name, row->entry.status.detail);
    else if (snapshots)
      printf("%-10s %12.0f  %s\n", row->entry.name, snapshots_per_s(spec, &row->speed),
             row->entry.status.detail);
    else
      printf("%-10s %16.0f %14.0f  %s\n", row->entry.name, row->speed.slots_per_s,
             row->speed.lone_slots_per_s, row->entry.status.detail);
  printf("\nEach gave the reference's bits before it was timed.\n");
}

static void print_text(const OutputSpec *spec, const Row *rows, size_t count) {
  printf("%s\n\n%-10s %11s %14s %12s %13s  %s\n", describe_size(spec).text, "backend", "samples/s",
         "of FP32 limit", "FP32 FMA/s", "drop links/s", "device");
  for (const Row *row = rows; row < rows + count; row++)
    if (row->entry.status.usable)
      printf("%-10s %11s %13.0f%% %12s %13s  %s\n", row->entry.name,
             count_text(row->speed.samples_per_s).text, 100 * ceiling_share(&row->speed),
             count_text(row->speed.fma_per_s).text, count_text(row->speed.links_per_s).text,
             row->entry.status.detail);
    else
      printf("%-10s cannot run: %s\n", row->entry.name, row->entry.status.detail);
  printf("\nEach gave the reference's bits before it was timed. The FP32 limit counts %.0f FMA a sample;\n"
         "integer and tensor units can pass it.\n",
         rows[0].speed.fma_per_sample);
}

static void print_json(const OutputSpec *spec, const Row *rows, size_t count) {
  Json json = {0};
  json_object(&json, NULL);
  size_as_json(&json, spec);
  json_array(&json, "backends");
  for (const Row *row = rows; row < rows + count; row++) {
    json_object(&json, NULL);
    json_text(&json, "name", row->entry.name);
    json_flag(&json, "usable", row->entry.status.usable);
    json_text(&json, row->entry.status.usable ? "device" : "reason", row->entry.status.detail);
    if (row->entry.status.usable) {
      json_number(&json, "samples_per_s", row->speed.samples_per_s);
      json_number(&json, "network_slots_per_s", row->speed.slots_per_s);
      if (has(spec, HAS_MAC))
        json_number(&json, "single_drop_slots_per_s", row->speed.lone_slots_per_s);
      if (has(spec, HAS_SNAPSHOTS))
        json_number(&json, "snapshots_per_s", snapshots_per_s(spec, &row->speed));
      json_number(&json, "drop_links_per_s", row->speed.links_per_s);
      json_number(&json, "fma_per_s", row->speed.fma_per_s);
      json_number(&json, "share_of_fp32_limit", ceiling_share(&row->speed));
    }
    json_end(&json);
  }
  json_end(&json);
  json_end(&json);
}

static bool time_backends(const Arguments *arguments, const RunPlan *plan, const BackendOptions *options,
                          Error *error) {
  const OutputSpec *spec = &plan->spec;
  Row rows[BACKEND_COUNT] = {0};
  size_t count = 0;
  if (!require_one_device(options, "bench", error) ||
      !choose_backend(plan, options, &rows[0].entry, NULL, error))
    return false;
  for (size_t index = 0; index < BACKEND_COUNT; index++) {
    BackendEntry entry = probe_backend(plan, index, options);
    if (!backend_selected(options->name, entry.name))
      continue;
    Row *row = &rows[count++];
    row->entry = entry;
    if (entry.status.usable && !(check_backend(plan, entry.backend, options, error) &&
                                 time_backend(plan, entry.backend, options, &row->speed, error)))
      return false;
  }
  bool counts_samples = !has(spec, HAS_SNAPSHOTS) && !has(spec, HAS_MAC);
  (arguments->json ? print_json : counts_samples ? print_text : print_job_rates)(spec, rows, count);
  return true;
}

static bool bench(const Arguments *arguments, sectorsim *simulator, Error *error) {
  Run run;
  bool done = load_and_plan(&run, &simulator->source, plan_run, &simulator->context.callbacks, error) &&
              time_backends(arguments, &run.job.plan, &simulator->context.options.backend, error);
  run_free(&run);
  return done;
}

const Command bench_command = {.name = "bench",
                               .usage = "[CONFIG]",
                               .summary = "Check each backend against the reference, then time it",
                               .options = OPTION_SET | OPTION_BACKEND,
                               .max_operands = 1,
                               .execute = bench};
