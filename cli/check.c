// sectorsim check
#include "cli/command.h"
#include "cli/show.h"

static void columns_as_json(Json *json, const List *uses) {
  json_array(json, "columns");
  for (size_t i = 0; i < uses->count; i++) {
    const ColumnUse *use = (const ColumnUse *)uses->items + i;
    json_object(json, NULL);
    json_text(json, "file", use->file);
    if (use->header)
      json_text(json, "header", use->header);
    if (use->key)
      json_text(json, "key", use->key);
    if (use->unit)
      json_text(json, "unit", use->unit);
    json_array(json, "samples");
    for (size_t n = 0; n < COLUMN_SAMPLES && use->samples[n]; n++)
      json_text(json, NULL, use->samples[n]);
    json_end(json);
    json_end(json);
  }
  json_end(json);
}

static void print_columns(const List *uses) {
  for (size_t i = 0; i < uses->count; i++) {
    const ColumnUse *use = (const ColumnUse *)uses->items + i;
    if (!i || use->file != use[-1].file)
      printf("# Columns of %s\n", printable(use->file, 500).text);
    printf("#   %-28s %-28s", use->header ? textf("\"%s\"", use->header).text : "(the default)",
           !use->key   ? "(not read)"
           : use->unit ? textf("%s, from %s", use->key, use->unit).text
                       : use->key);
    for (size_t n = 0; n < COLUMN_SAMPLES && use->samples[n]; n++)
      printf("%s%s", n ? " | " : " ", printable(use->samples[n], 200).text);
    putchar('\n');
  }
}

static bool check(const Arguments *arguments, sectorsim *simulator, Error *error) {
  sectorsim_result *result;
  if (!succeeded(sectorsim_check(simulator, &result), simulator, error))
    return false;
  const OutputSpec *spec = &result->run.job.output;
  BackendEntry entry = result->run.backend;
  double working = (double)result->run.working_bytes;
  if (arguments->json) {
    Json json = {0};
    json_object(&json, NULL);
    size_as_json(&json, spec);
    json_text(&json, "backend", entry.name);
    json_number(&json, "working_bytes", working);
    json_number(&json, "summary_bytes", summary_bytes(spec));
    json_number(&json, "output_bytes", stored_bytes(spec));
    json_text(&json, "config", sectorsim_config(result));
    columns_as_json(&json, &result->run.network.scenario.column_uses);
    json_end(&json);
  } else if (!arguments->quiet) {
    // The rest is comments, so that the whole can be saved as a config.
    printf("%s\n# Job: %s%s\n", sectorsim_config(result), describe_size(spec).text,
           has(spec, HAS_SNAPSHOTS) ? "" : textf("; %s samples", count_text(sample_count(spec)).text).text);
    printf("# Memory: %s on backend %s (%s), and %s on the host for the summary\n", bytes_text(working).text,
           entry.name, entry.status.detail, bytes_text(summary_bytes(spec)).text);
    printf("# Output: %s\n", bytes_text(stored_bytes(spec)).text);
    print_columns(&result->run.network.scenario.column_uses);
  }
  sectorsim_result_free(result);
  return true;
}

const Command check_command = {.name = "check",
                               .usage = "[CONFIG]",
                               .summary =
                                   "Validate a config, and print it resolved with the job's size and memory",
                               .options = OPTION_SET | OPTION_BACKEND,
                               .max_operands = 1,
                               .execute = check};
