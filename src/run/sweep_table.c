#include "run/sweep_table.h"

#include "run/csv.h"
#include "store/staged_file.h"

#include <stdlib.h>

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

size_t find_metric(const SweepTable *table, const char *name) {
  size_t column = 0;
  while (column < table->metric_count && strcmp(table->metric_names[column].text, name) != 0)
    column++;
  return column;
}

bool sweep_table_add(SweepTable *table, size_t combination, uint32_t sectors, const Summary *summary,
                     Error *error) {
  SweepRow *row = &table->rows[combination];
  *row = (SweepRow){sectors, allocate(MAX_METRICS, sizeof(Estimate), error)};
  if (!row->metrics)
    return false;
  table->finished++;
  for (size_t column = 0; column < MAX_METRICS; column++)
    row->metrics[column] = (Estimate){.value = NAN, .ci95 = NAN};
  ShortText name;
  Estimate estimate;
  for (size_t i = 0; summary_metric(summary, i, &name, &estimate); i++) {
    size_t column = find_metric(table, name.text);
    if (column == MAX_METRICS)
      return fail(error, "a sweep's summary holds at most %d metrics", MAX_METRICS);
    if (column == table->metric_count)
      table->metric_names[table->metric_count++] = name;
    row->metrics[column] = estimate;
  }
  return true;
}

static void write_header(FILE *out, const SweepTable *table) {
  fputs("file", out);
  for (size_t i = 0; i < table->variations->count; i++) {
    fputc(',', out);
    write_csv_text(out, table->variations->items[i].key);
  }
  fputs(",sectors", out);
  for (size_t column = 0; column < table->metric_count; column++)
    fprintf(out, ",%s,%s_ci95", table->metric_names[column].text, table->metric_names[column].text);
  fputc('\n', out);
}

static void write_row(FILE *out, const SweepTable *table, size_t combination) {
  const SweepRow *row = &table->rows[combination];
  write_csv_text(out, combination_file(table->variations, combination).text);
  for (size_t i = 0; i < table->variations->count; i++) {
    fputc(',', out);
    write_csv_text(out, varied_value(&table->variations->items[i], combination));
  }
  fprintf(out, ",%u", row->sectors);
  for (size_t column = 0; column < table->metric_count; column++) {
    write_csv_number(out, row->metrics[column].value);
    write_csv_number(out, row->metrics[column].ci95);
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

char *sweep_table_text(const SweepTable *table, Error *error) {
  return print_to_text(write_csv, table, error);
}

bool sweep_table_write(const SweepTable *table, const char *path, Error *error) {
  char *text = sweep_table_text(table, error);
  bool written = text && write_whole_file(path, text, strlen(text), error);
  free(text);
  return written;
}
