#include "network/list_columns.h"

#include <string.h>
#include <strings.h>

#define NO_COLUMN "none"

static ShortText header_text(const ListFile *list, size_t index) {
  const char *header = row_cell(&list->table.header, index);
  size_t length = strnlen(header, 60);
  while (length && (header[length] & 0xC0) == 0x80) // not within a character
    length--;
  ShortText text = textf("\"%.*s\"", (int)length, header);
  for (char *line_end; (line_end = strchr(text.text, '\n'));)
    *line_end = ' ';
  return text;
}

ShortText column_label(const ListFile *list, size_t index) {
  return textf("column %zu (%s)", index + 1, header_text(list, index).text);
}

static void append_item(ShortText *items, const char *item) {
  size_t length = strlen(items->text);
  if (length + strlen(item) + 8 < sizeof items->text)
    text_append(items, "%s%s", length ? ", " : "", item);
  else if (length >= 3 && strcmp(items->text + length - 3, "...") != 0)
    text_append(items, ", ...");
}

static ShortText all_headers(const ListFile *list) {
  ShortText headers = {""};
  for (size_t i = 0; i < list->table.named_count; i++)
    append_item(&headers, header_text(list, i).text);
  return headers;
}

// The exact spelling wins, so that a mapping can tell "Tilt" from "TILT".
static int mapped_fit(const char *header, const char *mapping) {
  if (strcmp(header, mapping) == 0)
    return FIT_SURE;
  ShortText plain = plain_header(mapping);
  return *plain.text && strcmp(plain_header(header).text, plain.text) == 0 ? FIT_LIKELY : FIT_NONE;
}

static int fit_for(const ListFile *list, const char *header, Quantity quantity) {
  const char *mapping = quantity_setting(list->headers, quantity);
  return !*header ? FIT_NONE : mapping ? mapped_fit(header, mapping) : match_header(header, quantity).fit;
}

static int score_header(const Row *row, const void *context) {
  const ListFile *list = context;
  bool found[QUANTITIES] = {false};
  int score = 0;
  for (int quantity = 0; quantity < list->quantity_count && row->count > 1; quantity++) {
    for (size_t i = 0; i < row->count && !found[quantity]; i++)
      found[quantity] = fit_for(list, row_cell(row, i), quantity) != FIT_NONE;
    score += 2 * found[quantity];
  }
  bool placed = (found[COLUMN_X] && found[COLUMN_Y]) || (found[COLUMN_LATITUDE] && found[COLUMN_LONGITUDE]);
  return score + (row->count > 1) + (placed ? SURE_HEADER : 0);
}

// The quantity that a column holds, or -1.
static int quantity_at(const ListFile *list, size_t index) {
  for (int quantity = 0; quantity < QUANTITIES; quantity++)
    if (list->columns[quantity].present && list->columns[quantity].index == index)
      return quantity;
  return -1;
}

typedef struct {
  int fit;
  size_t index, rival; // the same, unless two fit equally
} Candidate;

static Candidate best_column(const ListFile *list, Quantity quantity) {
  Candidate best = {FIT_NONE, 0, 0};
  for (size_t i = 0; i < list->table.named_count; i++) {
    int fit = fit_for(list, row_cell(&list->table.header, i), quantity);
    if (!quantity_setting(list->headers, quantity) && quantity_at(list, i) >= 0)
      continue;
    if (fit > best.fit)
      best = (Candidate){fit, i, i};
    else if (fit && fit == best.fit)
      best.rival = i;
  }
  return best;
}

static bool refuse_mapping(const ListFile *list, Quantity quantity, const char *mapping, Error *error) {
  Nearest nearest = nearest_to(mapping);
  for (size_t i = 0; i < list->table.named_count; i++)
    nearest_consider(&nearest, row_cell(&list->table.header, i), header_text(list, i).text);
  return refuse_key(list->scenario, textf("%s.columns.%s", list->group, quantity_key(quantity)).text, error,
                    "is not a header on line %zu of %s.%s The headers are: %s.", list->table.header.line,
                    list->table.path, nearest_hint(&nearest).text, all_headers(list).text);
}

