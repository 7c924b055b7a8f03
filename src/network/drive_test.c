#include "network/drive_test.h"

#include "network/drive_columns.h"
#include "network/list_cells.h"
#include "network/list_numeral.h"
#include "network/sector_names.h"

#include <stdlib.h>

// Tools write 0, -1, 99, -200, -999 or 2147483647 for no reading.
#define LOWEST_DBM (-170.0)
#define HIGHEST_DBM (-5.0)
#define CLIPPED_SHARE 0.05

enum { SAMPLES = 5 };
enum { NO_LEVEL, NO_CELL, NO_FIX, CAUSES };

typedef struct {
  size_t rows, first_line, sample_count;
  ShortText samples[SAMPLES]; // the first different cells
} LeftOut;

typedef struct {
  ListFile list;
  DriveColumns columns;
  SectorNames names;
  LeftOut left_out[CAUSES];
  Box extent;
} Reader;

static bool leave_out(Reader *reader, int cause, const char *text) {
  LeftOut *left = &reader->left_out[cause];
  if (!left->rows++)
    left->first_line = reader->list.table.row.line;
  ShortText sample = printable(text, 60);
  size_t i = 0;
  while (i < left->sample_count && strcmp(left->samples[i].text, sample.text) != 0)
    i++;
  if (i == left->sample_count && i < SAMPLES)
    left->samples[left->sample_count++] = sample;
  return true;
}

static void warn_of_left_out(const Reader *reader, int cause) {
  const LeftOut *left = &reader->left_out[cause];
  if (!left->rows)
    return;
  ShortText samples = {""};
  for (size_t i = 0; i < left->sample_count; i++)
    text_append(&samples, "%s\"%s\"", i ? ", " : "", left->samples[i].text);
  warn(reader->list.table.callbacks, "%s: left out %zu row%s, the first on line %zu, %s: %s%s.%s",
       reader->list.table.path, left->rows, left->rows == 1 ? "" : "s", left->first_line,
       cause == NO_LEVEL  ? textf("with no level from %g to %g dBm", LOWEST_DBM, HIGHEST_DBM).text
       : cause == NO_CELL ? "whose cell is no sector of the network"
                          : "with no position",
       samples.text, left->sample_count == SAMPLES ? ", ..." : "",
       cause == NO_CELL ? sector_hint(reader->names.layout, left->samples[0].text).text : "");
}

// NAN if there is none.
static double level_dbm(const char *text, const Unit *column_unit) {
  Numeral numeral;
  if (!parse_numeral(text, &numeral))
    return NAN;
  const Unit *unit = *numeral.rest ? find_unit(numeral.rest, POWER) : column_unit;
  return *numeral.rest && !unit ? NAN : convert(numeral.value, unit);
}

// The text with which a log says that it has no position, or NULL.
static const char *missing_coordinate(const ListFile *list) {
  for (Quantity quantity = COLUMN_X; quantity < COLUMN_HEIGHT; quantity++) {
    const char *text = cell_text(list, quantity);
    if (list->columns[quantity].present &&
        (!*text || has_word("nan na n/a #n/a null none - --", text, strlen(text))))
      return text;
  }
  return NULL;
}

