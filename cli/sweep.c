// sectorsim sweep
#include "run/sweep.h"
#include "cli/command.h"
#include "cli/show.h"

#include <stdlib.h>

enum { SHOWN_METRICS = 3, SHOWN_ROWS = 40 };

// That of --until, and the first few of these that the sweep has.
static size_t choose_shown(const SweepTable *table, const char *sought, size_t columns[SHOWN_METRICS]) {
  static const char *const names[] = {"mean_throughput_loss_percent",
                                      "edge_throughput_loss_percent",
                                      "perceived_throughput_mbps_mean",
                                      "perceived_throughput_mbps_p5",
                                      "throughput_mbps_mean",
                                      "throughput_mbps_p5",
                                      "effective_sinr_db_p50",
                                      "geometry_db_p5",
                                      "geometry_db_p50",
                                      "coupling_loss_db_p50"};
  columns[0] = find_metric(table, sought);
  size_t count = columns[0] < table->metric_count;
  for (size_t i = 0; i < COUNT_OF(names) && count < SHOWN_METRICS; i++) {
    columns[count] = find_metric(table, names[i]);
    count += columns[count] < table->metric_count && strcmp(names[i], sought) != 0;
  }
  return count;
}

static int column_width(const Variation *variation) {
  size_t width = strlen(variation->key);
  for (size_t i = 0; i < variation->count; i++) {
    size_t length = strlen(varied_value(variation, i * variation->stride));
    width = length > width ? length : width;
  }
  return (int)width;
}

static void print_table(const SweepTable *table, const char *sought) {
  const Variations *variations = table->variations;
  const Variation *first = variations->items, *end = first + variations->count;
  size_t columns[SHOWN_METRICS], shown = choose_shown(table, sought, columns);
  for (const Variation *item = first; item < end; item++)
    printf("%s%-*s", item == first ? "" : "  ", column_width(item), item->key);
  for (size_t i = 0; i < shown; i++)
    printf("  %s", table->metric_names[columns[i]].text);
  for (size_t row = 0; row < variations->combinations && row < SHOWN_ROWS; row++) {
    for (const Variation *item = first; item < end; item++)
      printf("%s%-*s", item == first ? "\n" : "  ", column_width(item), varied_value(item, row));
    for (size_t i = 0; i < shown; i++) {
      double value = table->rows[row].metrics[columns[i]].value;
      printf("  %*s", (int)strlen(table->metric_names[columns[i]].text),
             isnan(value) ? NO_DATA : textf(value != 0 && fabs(value) < 0.001 ? "%.2e" : "%.3f", value).text);
    }
  }
  if (variations->combinations > SHOWN_ROWS)
    printf("\nand %zu more", variations->combinations - SHOWN_ROWS);
  putchar('\n');
}

// To the tolerance.
static ShortText spell_found(const Crossing *crossing, double value) {
  int decimals = 0;
  for (double scaled = crossing->tolerance; scaled < 0.5; decimals++)
    scaled *= 10;
  return isnan(value) ? textf(NO_DATA) : textf("%.*f", decimals, value);
}

static void print_crossings(const Sweep *sweep) {
  printf("\n%s reaches %g at:\n", sweep->criterion.metric.text, sweep->criterion.target);
  for (size_t i = 0; i < sweep->crossing_count && i < SHOWN_ROWS; i++) {
    const Crossing *it = &sweep->crossings[i];
    printf("  %s%s%s = %s", other_keys_label(sweep, i).text, sweep->variations.count > 1 ? ": " : "",
           sought_key(sweep)->key, spell_found(it, it->value).text);
    if (!isnan(it->low) || !isnan(it->high))
      printf(", 95%% interval %s to %s", spell_found(it, it->low).text, spell_found(it, it->high).text);
    if (!isnan(it->value))
      printf(" (%.6g at %.15g, %.6g at %.15g)", it->met.metric.value, it->met.at, it->missed.metric.value,
             it->missed.at);
    putchar('\n');
  }
  if (sweep->crossing_count > SHOWN_ROWS)
    printf("  and %zu more\n", sweep->crossing_count - SHOWN_ROWS);
}

