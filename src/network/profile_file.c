#include "network/profile_file.h"

#include "network/list_cells.h"

#include <math.h>
#include <string.h>

#define MIN_STEP_KM 1e-6
#define MAX_LENGTH_KM 20000.0

// A list's lengths and texts serve as a profile's, so that numbers are read alike in both.
#define DISTANCE COLUMN_X
#define GROUND COLUMN_Y
#define CLUTTER COLUMN_HEIGHT
#define ZONE COLUMN_STATUS
#define PROFILE COLUMN_NAME

static const struct {
  Quantity quantity;
  const char *key, *headers;
} known[] = {
    {DISTANCE, "d_km", "d di dist distance range distanz entfernung distancia"},
    {GROUND, "h_m",
     "h hi z height ground groundheight groundelevation terrain terrainheight elevation elev altitude alt"},
    {CLUTTER, "clutter_m", "r ri clutter clutterheight groundcoverheight"},
    {ZONE, "zone", "zone climatezone radioclimaticzone"},
    {PROFILE, "profile", "profile profileid path pathid link linkid"},
};

static bool names(const char *header, size_t which, const Unit **unit) {
  ShortText plain = plain_header(header);
  for (size_t length = strlen(plain.text); length; length--) {
    *unit = find_unit(plain.text + length, LENGTH);
    if ((*unit || !plain.text[length]) && has_word(known[which].headers, plain.text, length))
      return true;
  }
  return false;
}

static int score_header(const Row *row, const void *context) {
  bool found[2] = {false, false};
  (void)context;
  for (size_t i = 0; i < row->count; i++)
    for (size_t which = 0; which < COUNT_OF(found); which++)
      found[which] |= names(row_cell(row, i), which, &(const Unit *){NULL});
  return found[0] && found[1] ? SURE_HEADER : (row->count > 1) + 2 * (found[0] || found[1]);
}

static bool assign_column(ListFile *list, size_t index, Error *error) {
  const Table *table = &list->table;
  for (size_t which = 0; which < COUNT_OF(known); which++) {
    const Unit *unit;
    Column *column = &list->columns[known[which].quantity];
    if (!names(row_cell(&table->header, index), which, &unit))
      continue;
    if (column->present)
      return refuse(error, "%s:%zu: %s and %s could both be %s. Rename one.", table->path, table->header.line,
                    column_label(list, column->index).text, column_label(list, index).text, known[which].key);
    if (!unit && known[which].quantity == DISTANCE)
      return refuse(error, "%s:%zu: %s gives no unit. Name it d_km or d_m.", table->path, table->header.line,
                    column_label(list, index).text);
    *column = (Column){.present = true,
                       .index = index,
                       .unit = unit ? unit : base_unit(LENGTH),
                       .low = -INFINITY,
                       .high = INFINITY};
  }
  return true;
}

static bool assign_columns(ListFile *list, Error *error) {
  const Table *table = &list->table;
  for (size_t i = 0; i < table->named_count; i++)
    if (!assign_column(list, i, error))
      return false;
  if (!list->columns[DISTANCE].present || !list->columns[GROUND].present)
    return refuse(
        error,
        "%s:%zu: found no column %s. A profile has the header d_km,h_m, and may add clutter_m and zone.",
        table->path, table->header.line, list->columns[DISTANCE].present ? "h_m" : "d_km or d_m");
  ShortText unread = {""};
  for (size_t i = 0; i < table->named_count; i++)
    if (*row_cell(&table->header, i) && quantity_at(list, i) < 0)
      text_append(&unread, "%s%s", *unread.text ? ", " : "", column_label(list, i).text);
  if (*unread.text)
    warn(table->callbacks, "%s: ignored %s. A profile's columns are d_km, h_m, clutter_m and zone.",
         table->path, unread.text);
  return true;
}

static bool read_height(ListFile *list, Quantity quantity, double low_m, double high_m, double *height_m,
                        Error *error) {
  return read_cell(list, quantity, height_m, error) &&
         ((*height_m >= low_m && *height_m <= high_m) ||
          refuse_cell(list, quantity, error, "but must be from %g to %g m.", low_m, high_m));
}

