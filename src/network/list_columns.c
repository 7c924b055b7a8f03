#include "network/list_columns.h"

#include "network/list_limits.h"
#include "network/list_numeral.h"

#include <string.h>
#include <strings.h>

#define OPENCELLID_HEADER                                                                                    \
  "radio,mcc,net,area,cell,unit,lon,lat,range,samples,changeable,created,updated,averageSignal"

// The exact spelling wins, so that a mapping can tell "Tilt" from "TILT".
static int mapped_fit(const char *header, const char *mapping) {
  if (strcmp(header, mapping) == 0)
    return FIT_SURE;
  ShortText plain = plain_header(mapping);
  return *plain.text && strcmp(plain_header(header).text, plain.text) == 0 ? FIT_LIKELY : FIT_NONE;
}

static int fit_for(const ListFile *list, const char *header, Quantity quantity) {
  const char *mapping = quantity_setting(list->headers, quantity);
  int fit = !*header ? FIT_NONE : mapping ? mapped_fit(header, mapping) : match_header(header, quantity).fit;
  return fit == FIT_ODD_UNIT && !is_for_optimiser(quantity) && names_limit(header) ? FIT_NONE
                                                                                   : fit; // "Tilt (max)"
}

static bool is_placed(const bool found[QUANTITIES]) {
  return (found[COLUMN_X] && found[COLUMN_Y]) || (found[COLUMN_LATITUDE] && found[COLUMN_LONGITUDE]) ||
         found[COLUMN_LATITUDE_LONGITUDE] || found[COLUMN_LONGITUDE_LATITUDE];
}

// Its downloads by country have no header. A row is a technology and 13 numbers.
static bool is_opencellid(const Row *row) {
  enum { CELLS = 14 };
  bool fits = has_word("gsm umts cdma lte nr nbiot", row_cell(row, 0), strlen(row_cell(row, 0))) &&
              !*row_cell(row, CELLS);
  for (size_t i = 1; fits && i < CELLS; i++)
    fits = parse_numeral(row_cell(row, i), &(Numeral){.value = 0}) || (!*row_cell(row, i) && i < row->count);
  return fits && row->count >= CELLS;
}

// A title may well say "Coordinates", so a position among further words does not end the search.
static int score_header(const Row *row, const void *context) {
  const ListFile *list = context;
  bool named[QUANTITIES] = {false}, found[QUANTITIES] = {false};
  int score = 0;
  if (is_opencellid(row))
    return SURE_HEADER;
  for (int quantity = 0; quantity < list->quantity_count; quantity++) {
    bool mapped = quantity_setting(list->headers, quantity) != NULL;
    bool paired = quantity == COLUMN_LATITUDE_LONGITUDE || quantity == COLUMN_LONGITUDE_LATITUDE;
    for (size_t i = 0; (row->count > 1 || paired) && i < row->count && !named[quantity]; i++) {
      const char *header = row_cell(row, i);
      int fit = mapped || quantity < COLUMN_HEIGHT ? fit_for(list, header, quantity)
                                                   : match_name(header, quantity).fit;
      found[quantity] |= fit != FIT_NONE;
      named[quantity] = fit != FIT_NONE && fit != FIT_WORDS && row->count > 1;
    }
    score += 2 * found[quantity];
  }
  return score + (row->count > 1) + (is_placed(named) ? SURE_HEADER : is_placed(found) ? SURE_HEADER / 2 : 0);
}

int quantity_at(const ListFile *list, size_t index) {
  for (int quantity = 0; quantity < QUANTITIES; quantity++) {
    const Column *column = &list->columns[quantity];
    bool holds = column->index == index;
    for (int part = 0; part < PARTS; part++)
      holds |= column->part_plus_one[part] == index + 1;
    if (column->present && holds)
      return quantity;
  }
  return -1;
}

// The site's column may make the names too.
static int rival_at(const ListFile *list, size_t index, Quantity quantity) {
  int other = quantity_at(list, index);
  return quantity == COLUMN_SITE || other == COLUMN_SITE ? -1 : other;
}

typedef struct {
  int fit;
  size_t index, rival; // the same, unless two fit equally
} Candidate;

static Candidate best_up_to(const ListFile *list, Quantity quantity, int most) {
  Candidate best = {FIT_NONE, 0, 0};
  for (size_t i = 0; i < list->table.named_count; i++) {
    int fit = fit_for(list, row_cell(&list->table.header, i), quantity);
    if (fit > most || (!quantity_setting(list->headers, quantity) && rival_at(list, i, quantity) >= 0))
      continue;
    if (fit > best.fit)
      best = (Candidate){fit, i, i};
    else if (fit && fit == best.fit)
      best.rival = i;
  }
  return best;
}

