// sectorsim compare
#include "store/compare.h"
#include "cli/command.h"
#include "cli/json.h"

static size_t named_differences(const Comparison *comparison) {
  return comparison->differing < MAX_NAMED_DIFFERENCES ? comparison->differing : MAX_NAMED_DIFFERENCES;
}

static void print_json(const Comparison *comparison) {
  Json json = {0};
  json_object(&json, NULL);
  json_flag(&json, "identical", !comparison->differing);
  json_number(&json, "datasets", (double)comparison->datasets);
  json_number(&json, "differing", (double)comparison->differing);
  json_array(&json, "differences");
  for (size_t i = 0; i < named_differences(comparison); i++) {
    json_object(&json, NULL);
    json_text(&json, "dataset", comparison->differences[i].dataset.text);
    json_text(&json, "detail", comparison->differences[i].detail.text);
    json_end(&json);
  }
  json_end(&json);
  json_array(&json, "notes");
  for (size_t i = 0; i < comparison->note_count; i++)
    json_text(&json, NULL, comparison->notes[i].text);
  json_end(&json);
  json_end(&json);
}

static void print_text(const Comparison *comparison) {
  for (size_t i = 0; i < comparison->note_count; i++)
    printf("Note: %s\n", comparison->notes[i].text);
  for (size_t i = 0; i < named_differences(comparison); i++)
    printf("%s: %s\n", comparison->differences[i].dataset.text, comparison->differences[i].detail.text);
  if (comparison->differing)
    printf("%zu of %zu datasets differ.\n", comparison->differing, comparison->datasets);
  else
    printf("All %zu datasets are identical, bit for bit.\n", comparison->datasets);
}

static bool compare(const Arguments *arguments, sectorsim *simulator, Error *error) {
  Comparison comparison;
  if (!compare_files(arguments->operands.items[0], arguments->operands.items[1], &comparison,
                     &simulator->context.callbacks, error))
    return false;
  if (arguments->json)
    print_json(&comparison);
  else if (!arguments->quiet)
    print_text(&comparison);
  return !comparison.differing;
}

const Command compare_command = {.name = "compare",
                                 .usage = "A.h5 B.h5",
                                 .summary = "Compare two outputs bit for bit, outside /run",
                                 .min_operands = 2,
                                 .max_operands = 2,
                                 .execute = compare};
