#include "run/sweep_table.h"

#include "run/csv.h"
#include "store/staged_file.h"

#include <stdlib.h>

bool sweep_table_create(SweepTable *table, const Variations *variations, Error *error) {
  *table = (SweepTable){.variations = variations,
                        .rows = allocate(variations->combinations, sizeof(SweepRow), error)};
  return table->rows;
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

static bool widen_row(SweepRow *row, size_t from, size_t to) {
  Estimate *metrics = realloc(row->metrics, to * sizeof *metrics);
  if (!metrics)
    return false;
  for (row->metrics = metrics; from < to; from++)
    metrics[from] = (Estimate){.value = NAN, .ci95 = NAN};
  return true;
}

static bool add_room(SweepTable *table) {
  size_t room = table->column_room ? 2 * table->column_room : 16;
  ShortText *names = realloc(table->metric_names, room * sizeof *names);
  if (!names)
    return false;
  table->metric_names = names;
  for (SweepRow *row = table->rows; row < table->rows + table->variations->combinations; row++)
    if (row->metrics && !widen_row(row, table->column_room, room))
      return false;
  table->column_room = room;
  return true;
}

bool sweep_table_add(SweepTable *table, size_t combination, uint32_t sectors, const Summary *summary,
                     Error *error) {
  SweepRow *row = &table->rows[combination];
  row->sectors = sectors;
  if ((!table->column_room && !add_room(table)) || !widen_row(row, 0, table->column_room))
    return fail(error, "out of host memory");
  table->finished++;
  ShortText name;
  Estimate estimate;
  for (size_t i = 0; summary_metric(summary, i, &name, &estimate); i++) {
    size_t column = find_metric(table, name.text);
    if (column == table->column_room && !add_room(table))
      return fail(error, "out of host memory");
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