// Of two that fit among further words, neither is taken, and the warning of unread columns names both.
static Candidate best_column(const ListFile *list, Quantity quantity) {
  Candidate best = best_up_to(list, quantity, FIT_SURE);
  bool tied = best.fit == FIT_WORDS && best.rival != best.index && quantity >= COLUMN_HEIGHT &&
              !is_for_optimiser(quantity);
  return tied ? best_up_to(list, quantity, FIT_GUESS) : best;
}

static bool refuse_mapping(const ListFile *list, Quantity quantity, const char *mapping, Error *error) {
  Nearest nearest = nearest_to(mapping);
  for (size_t i = 0; i < list->table.named_count; i++)
    nearest_consider(&nearest, row_cell(&list->table.header, i), header_text(list, i).text);
  return refuse_key(list->scenario, textf("%s.columns.%s", list->group, quantity_key(quantity)).text, error,
                    "is not a header on line %zu of %s.%s The headers are: %s.", list->table.header.line,
                    list->table.path, nearest_hint(&nearest).text, all_headers(list).text);
}

static bool is_read(const ListFile *list, Quantity quantity) {
  return !is_for_optimiser(quantity) || is_optimised(list);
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
  column->unit = (column->mapped ? match_name : match_header)(header, quantity).unit;
  if (!column->unit && column->mapped && !(column->unit = header_unit(header, dimension))) {
    column->unit = inner_unit(header, dimension);
    list->corrected |= column->unit && column->unit != base_unit(dimension) && !is_for_optimiser(quantity);
  }
  if (fit != FIT_ODD_UNIT || !is_read(list, quantity))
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
  if (best.rival != best.index && (quantity < COLUMN_STATUS || is_for_optimiser(quantity)) &&
      is_read(list, quantity))
    return refuse(
        error, "%s:%zu: %s and %s could both be %s. %s %s.columns.%s.", list->table.path,
        list->table.header.line, column_label(list, best.index).text, column_label(list, best.rival).text,
        key,
        strcmp(row_cell(&list->table.header, best.index), row_cell(&list->table.header, best.rival)) != 0
            ? "Choose one with"
            : "Rename one, and choose with",
        list->group, key);
  int other = rival_at(list, best.index, quantity);
  if (other >= 0)
    return refuse_key(list->scenario, textf("%s.columns.%s", list->group, key).text, error,
                      "names the same column as %s.columns.%s.", list->group, quantity_key(other));
  list->columns[quantity] = (Column){
      .present = true, .mapped = mapping != NULL, .guessed = best.fit == FIT_GUESS, .index = best.index};
  list->corrected |= best.fit == FIT_WORDS && quantity != COLUMN_NRARFCN && !is_for_optimiser(quantity);
  return choose_unit(list, quantity, best.fit, error);
}

static int offer(const ListFile *list, Quantity quantity) {
  return list->columns[quantity].present ? FIT_SURE : best_column(list, quantity).fit;
}

// 2 for two columns that are named so, 1 if further words stand beside a name, or 0.
static int offers_pair(const ListFile *list, Quantity first, Quantity second) {
  int a = offer(list, first), b = offer(list, second);
  return !a || !b ? 0 : a == FIT_WORDS || b == FIT_WORDS ? 1 : 2;
}

static bool choose_position(ListFile *list, Error *error) {
  const Column *columns = list->columns;
  int metres = offers_pair(list, COLUMN_X, COLUMN_Y),
      degrees = offers_pair(list, COLUMN_LATITUDE, COLUMN_LONGITUDE);
  Quantity both = offer(list, COLUMN_LATITUDE_LONGITUDE) >= offer(list, COLUMN_LONGITUDE_LATITUDE)
                      ? COLUMN_LATITUDE_LONGITUDE
                      : COLUMN_LONGITUDE_LATITUDE;
  if (columns[both].mapped || (!metres && !degrees && offer(list, both))) {
    list->geographic = true;
    return columns[both].present || assign_column(list, both, error);
  }
  if (!metres && !degrees)
    return refuse(error,
                  "%s:%zu: found no columns x_m and y_m, or latitude and longitude, among the headers %s. "
                  "Add a header row, or name the columns in %s.columns.",
                  list->table.path, list->table.header.line, all_headers(list).text, list->group);
  bool maps_metres = columns[COLUMN_X].mapped || columns[COLUMN_Y].mapped;
  bool maps_degrees = columns[COLUMN_LATITUDE].mapped || columns[COLUMN_LONGITUDE].mapped;
  list->geographic =
      degrees > metres || (degrees == metres && (maps_degrees || !(maps_metres || list->prefers_metres)));
  return true;
}