// A double does not hold every seed, so a long whole number stays text.
static void value_as_json(Json *json, const char *key, const char *value) {
  if (is_numeral(value) && fabs(strtod(value, NULL)) < 0x1p53)
    json_number(json, key, strtod(value, NULL));
  else
    json_text(json, key, value);
}

static void row_as_json(Json *json, const SweepTable *table, size_t combination) {
  const SweepRow *row = &table->rows[combination];
  const Variations *variations = table->variations;
  json_object(json, NULL);
  json_text(json, "file", combination_file(variations, combination).text);
  for (const Variation *item = variations->items; item < variations->items + variations->count; item++)
    value_as_json(json, item->key, varied_value(item, combination));
  json_number(json, "sectors", row->sectors);
  for (size_t column = 0; column < table->metric_count; column++) {
    const char *name = table->metric_names[column].text;
    json_number(json, name, row->metrics[column].value);
    json_number(json, textf("%s_ci95", name).text, row->metrics[column].ci95);
  }
  json_end(json);
}

static void table_as_json(Json *json, const SweepTable *table) {
  json_array(json, "rows");
  for (size_t combination = 0; combination < table->variations->combinations; combination++)
    row_as_json(json, table, combination);
  json_end(json);
}

static void crossings_as_json(Json *json, const Sweep *sweep) {
  const Variation *sought = sought_key(sweep);
  json_array(json, "until");
  for (size_t crossing = 0; crossing < sweep->crossing_count; crossing++) {
    json_object(json, NULL);
    for (const Variation *item = sweep->variations.items; item < sought; item++)
      value_as_json(json, item->key, varied_value(item, crossing * sought->count));
    json_text(json, "key", sought->key);
    json_text(json, "metric", sweep->criterion.metric.text);
    const char *name;
    double value;
    for (size_t i = 0; crossing_figure(sweep, crossing, i, &name, &value); i++)
      json_number(json, name, value);
    json_text(json, "remark", sweep->crossings[crossing].remark.text);
    json_end(json);
  }
  json_end(json);
}

static void show_sweep(const Arguments *arguments, const Sweep *sweep) {
  if (arguments->json) {
    Json json = {0};
    json_object(&json, NULL);
    json_text(&json, "output", sweep->folder);
    json_text(&json, "summary", sweep->summary_path.text);
    json_number(&json, "simulated", (double)sweep->simulated);
    json_number(&json, "skipped", (double)sweep->skipped);
    table_as_json(&json, &sweep->table);
    if (sweep->until)
      crossings_as_json(&json, sweep);
    json_end(&json);
  } else if (!arguments->quiet) {
    print_table(&sweep->table, sweep->criterion.metric.text);
    if (sweep->until)
      print_crossings(sweep);
    printf("\nSimulated %zu, and skipped %zu already finished. Wrote %s%s%s\n", sweep->simulated,
           sweep->skipped, sweep->summary_path.text, sweep->until ? " and " : "",
           sweep->until ? sweep->crossings_path.text : "");
  }
}

static bool write_sweep(const Arguments *arguments, sectorsim *simulator, Error *error) {
  ShortText fallback = default_output(arguments->operands.items[0], "-sweep");
  Sweep sweep = {simulator->source, simulator->context,
                 .folder = arguments->output ? arguments->output : fallback.text, .until = arguments->until};
  bool done = run_sweep(&sweep, arguments->variations.items, arguments->variations.count, error);
  if (done)
    show_sweep(arguments, &sweep);
  sweep_free(&sweep);
  return done;
}

const Command sweep_command = {.name = "sweep",
                               .usage = "[CONFIG] --vary KEY=A,B,C [-o DIR]",
                               .summary = "Run every combination of some keys' values, and write summary.csv",
                               .options = OPTION_VARY | OPTION_OUTPUT | OPTION_FORCE | OPTION_RESUME |
                                          OPTION_SET | OPTION_BACKEND,
                               .max_operands = 1,
                               .execute = write_sweep};