static bool add_row(Reader *reader, DriveTest *test, Error *error) {
  ListFile *list = &reader->list;
  const Layout *layout = reader->names.layout;
  const char *level = row_cell(&list->table.row, reader->columns.level),
             *cell = row_cell(&list->table.row, reader->columns.cell);
  DriveRow row = {.position.height_m = list->scenario->ue.height_m,
                  .level_dbm = level_dbm(level, reader->columns.unit)};
  PositionSettings *at = &row.position;
  if (!(row.level_dbm >= LOWEST_DBM && row.level_dbm <= HIGHEST_DBM))
    return leave_out(reader, NO_LEVEL, level);
  int64_t sector = !reader->columns.has_cell ? 0
                   : reader->names.count     ? sector_named(&reader->names, cell)
                                             : sector_numbered(layout, cell);
  if (sector < 0)
    return leave_out(reader, NO_CELL, cell);
  row.sector = (uint32_t)sector;
  if (missing_coordinate(list))
    return leave_out(reader, NO_FIX, missing_coordinate(list));
  if (!read_position(list, &at->x_m, &at->y_m, error))
    return false;
  if (list->geographic && at->x_m == 0 && at->y_m == 0)
    return leave_out(reader, NO_FIX, "0, 0");
  if ((list->geographic && !project_row(list, &layout->projection, at, error)) ||
      (cell_is_given(list, COLUMN_HEIGHT) && !read_cell(list, COLUMN_HEIGHT, &at->height_m, error)) ||
      !grow_list(&test->rows, sizeof row, error))
    return false;
  widen_box(&reader->extent, at->x_m, at->y_m);
  ((DriveRow *)test->rows.items)[test->rows.count++] = row;
  return true;
}

static void warn_of_clipping(const DriveTest *test, const Table *table) {
  const DriveRow *rows = test->rows.items;
  double lowest_dbm = INFINITY;
  size_t count = 0;
  for (size_t i = 0; i < test->rows.count; i++) {
    count = rows[i].level_dbm < lowest_dbm ? 1 : count + (rows[i].level_dbm == lowest_dbm);
    lowest_dbm = fmin(lowest_dbm, rows[i].level_dbm);
  }
  if (count >= 10 && (double)count > CLIPPED_SHARE * (double)test->rows.count)
    warn(table->callbacks,
         "%s: %zu rows have the lowest level, %g dBm. If that is the receiver's limit, they flatten the "
         "slope.",
         table->path, count, lowest_dbm);
}

static bool read_rows(Reader *reader, DriveTest *test, const char *text, const char *path, Error *error) {
  ListFile *list = &reader->list;
  const Layout *layout = reader->names.layout;
  if (!open_list(list, text, path, error) ||
      !find_drive_columns(&reader->columns, list, layout->own_sectors, error))
    return false;
  if (list->geographic && !layout->projection.known)
    return refuse(error,
                  "%s gives latitudes and longitudes, but the network is in metres. Give the measurements as "
                  "x_m and y_m, or set layout.origin_deg.",
                  path);
  size_t rows = 0;
  for (RowResult result; (result = table_next(&list->table, error)) != ROW_END; rows++)
    if (result == ROW_FAILED || !add_row(reader, test, error))
      return false;
  describe_drive_columns(&reader->columns, list, test->rows.count);
  for (int cause = 0; cause < CAUSES; cause++)
    warn_of_left_out(reader, cause);
  warn_of_clipping(test, &list->table);
  test->left_out = rows - test->rows.count;
  test->is_rsrp = reader->columns.is_rsrp;
  if (!test->rows.count)
    return refuse(
        error,
        "%s has no row with a position, a level and a cell of the network below its header on line %zu.",
        path, list->table.header.line);
  return !layout->projection.known || check_metres(list, reader->extent, error);
}

bool read_drive_test(DriveTest *test, const char *path, Scenario *scenario, const Layout *layout,
                     const Callbacks *callbacks, Error *error) {
  const MeasurementSettings *settings = &scenario->measurements;
  Reader reader = {.list = {.scenario = scenario,
                            .group = "measurements",
                            .headers = &settings->columns,
                            .units = &settings->units,
                            .quantity_count = settings->columns.height_m ? UE_QUANTITIES : COLUMN_HEIGHT,
                            .prefers_metres = !layout->projection.known || scenario->layout.origin_deg.count},
                   .extent = EMPTY_BOX};
  *test = (DriveTest){0};
  scenario->callbacks = callbacks;
  const char *text = read_command_list(scenario, path, error);
  bool read =
      text && index_names(&reader.names, layout, error) && read_rows(&reader, test, text, path, error);
  scenario->callbacks = NULL;
  free(reader.names.sorted);
  table_close(&reader.list.table);
  return read;
}
