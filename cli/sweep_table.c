#include "cli/sweep_table.h"

#include "store/staged_file.h"

#include <stdlib.h>

static const int percentiles[] = {5, 50, 95};

bool sweep_table_create(SweepTable *table, const Variations *variations, Error *error) {
  *table = (SweepTable){.variations = variations,
                        .rows = allocate(variations->combinations, sizeof(SweepRow), error),
                        .metric_names = allocate(MAX_METRICS, sizeof(ShortText), error)};
  return table->rows && table->metric_names;
}

void sweep_table_free(SweepTable *table) {
  for (size_t i = 0; table->rows && i < table->variations->combinations; i++)
    free(table->rows[i].metrics);
  free(table->rows);
  free(table->metric_names);
}

// The count of metrics if there is none of that name.
static size_t find_metric(const SweepTable *table, const char *name) {
  size_t column = 0;
  while (column < table->metric_count && strcmp(table->metric_names[column].text, name) != 0)
    column++;
  return column;
}

static bool add_metric(SweepTable *table, SweepRow *row, const Summary *summary, ShortText name,
                       Estimate estimate, Error *error) {
  size_t column = find_metric(table, name.text);
  if (column == MAX_METRICS)
    return fail(error, "a sweep's summary holds at most %d metrics", MAX_METRICS);
  if (column == table->metric_count)
    table->metric_names[table->metric_count++] = name;
  row->metrics[column] =
      (Estimate){.value = estimate.value, .ci95 = summary->has_intervals ? estimate.ci95 : NAN};
  return true;
}

static bool add_distribution(SweepTable *table, SweepRow *row, const Summary *summary,
                             const Distribution *distribution, Error *error) {
  for (size_t i = 0; i < COUNT_OF(percentiles); i++)
    if (!add_metric(table, row, summary, textf("%s_p%d", distribution->name, percentiles[i]),
                    distribution->percentiles[percentiles[i] - 1], error))
      return false;
  return add_metric(table, row, summary, textf("%s_mean", distribution->name), distribution->mean, error);
}

bool sweep_table_add(SweepTable *table, size_t combination, const Job *job, const Summary *summary,
                     Error *error) {
  SweepRow *row = &table->rows[combination];
  *row = (SweepRow){job->sectors, allocate(MAX_METRICS, sizeof(Estimate), error)};
  if (!row->metrics)
    return false;
  table->finished++;
  for (size_t column = 0; column < MAX_METRICS; column++)
    row->metrics[column] = (Estimate){.value = NAN, .ci95 = NAN};
  for (size_t i = 0; i < summary->distribution_count; i++)
    if (!add_distribution(table, row, summary, &summary->distributions[i], error))
      return false;
  for (const Figure *figure = summary->figures; figure < summary->figures + summary->figure_count; figure++)
    if (!add_metric(table, row, summary, textf("%s", figure->name), figure->estimate, error))
      return false;
  return true;
}

// The apostrophe keeps a spreadsheet from taking the text for a formula.
static void write_text(FILE *out, const char *text) {
  const char *quote = strpbrk(text, ",\"\r\n") ? "\"" : "";
  fprintf(out, "%s%s", quote, *text && strchr("=+-@", *text) && !is_numeral(text) ? "'" : "");
  for (const char *c = text; *c; c++)
    fprintf(out, *c == '"' ? "\"%c" : "%c", *c);
  fputs(quote, out);
}

static void write_number(FILE *out, double number) {
  fputc(',', out);
  if (!isnan(number))
    fputs(isinf(number) ? (number > 0 ? "inf" : "-inf") : number_text(number).text, out);
}

static void write_header(FILE *out, const SweepTable *table) {
  fputs("file", out);
  for (size_t i = 0; i < table->variations->count; i++) {
    fputc(',', out);
    write_text(out, table->variations->items[i].key);
  }
  fputs(",sectors", out);
  for (size_t column = 0; column < table->metric_count; column++)
    fprintf(out, ",%s,%s_ci95", table->metric_names[column].text, table->metric_names[column].text);
  fputc('\n', out);
}

static void write_row(FILE *out, const SweepTable *table, size_t combination) {
  const SweepRow *row = &table->rows[combination];
  write_text(out, combination_file(table->variations, combination).text);
  for (size_t i = 0; i < table->variations->count; i++) {
    fputc(',', out);
    write_text(out, varied_value(&table->variations->items[i], combination));
  }
  fprintf(out, ",%u", row->sectors);
  for (size_t column = 0; column < table->metric_count; column++) {
    write_number(out, row->metrics[column].value);
    write_number(out, row->metrics[column].ci95);
  }
  fputc('\n', out);
}

static void write_csv(FILE *out, const void *context) {
  const SweepTable *table = context;
  write_header(out, table);
  for (size_t combination = 0; combination < table->variations->combinations; combination++)
    if (table->rows[combination].metrics)
      write_row(out, table, combination);
}

bool sweep_table_write(const SweepTable *table, const char *path, Error *error) {
  char *text = print_to_text(write_csv, table, error);
  bool written = text && write_whole_file(path, text, strlen(text), error);
  free(text);
  return written;
}

enum { SHOWN_METRICS = 3, SHOWN_ROWS = 40 };

// The first few of these that the sweep has.
static size_t choose_shown(const SweepTable *table, size_t columns[SHOWN_METRICS]) {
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
  size_t count = 0;
  for (size_t i = 0; i < COUNT_OF(names) && count < SHOWN_METRICS; i++) {
    columns[count] = find_metric(table, names[i]);
    count += columns[count] < table->metric_count;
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

void sweep_table_print(const SweepTable *table) {
  const Variations *variations = table->variations;
  const Variation *first = variations->items, *end = first + variations->count;
  size_t columns[SHOWN_METRICS], shown = choose_shown(table, columns);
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
             isnan(value) ? "-" : textf("%.3f", value).text);
    }
  }
  if (variations->combinations > SHOWN_ROWS)
    printf("\nand %zu more", variations->combinations - SHOWN_ROWS);
  putchar('\n');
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

void sweep_table_as_json(Json *json, const SweepTable *table) {
  json_array(json, "rows");
  for (size_t combination = 0; combination < table->variations->combinations; combination++)
    row_as_json(json, table, combination);
  json_end(json);
}
