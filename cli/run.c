// sectorsim run, and sectorsim map
#include "cli/command.h"
#include "cli/show.h"

static void ranks_as_json(Json *json, const Run *run) {
  json_array(json, "ranks");
  for (int i = 0; i < record_count(run); i++) {
    const RankRecord *rank = &run->ranks[i];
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

static void print_speed(const OutputSpec *spec, const Run *run) {
  const RunRecord *record = &run->record;
  printf("Backend %s (%s)%s: %s", record->backend.text, record->device.text,
         record->ranks > 1  ? textf(", %d ranks", record->ranks).text
         : run->devices > 1 ? textf(", %d devices", run->devices).text
                            : "",
         duration_text(record->simulation_s).text);
  if (spec->slots)
    printf(", %s samples/s", count_text(sample_count(spec) / record->simulation_s).text);
  printf("\n");
}

static void show_run(const Arguments *arguments, const OutputSpec *spec, const Run *run, const char *path) {
  if (arguments->json) {
    Json json = {0};
    json_object(&json, NULL);
    json_text(&json, "output", path);
    json_text(&json, "backend", run->record.backend.text);
    json_text(&json, "device", run->record.device.text);
    size_as_json(&json, spec);
    json_number(&json, "simulation_s", run->record.simulation_s);
    json_number(&json, "resumed_share", run->resumed_share);
    ranks_as_json(&json, run);
    summary_as_json(&json, &run->network, spec, &run->summary);
    json_end(&json);
  } else if (!arguments->quiet) {
    printf("%s\n", describe_size(spec).text);
    print_speed(spec, run);
    printf("\n");
    print_summary(&run->network, spec, &run->summary);
    printf(!run->was_finished ? "\nWrote %s\n" : "\n%s was finished already\n", path);
  }
}

static bool write_output(const Arguments *arguments, sectorsim *simulator,
                         sectorsim_status (*make)(sectorsim *, const char *, sectorsim_result **),
                         const char *ending, Error *error) {
  ShortText fallback = default_output(arguments->operands.items[0], ending);
  const char *path = arguments->output ? arguments->output : fallback.text;
  sectorsim_result *result;
  if (!succeeded(make(simulator, path, &result), simulator, error))
    return false;
  show_run(arguments, &result->run.job.output, &result->run, path);
  sectorsim_result_free(result);
  return true;
}

static bool write_run(const Arguments *arguments, sectorsim *simulator, Error *error) {
  return write_output(arguments, simulator, sectorsim_run, ".h5", error);
}

static bool write_map(const Arguments *arguments, sectorsim *simulator, Error *error) {
  return write_output(arguments, simulator, sectorsim_map, "-map.h5", error);
}

const Command run_command = {.name = "run",
                             .usage = "[CONFIG] [-o OUT.h5]",
                             .summary = "Simulate, write HDF5 and print a summary",
                             .options =
                                 OPTION_OUTPUT | OPTION_FORCE | OPTION_RESUME | OPTION_SET | OPTION_BACKEND,
                             .max_operands = 1,
                             .execute = write_run};

const Command map_command = {.name = "map",
                             .usage = "[CONFIG] [-o OUT.h5]",
                             .summary =
                                 "Write coverage rasters: best server, RSRP, SINR and the number of servers",
                             .options = OPTION_OUTPUT | OPTION_FORCE | OPTION_SET | OPTION_BACKEND,
                             .max_operands = 1,
                             .execute = write_map};