// By the numbers of the ITU's data bank, the Recommendation's letters, or in words.
static bool read_zone(const ListFile *list, Zone *zone, Error *error) {
  static const char *const spellings[] = {[ZONE_INLAND] = "4 40 400 a2 inland",
                                          [ZONE_COASTAL] = "3 30 300 a1 coastal coastalland",
                                          [ZONE_SEA] = "1 10 100 b sea"};
  const char *text = cell_text(list, ZONE);
  bool whole = strspn(text, "0123456789") <= 1; // 4.0 is 4, but 40 is not
  ShortText plain = plain_header(text);
  for (*zone = ZONE_INLAND; whole && *zone <= ZONE_SEA; (*zone)++)
    if (!list->columns[ZONE].present || has_word(spellings[*zone], plain.text, strlen(plain.text)))
      return true;
  return refuse_cell(list, ZONE, error, "but must be 1 or sea, 3 or coastal, or 4 or inland.");
}

static bool read_distance(ListFile *list, const List *rows, double *distance_km, Error *error) {
  if (!read_cell(list, DISTANCE, distance_km, error))
    return false;
  *distance_km /= 1000;
  if (!rows->count)
    return *distance_km == 0 ||
           refuse_cell(list, DISTANCE, error, "but a profile starts at the transmitter, at 0, and ascends.");
  double before_km = ((const ProfileRow *)rows->items)[rows->count - 1].distance_km;
  if (*distance_km < before_km + MIN_STEP_KM)
    return refuse_cell(
        list, DISTANCE, error, "but distances must ascend, and the row before is at %g km.%s", before_km,
        *distance_km == 0 && rows->count > 1 ? " If the file holds several profiles, keep one." : "");
  return *distance_km <= MAX_LENGTH_KM ||
         refuse_cell(list, DISTANCE, error, "but a profile may be %g km long. Name a column of metres d_m.",
                     MAX_LENGTH_KM);
}

static bool read_rows(ListFile *list, List *rows, Error *error) {
  ShortText name = {""};
  for (RowResult result; (result = table_next(&list->table, error)) != ROW_END;) {
    if (result == ROW_FAILED)
      return false;
    ShortText own = printable(cell_text(list, PROFILE), 80);
    if (rows->count && *own.text && strcmp(own.text, name.text) != 0)
      return refuse_cell(list, PROFILE, error, "but was \"%s\": the file holds several profiles. Keep one.",
                         name.text);
    name = rows->count ? name : own;
    ProfileRow row = {.clutter_m = list->scenario->terrain.clutter_m};
    if (!read_distance(list, rows, &row.distance_km, error) ||
        !read_height(list, GROUND, -500, 9000, &row.ground_m, error) ||
        (cell_is_given(list, CLUTTER) && !read_height(list, CLUTTER, 0, 600, &row.clutter_m, error)) ||
        !read_zone(list, &row.zone, error) || !grow_list(rows, sizeof row, error))
      return false;
    ((ProfileRow *)rows->items)[rows->count++] = row;
  }
  return rows->count >= 3 ||
         refuse(error, "%s has %zu point%s, but a profile needs its two ends and one between.",
                list->table.path, rows->count, rows->count == 1 ? "" : "s");
}

static void warn_of_cells(const ListFile *list) {
  const Table *table = &list->table;
  const Column *clutter = &list->columns[CLUTTER];
  if (clutter->empty_count)
    warn(table->callbacks, "%s: %s has %zu empty cells, the first on line %zu. They take terrain.clutter_m.",
         table->path, column_label(list, clutter->index).text, clutter->empty_count,
         clutter->first_empty_line);
  else if (clutter->present && scenario_overrides(list->scenario, "terrain.clutter_m"))
    warn(table->callbacks, "terrain.clutter_m has no effect, as %s of %s gives every point its own.",
         column_label(list, clutter->index).text, table->path);
  else if (!clutter->present && list->scenario->terrain.clutter_file)
    warn(table->callbacks,
         "%s has no column clutter_m and no place on terrain.clutter_file, so it has no clutter.",
         table->path);
  for (size_t which = 0; which < COUNT_OF(known); which++) {
    const Column *column = &list->columns[known[which].quantity];
    if (column->doubtful_line)
      warn(table->callbacks,
           "%s:%zu: the point in %s is read as a decimal point. If it marks thousands, remove it.",
           table->path, column->doubtful_line, column_label(list, column->index).text);
  }
}

bool read_profile(List *rows, const char *path, Scenario *scenario, const Callbacks *callbacks,
                  Error *error) {
  ListFile list = {.scenario = scenario};
  scenario->callbacks = callbacks;
  const char *text = read_command_list(scenario, path, error);
  scenario->callbacks = NULL;
  *rows = (List){0};
  bool read = text && table_open(&list.table, text, path, score_header, NULL, error);
  list.table.callbacks = callbacks;
  read = read && assign_columns(&list, error) && read_rows(&list, rows, error);
  if (read)
    warn_of_cells(&list);
  table_close(&list.table);
  return read;
}