static bool choose_unit(ListFile *list, Quantity quantity, int fit, Error *error) {
  Column *column = &list->columns[quantity];
  Dimension dimension = quantity_dimension(quantity);
  const char *header = row_cell(&list->table.header, column->index);
  const char *given = quantity_setting(list->units, quantity);
  ShortText key = textf("%s.units.%s", list->group, quantity_key(quantity));
  if (dimension == TEXT)
    return true;
  quantity_range(quantity, &column->low, &column->high);
  if (given)
    return (column->unit = find_unit(given, dimension)) ||
           refuse_key(list->scenario, key.text, error, "is not a unit of that column. Its units are: %s.",
                      unit_names(dimension));
  column->unit = match_header(header, quantity).unit;
  if (!column->unit && column->mapped)
    column->unit = header_unit(header, dimension);
  if (fit != FIT_ODD_UNIT)
    return true;
  return refuse(error,
                "%s:%zu: %s may be %s, but the text in brackets is none of its units (%s). Set %s, or set "
                "%s.columns.%s to its header or to \"" NO_COLUMN "\".",
                list->table.path, list->table.header.line, column_label(list, column->index).text,
                quantity_key(quantity), unit_names(dimension), key.text, list->group, quantity_key(quantity));
}

static bool assign_column(ListFile *list, Quantity quantity, Error *error) {
  const char *mapping = quantity_setting(list->headers, quantity), *key = quantity_key(quantity);
  Candidate best = best_column(list, quantity);
  if (!best.fit)
    return !mapping || strcasecmp(mapping, NO_COLUMN) == 0 || refuse_mapping(list, quantity, mapping, error);
  if (best.rival != best.index && (int)quantity < KEYED_QUANTITIES)
    return refuse(
        error, "%s:%zu: %s and %s could both be %s. %s %s.columns.%s.", list->table.path,
        list->table.header.line, column_label(list, best.index).text, column_label(list, best.rival).text,
        key,
        strcmp(row_cell(&list->table.header, best.index), row_cell(&list->table.header, best.rival)) != 0
            ? "Choose one with"
            : "Rename one, and choose with",
        list->group, key);
  int other = quantity_at(list, best.index);
  if (other >= 0)
    return refuse_key(list->scenario, textf("%s.columns.%s", list->group, key).text, error,
                      "names the same column as %s.columns.%s.", list->group, quantity_key(other));
  list->columns[quantity] = (Column){
      .present = true, .mapped = mapping != NULL, .guessed = best.fit == FIT_GUESS, .index = best.index};
  return choose_unit(list, quantity, best.fit, error);
}

static bool offers(const ListFile *list, Quantity quantity) {
  return list->columns[quantity].present || best_column(list, quantity).fit;
}

static bool choose_position(ListFile *list, Error *error) {
  const Column *columns = list->columns;
  bool metres = offers(list, COLUMN_X) && offers(list, COLUMN_Y);
  bool degrees = offers(list, COLUMN_LATITUDE) && offers(list, COLUMN_LONGITUDE);
  if (!metres && !degrees)
    return refuse(error,
                  "%s:%zu: found no columns x_m and y_m, or latitude and longitude, among the headers %s. "
                  "Add a header row, or name the columns in %s.columns.",
                  list->table.path, list->table.header.line, all_headers(list).text, list->group);
  bool maps_metres = columns[COLUMN_X].mapped || columns[COLUMN_Y].mapped;
  bool maps_degrees = columns[COLUMN_LATITUDE].mapped || columns[COLUMN_LONGITUDE].mapped;
  list->geographic = degrees && (!metres || maps_degrees || !(maps_metres || list->prefers_metres));
  return true;
}

