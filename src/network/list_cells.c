#include "network/list_cells.h"

#include "network/list_numeral.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

const char *cell_text(const ListFile *list, Quantity quantity) {
  const Column *column = &list->columns[quantity];
  return column->present ? row_cell(&list->table.row, column->index) : "";
}

bool cell_is_given(ListFile *list, Quantity quantity) {
  Column *column = &list->columns[quantity];
  if (*cell_text(list, quantity))
    return true;
  if (column->present && !column->empty_count++)
    column->first_empty_line = list->table.row.line;
  return false;
}

void blame_cell(const ListFile *list, Quantity quantity, Error *error, const char *format, ...) {
  char cause[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  const char *text = cell_text(list, quantity);
  error_set(error, STATUS_BAD_INPUT, "%s:%zu: %s is %s, %s", list->table.path, list->table.row.line,
            column_label(list, list->columns[quantity].index).text,
            *text ? textf("\"%s\"", printable(text, 80).text).text : "empty", cause);
}

// A pass over the whole file, so it waits until a cell is in doubt. A broken row ends it, and is reported
// when the reading proper gets there.
static void learn_habits(ListFile *list) {
  Table preview = table_preview(&list->table);
  Error ignored = {0};
  while (table_next(&preview, &ignored) == ROW_READ)
    for (int quantity = 0; quantity < QUANTITIES; quantity++) {
      Column *column = &list->columns[quantity];
      Numeral numeral;
      if (column->present && quantity_dimension(quantity) != TEXT &&
          parse_numeral(row_cell(&preview.row, column->index), &numeral))
        column->habits |= numeral.habits;
    }
  table_close(&preview);
  list->habits_known = true;
}

typedef enum { MARK_UNKNOWN, MARK_DECIMAL, MARK_GROUPING } MarkRole;

// Lists mix 12,5 with 12.5, so one decimal mark does not prove that the other groups thousands.
static MarkRole role_of(ListFile *list, Quantity quantity, char mark) {
  if (!list->habits_known)
    learn_habits(list);
  unsigned habits = list->columns[quantity].habits;
  if (!habits)
    for (int other = 0; other < SECTOR_QUANTITIES; other++)
      habits |= list->columns[other].habits;
  bool decimal = habits & (mark == '.' ? DECIMAL_POINT : DECIMAL_COMMA);
  bool grouping = habits & (mark == '.' ? GROUPING_POINT : GROUPING_COMMA);
  if (decimal || grouping)
    return !grouping ? MARK_DECIMAL : !decimal ? MARK_GROUPING : MARK_UNKNOWN;
  if (mark != '.' || (habits & DECIMAL_COMMA))
    return MARK_UNKNOWN;
  // Where commas do not part the cells, they are often the decimal mark.
  if (list->table.separator != ',' && !list->columns[quantity].doubtful_line)
    list->columns[quantity].doubtful_line = list->table.row.line;
  return MARK_DECIMAL;
}

static bool in_range(const Column *column, double value) {
  return value >= column->low && value <= column->high;
}

static bool settle_doubt(ListFile *list, Quantity quantity, const Unit *unit, Numeral *numeral,
                         Error *error) {
  const Column *column = &list->columns[quantity];
  Dimension dimension = quantity_dimension(quantity);
  bool as_decimal = in_range(column, convert(numeral->value, unit)) && dimension != CHANNEL;
  bool as_grouped = in_range(column, convert(numeral->grouped_value, unit));
  // The range cannot settle a length: 1,200 is more likely a height above the sea than 1.2 m.
  MarkRole role = dimension == LENGTH || (as_decimal && as_grouped)
                      ? role_of(list, quantity, numeral->doubtful_mark)
                  : as_grouped ? MARK_GROUPING
                               : MARK_DECIMAL;
  if (role == MARK_UNKNOWN)
    return refuse_cell(
        list, quantity, error,
        "which could be %s or %s, and the rest of the column does not tell. Write %.0f, or add a "
        "fourth decimal.",
        number_text(numeral->value).text, number_text(numeral->grouped_value).text, numeral->grouped_value);
  if (role == MARK_GROUPING)
    numeral->value = numeral->grouped_value;
  return true;
}

// Beside "80 ft", a bare 75 may be feet or metres.
static bool check_unit(ListFile *list, Quantity quantity, const Unit *own, Error *error) {
  Column *column = &list->columns[quantity];
  if (column->unit)
    return true;
  if (!own)
    column->bare_line = list->table.row.line;
  else if (own != base_unit(own->dimension))
    column->foreign_line = list->table.row.line;
  return !column->bare_line || !column->foreign_line ||
         refuse_cell(list, quantity, error,
                     "but line %zu has a unit and line %zu has none. Set %s.units.%s for cells without one.",
                     column->foreign_line, column->bare_line, list->group, quantity_key(quantity));
}

static bool refuse_text(const ListFile *list, Quantity quantity, bool numeric, Error *error) {
  Dimension dimension = quantity_dimension(quantity);
  if (quantity == COLUMN_LATITUDE || quantity == COLUMN_LONGITUDE)
    return refuse_cell(list, quantity, error, "but must be a %s, such as 12.5 or 12°30'00\"%c.",
                       quantity_key(quantity), quantity == COLUMN_LATITUDE ? 'N' : 'E');
  if (numeric && dimension != CHANNEL && dimension != AMOUNT)
    return refuse_cell(list, quantity, error, "but must be one number, alone or with a unit: %s.",
                       unit_names(dimension));
  return refuse_cell(
      list, quantity, error, "but must be a number.%s",
      quantity > COLUMN_LONGITUDE && quantity < COLUMN_FREQUENCY ? " An empty cell takes the default." : "");
}

static bool parse_cell(ListFile *list, Quantity quantity, double *value, Error *error) {
  const char *text = cell_text(list, quantity);
  Numeral numeral;
  bool numeric = parse_numeral(text, &numeral);
  const Unit *own = numeric && *numeral.rest ? find_unit(numeral.rest, quantity_dimension(quantity)) : NULL;
  if (!numeric || (*numeral.rest && !own)) {
    bool coordinate = quantity == COLUMN_LATITUDE || quantity == COLUMN_LONGITUDE;
    return (coordinate && parse_sexagesimal(text, quantity == COLUMN_LATITUDE ? "NS" : "EW", value)) ||
           refuse_text(list, quantity, numeric, error);
  }
  const Unit *unit = own ? own : list->columns[quantity].unit;
  if (!check_unit(list, quantity, own, error) ||
      (numeral.doubtful_mark && !settle_doubt(list, quantity, unit, &numeral, error)))
    return false;
  *value = convert(numeral.value, unit);
  return true;
}

bool read_cell(ListFile *list, Quantity quantity, double *value, Error *error) {
  const Column *column = &list->columns[quantity];
  if (!parse_cell(list, quantity, value, error))
    return false;
  if (quantity_dimension(quantity) == CHANNEL && *value != floor(*value))
    return refuse_cell(list, quantity, error, "but an %s is a whole number.",
                       quantity == COLUMN_EARFCN ? "EARFCN" : "NR-ARFCN");
  return in_range(column, *value) ||
         refuse_cell(list, quantity, error, "but %s must be from %s to %s.", quantity_key(quantity),
                     number_text(column->low).text, number_text(column->high).text);
}

void widen_box(Box *box, double east, double north) {
  *box =
      (Box){fmin(box->west, east), fmin(box->south, north), fmax(box->east, east), fmax(box->north, north)};
}

// GIS programs export longitude and latitude as X and Y.
bool check_metres(const ListFile *list, Box box, Error *error) {
  const Column *x = &list->columns[COLUMN_X];
  double span = fmax(box.east - box.west, box.north - box.south);
  bool could_be_degrees = fmax(-box.west, box.east) <= 180 && fmax(-box.south, box.north) <= 90;
  if (list->geographic || x->unit || !x->bare_line || !could_be_degrees || span >= 3 ||
      (box.west == floor(box.west) && box.south == floor(box.south)))
    return true;
  return refuse(error,
                "%s:%zu: %s and %s look like degrees, not metres. Name them in %s.columns.longitude and "
                "%s.columns.latitude, or set %s.units.x_m = \"m\".",
                list->table.path, list->table.header.line, column_label(list, x->index).text,
                column_label(list, list->columns[COLUMN_Y].index).text, list->group, list->group,
                list->group);
}

// The capacity is the count, rounded up to a power of two.
bool grow_list(List *list, size_t item_size, Error *error) {
  if (list->count & (list->count - 1))
    return true;
  void *items = realloc(list->items, (list->count ? 2 * list->count : 1) * item_size);
  if (!items)
    return fail(error, "out of memory after %zu rows", list->count);
  list->items = items;
  return true;
}

const char *read_command_list(const Scenario *scenario, const char *path, Error *error) {
  return bundle_add(scenario->inputs, path, NULL, error)
             ? scenario_read_list(scenario, path, "measurements.encoding", scenario->measurements.encoding,
                                  error)
             : NULL;
}