bool has_carrier_column(const ListFile *list) {
  const Column *columns = list->columns;
  return columns[COLUMN_FREQUENCY].present || columns[COLUMN_EARFCN].present ||
         columns[COLUMN_NRARFCN].present;
}

bool is_supplied(const ListFile *list, Quantity quantity) {
  const Column *columns = list->columns;
  return columns[quantity].present || (quantity == COLUMN_POWER && columns[COLUMN_EIRP].present) ||
         (quantity == COLUMN_ELECTRICAL_TILT && columns[COLUMN_ELEVATION].present) ||
         (quantity == COLUMN_FREQUENCY && has_carrier_column(list));
}

// A column for another form of a quantity is read if it is mapped, or if the usual form is neither there nor
// turned off.
static bool stands_in(const ListFile *list, Quantity quantity, Quantity usual) {
  return list->columns[quantity].mapped ||
         (!list->columns[usual].present && !quantity_setting(list->headers, usual));
}

static bool is_wanted(const ListFile *list, Quantity quantity) {
  const Column *columns = list->columns;
  switch (quantity) {
  case COLUMN_X:
  case COLUMN_Y:
    return !list->geographic;
  case COLUMN_LATITUDE:
  case COLUMN_LONGITUDE:
    return list->geographic && !columns[COLUMN_LATITUDE_LONGITUDE].present &&
           !columns[COLUMN_LONGITUDE_LATITUDE].present;
  case COLUMN_LATITUDE_LONGITUDE:
  case COLUMN_LONGITUDE_LATITUDE:
    return columns[quantity].present;
  case COLUMN_POWER:
    return !columns[COLUMN_EIRP].mapped;
  case COLUMN_ELECTRICAL_TILT:
    return !columns[COLUMN_ELEVATION].mapped;
  case COLUMN_EIRP:
    return stands_in(list, quantity, COLUMN_POWER);
  case COLUMN_ELEVATION:
    return stands_in(list, quantity, COLUMN_ELECTRICAL_TILT);
  case COLUMN_EARFCN:
    return columns[COLUMN_EARFCN].mapped || !columns[COLUMN_FREQUENCY].mapped;
  case COLUMN_NRARFCN:
    return columns[quantity].mapped || !(columns[COLUMN_FREQUENCY].mapped || columns[COLUMN_EARFCN].mapped);
  case COLUMN_SITE:
    return columns[quantity].mapped || (list->layout && list->layout->group_sites == SITES_BY_ID);
  case COLUMN_SITE_ID:
  case COLUMN_SECTOR_ID:
    return !columns[COLUMN_NAME].present && !list->headers->name;
  case COLUMN_CHANNEL:
    return !has_carrier_column(list);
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
    if (is_for_optimiser(quantity))
      continue;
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

// Minutes, seconds and the hemisphere have the header of the degrees with another ending, or follow them.
static void find_parts(ListFile *list, Quantity quantity) {
  static const char *const endings[PARTS] = {"minutes minute minuten minutos mins min m",
                                             "seconds second sekunden segundos secs sec sek seg s",
                                             "hemisphere hemi hem direction dir ref ns ew"};
  Column *column = &list->columns[quantity];
  ShortText own = plain_column(list, quantity);
  for (size_t i = 0; column->present && i < list->table.named_count; i++) {
    ShortText plain = plain_header(row_cell(&list->table.header, i));
    size_t total = strlen(plain.text);
    for (size_t stem = 0; stem < total && stem < 32 && quantity_at(list, i) < 0; stem++)
      for (int part = 0; part < PARTS; part++) {
        if (column->part_plus_one[part] || !has_word(endings[part], plain.text + stem, total - stem))
          continue;
        // Alone, these endings mean other things too.
        bool follows = i && quantity_at(list, i - 1) == (int)quantity &&
                       !has_word("m s dir direction ref", plain.text, total) &&
                       (part != PART_SECONDS || column->part_plus_one[PART_MINUTES]);
        if (!stem ? follows
                  : (stem >= 3 && strncmp(own.text, plain.text, stem) == 0 &&
                     (!own.text[stem] || has_word("degrees degree deg d grad graus grados °", own.text + stem,
                                                  strlen(own.text + stem)))) ||
                        match_name(textf("%.*s", (int)stem, plain.text).text, quantity).fit)
          column->part_plus_one[part] = i + 1;
      }
  }
}

// A power column that is named as radiated is read so, whoever chose it.
static void move_radiated_power(ListFile *list) {
  ShortText plain = plain_column(list, COLUMN_POWER);
  if (!has_stem(plain.text, "eirp") &&
      !(list->columns[COLUMN_POWER].present &&
        match_header(row_cell(&list->table.header, list->columns[COLUMN_POWER].index), COLUMN_EIRP).fit))
    return;
  Column *eirp = &list->columns[COLUMN_EIRP];
  *eirp = list->columns[COLUMN_POWER];
  quantity_range(COLUMN_EIRP, &eirp->low, &eirp->high);
  list->columns[COLUMN_POWER] = (Column){.present = false};
  list->corrected = true;
}

static bool refuse_both_forms(const ListFile *list, Quantity quantity, Quantity usual, Error *error) {
  return list->columns[quantity].mapped && list->columns[usual].mapped &&
         !refuse_key(list->scenario, textf("%s.columns.%s", list->group, quantity_key(quantity)).text, error,
                     "cannot be used beside %s.columns.%s. Remove one.", list->group, quantity_key(usual));
}

static bool check_unit_is_used(const ListFile *list, Quantity quantity, Error *error) {
  return list->columns[quantity].present || !quantity_setting(list->units, quantity) ||
         refuse_key(list->scenario, textf("%s.units.%s", list->group, quantity_key(quantity)).text, error,
                    "has no effect, as no column of %s is read as %s.", list->table.path,
                    quantity_key(quantity));
}

static bool assign_for_optimiser(ListFile *list, bool mapped, Error *error) {
  for (int quantity = list->first_for_optimiser; quantity < list->end_for_optimiser; quantity++)
    if ((quantity_setting(list->headers, quantity) != NULL) == mapped &&
        !(assign_column(list, quantity, error) && check_unit_is_used(list, quantity, error)))
      return false;
  return true;
}

static bool assign_columns(ListFile *list, Error *error) {
  // Mappings go first, since they take their columns out of the guessing.
  for (int quantity = 0; quantity < list->quantity_count; quantity++)
    if (quantity_setting(list->headers, quantity) && !assign_column(list, quantity, error))
      return false;
  if (!assign_for_optimiser(list, true, error) || refuse_both_forms(list, COLUMN_EIRP, COLUMN_POWER, error) ||
      refuse_both_forms(list, COLUMN_ELEVATION, COLUMN_ELECTRICAL_TILT, error) ||
      refuse_both_forms(list, COLUMN_LONGITUDE_LATITUDE, COLUMN_LATITUDE_LONGITUDE, error) ||
      !choose_position(list, error))
    return false;
  for (int quantity = 0; quantity < list->quantity_count; quantity++) {
    if (!is_wanted(list, quantity))
      list->columns[quantity].present = false;
    else if (!quantity_setting(list->headers, quantity) && !list->columns[quantity].present &&
             !assign_column(list, quantity, error))
      return false;
    if (!check_unit_is_used(list, quantity, error))
      return false;
  }
  find_parts(list, COLUMN_LATITUDE);
  find_parts(list, COLUMN_LONGITUDE);
  move_radiated_power(list);
  if (!assign_for_optimiser(list, false, error))
    return false;
  read_units_row(list);
  return true;
}

bool open_list(ListFile *list, const char *text, const char *path, Error *error) {
  Table *table = &list->table;
  bool opened =
      table_open(table, text, path, score_header, list, error) &&
      (!is_opencellid(&table->header) || table_supply_header(table, text, OPENCELLID_HEADER, error));
  list->table.callbacks = list->scenario->callbacks;
  if (opened && assign_columns(list, error))
    return true;
  text += strspn(text, " \t\n");
  if (*text == '<' || *text == '{')
    error_append(error, "This looks like %s: export its table as CSV.",
                 *text == '<' ? "KML or other XML" : "GeoJSON or other JSON");
  else if (list->table.header_may_follow)
    error_append(error, "The header must be within the first %d lines.", MAX_TITLE_LINES);
  return false;
}