static bool is_wanted(const ListFile *list, Quantity quantity) {
  const Column *columns = list->columns;
  switch (quantity) {
  case COLUMN_X:
  case COLUMN_Y:
    return !list->geographic;
  case COLUMN_LATITUDE:
  case COLUMN_LONGITUDE:
    return list->geographic;
  case COLUMN_EARFCN:
    return columns[COLUMN_EARFCN].mapped || !columns[COLUMN_FREQUENCY].mapped;
  case COLUMN_SITE_ID:
  case COLUMN_SECTOR_ID:
    return !columns[COLUMN_NAME].present && !list->headers->name;
  case COLUMN_BAND:
    return !columns[COLUMN_FREQUENCY].present && !columns[COLUMN_EARFCN].present;
  default:
    return true;
  }
}

// A row without digits below the header, such as -,deg,deg,[ft], gives the columns' units.
static void read_units_row(ListFile *list) {
  Table preview = table_preview(&list->table);
  Error ignored = {0}; // the reading proper reports a broken row
  const Unit *units[QUANTITIES] = {NULL};
  bool fits = table_next(&preview, &ignored) == ROW_READ, stated = false;
  for (int quantity = 0; fits && quantity < QUANTITIES; quantity++) {
    const Column *column = &list->columns[quantity];
    const char *cell = column->present ? row_cell(&preview.row, column->index) : "";
    units[quantity] = header_unit(cell, quantity_dimension(quantity));
    stated |= units[quantity] || strcmp(cell, "-") == 0;
    fits = !strpbrk(cell, "0123456789") &&
           (units[quantity] ? !column->unit || column->unit == units[quantity]
                            : !*cell || strcmp(cell, "-") == 0 || quantity_dimension(quantity) == TEXT);
  }
  if (fits && stated) {
    for (int quantity = 0; quantity < QUANTITIES; quantity++)
      if (units[quantity])
        list->columns[quantity].unit = units[quantity];
    list->table.body = list->table.next = preview.next;
  }
  table_close(&preview);
}

bool open_list(ListFile *list, const char *text, const char *path, Error *error) {
  if (!table_open(&list->table, text, path, score_header, list, error))
    return false;
  list->table.callbacks = list->scenario->callbacks;
  // Mappings go first, since they take their columns out of the guessing.
  for (int quantity = 0; quantity < list->quantity_count; quantity++)
    if (quantity_setting(list->headers, quantity) && !assign_column(list, quantity, error))
      return false;
  if (!choose_position(list, error))
    return false;
  for (int quantity = 0; quantity < list->quantity_count; quantity++) {
    if (!is_wanted(list, quantity))
      list->columns[quantity].present = false;
    else if (!quantity_setting(list->headers, quantity) && !assign_column(list, quantity, error))
      return false;
    if (!list->columns[quantity].present && quantity_setting(list->units, quantity))
      return refuse_key(list->scenario, textf("%s.units.%s", list->group, quantity_key(quantity)).text, error,
                        "has no effect, as no column of %s is read as %s.", path, quantity_key(quantity));
  }
  read_units_row(list);
  return true;
}

static bool has_default(Quantity quantity) {
  return quantity == COLUMN_HEIGHT || (quantity > COLUMN_AZIMUTH && quantity <= COLUMN_ANTENNA);
}

// Planning tools export the power of the reference signal beside the total, or in its place.
static bool is_reference_power(const char *header) {
  ShortText plain = plain_header(header);
  return strncmp(plain.text, "rs", 2) == 0 || strncmp(plain.text, "crs", 3) == 0 ||
         strncmp(plain.text, "ssb", 3) == 0 || strstr(plain.text, "epre") ||
         strstr(plain.text, "referencesignal");
}

static void warn_of_column(const ListFile *list, Quantity quantity, const char *defaults) {
  const Column *column = &list->columns[quantity];
  const char *path = list->table.path, *key = quantity_key(quantity);
  ShortText label = column_label(list, column->index);
  if (column->guessed && (int)quantity < KEYED_QUANTITIES && quantity != COLUMN_ANTENNA)
    warn(list->scenario->callbacks,
         "%s: took %s for %s. Confirm it with %s.columns.%s, or set that to \"" NO_COLUMN "\".", path,
         label.text, key, list->group, key);
  // 20 and 40 are as usual in watts as in dBm.
  if (quantity == COLUMN_POWER && !column->unit && column->bare_line)
    warn(list->scenario->callbacks,
         "%s: %s gives no unit, and is read as dBm. Set layout.units.power_dbm to \"dBm\" or \"W\".", path,
         label.text);
  if (quantity == COLUMN_POWER && is_reference_power(row_cell(&list->table.header, column->index)))
    warn(list->scenario->callbacks,
         "%s: %s is read as a sector's total power. One subcarrier's is less by 10 log10(12 x RBs) dB.", path,
         label.text);
  ShortText fallback = textf("%s.%s", defaults, key);
  if (has_default(quantity) && !column->empty_count && scenario_overrides(list->scenario, fallback.text))
    warn(list->scenario->callbacks,
         "%s: %s has no effect, as %s of %s gives every row its own. Set %s.columns.%s to \"" NO_COLUMN
         "\" to ignore that.",
         scenario_origin(list->scenario, fallback.text).text, fallback.text, label.text, path, list->group,
         key);
  if (!column->empty_count)
    return;
  ShortText outcome = has_default(quantity)        ? textf("take %s", fallback.text)
                      : quantity == COLUMN_AZIMUTH ? textf("have an azimuth of 0")
                      : quantity == COLUMN_NAME    ? textf("have no name")
                      : quantity < COLUMN_HEIGHT   ? textf("are left out")
                                                 : textf("are taken to be on the same carrier as the others");
  warn(list->scenario->callbacks, "%s: %s has %zu empty cell%s, the first on line %zu. Such rows %s.", path,
       label.text, column->empty_count, column->empty_count == 1 ? "" : "s", column->first_empty_line,
       outcome.text);
}

void describe_columns(const ListFile *list, size_t row_count, const char *defaults) {
  ShortText used = {""}, missing = {""}, ignored = {""};
  for (int quantity = 0; quantity < list->quantity_count; quantity++) {
    const Column *column = &list->columns[quantity];
    const Unit *unit = column->unit;
    if (column->present && quantity != COLUMN_BAND) {
      ShortText item = textf("%s as %s", header_text(list, column->index).text,
                             quantity < KEYED_QUANTITIES ? quantity_key(quantity) : "name");
      if (unit && unit != base_unit(unit->dimension))
        text_append(&item, " (from %s)", unit->symbol);
      append_item(&used, item.text);
    } else if (has_default(quantity)) {
      append_item(&missing, quantity_key(quantity));
    }
  }
  for (size_t i = 0; i < list->table.named_count; i++)
    if (*row_cell(&list->table.header, i) &&
        (quantity_at(list, i) < 0 || quantity_at(list, i) == COLUMN_BAND))
      append_item(&ignored, header_text(list, i).text);
  bool unaimed = list->quantity_count > COLUMN_AZIMUTH && !list->columns[COLUMN_AZIMUTH].present;
  note(list->scenario->callbacks, "%s: %zu %s%s. Read %s.%s%s%s%s%s", list->table.path, row_count,
       list->quantity_count == UE_QUANTITIES ? "UE" : "sector", row_count == 1 ? "" : "s", used.text,
       unaimed ? " No azimuth column, so every azimuth is 0." : "",
       *missing.text ? textf(" From the `%s` defaults: %s.", defaults, missing.text).text : "",
       *ignored.text ? " Ignored: " : "", ignored.text, *ignored.text ? "." : "");
  for (int quantity = 0; quantity < list->quantity_count; quantity++)
    if (list->columns[quantity].present)
      warn_of_column(list, quantity, defaults);
}
