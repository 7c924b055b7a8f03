// Names a list's columns in messages, and says how each was read.
#include "network/list_columns.h"

#include "network/list_limits.h"

#include <string.h>

ShortText header_text(const ListFile *list, size_t index) {
  return textf("\"%s\"", printable(row_cell(&list->table.header, index), 60).text);
}

ShortText header_literal(const ListFile *list, size_t index) {
  ShortText header = printable(row_cell(&list->table.header, index), 200), literal = {"\""};
  for (const char *c = header.text; *c; c++)
    text_append(&literal, "%s%c", *c == '"' || *c == '\\' ? "\\" : "", *c);
  text_append(&literal, "\"");
  return literal;
}

ShortText plain_column(const ListFile *list, Quantity quantity) {
  const Column *column = &list->columns[quantity];
  return plain_header(column->present ? row_cell(&list->table.header, column->index) : "");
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

ShortText all_headers(const ListFile *list) {
  ShortText headers = {""};
  for (size_t i = 0; i < list->table.named_count; i++)
    append_item(&headers, header_text(list, i).text);
  return headers;
}

bool has_default(Quantity quantity) {
  return quantity == COLUMN_HEIGHT || (quantity > COLUMN_AZIMUTH && quantity <= COLUMN_ANTENNA);
}

// Planning tools export the power of the reference signal beside the total, or in its place.
static bool is_reference_power(const char *header) {
  ShortText plain = plain_header(header);
  return strncmp(plain.text, "rs", 2) == 0 || strncmp(plain.text, "crs", 3) == 0 ||
         strncmp(plain.text, "ssb", 3) == 0 || strstr(plain.text, "epre") ||
         strstr(plain.text, "referencesignal");
}

// Where the cells could mean something else than they are read as.
static void warn_of_reading(const ListFile *list, Quantity quantity, const char *label) {
  const Column *column = &list->columns[quantity];
  const Callbacks *callbacks = list->scenario->callbacks;
  const char *path = list->table.path;
  if (column->doubtful_line)
    warn(callbacks,
         "%s:%zu: %s has exactly three digits after each point, which is read as a decimal point. If the "
         "point "
         "marks thousands, remove it; if not, add a fourth decimal to one number.",
         path, column->doubtful_line, label);
  if (quantity == COLUMN_LATITUDE_LONGITUDE && list->assumed_order)
    warn(callbacks,
         "%s: %s is read as latitude, then longitude. Confirm it with %s.columns.position_lat_lon, or name "
         "it "
         "in %s.columns.position_lon_lat.",
         path, label, list->group, list->group);
  if (quantity == COLUMN_EIRP)
    send_message(
        callbacks, column->mapped ? SEVERITY_NOTE : SEVERITY_WARNING,
        "%s: %s includes the antenna's gain, so each sector's power is that EIRP, less the peak gain of "
        "its simulated antenna, plus its feeder loss.%s",
        path, label,
        column->mapped
            ? ""
            : textf(" Confirm it with %s.columns.eirp_dbm, or set that to \"" NO_COLUMN "\".", list->group)
                  .text);
  if (quantity == COLUMN_ELEVATION)
    note(callbacks, "%s: %s counts upward, so its negative is the whole downtilt, electrical and mechanical.",
         path, label);
  if ((quantity == COLUMN_ELECTRICAL_TILT || quantity == COLUMN_MECHANICAL_TILT) &&
      has_stem(plain_column(list, quantity).text, "elev uptilt"))
    warn(callbacks,
         "%s: %s is read as a tilt, which counts downward, but an elevation has the opposite sign. If it "
         "counts "
         "upward, name it in %s.columns.elevation_deg instead.",
         path, label, list->group);
}

static void warn_of_column(const ListFile *list, Quantity quantity, const char *defaults) {
  const Column *column = &list->columns[quantity];
  const char *path = list->table.path, *key = quantity_key(quantity);
  ShortText label = column_label(list, column->index);
  if (column->guessed && quantity < COLUMN_STATUS && quantity != COLUMN_ANTENNA)
    warn(list->scenario->callbacks,
         "%s: took %s for %s. Confirm it with %s.columns.%s, or set that to \"" NO_COLUMN "\".", path,
         label.text, key, list->group, key);
  // 20 and 40 are as usual in watts as in dBm.
  if (quantity_dimension(quantity) == POWER && !column->unit && column->bare_line)
    warn(list->scenario->callbacks,
         "%s: %s gives no unit, and is read as dBm. Set %s.units.%s to \"dBm\", \"dBW\" or \"W\".", path,
         label.text, list->group, list->headers->power_dbm && !list->headers->eirp_dbm ? "power_dbm" : key);
  warn_of_reading(list, quantity, label.text);
  if (quantity == COLUMN_POWER && is_reference_power(row_cell(&list->table.header, column->index)))
    warn(list->scenario->callbacks,
         "%s: %s is read as a sector's total power. One subcarrier's is less by 10 log10(12 x RBs) dB.", path,
         label.text);
  Quantity usual = quantity == COLUMN_EIRP        ? COLUMN_POWER
                   : quantity == COLUMN_ELEVATION ? COLUMN_ELECTRICAL_TILT
                                                  : quantity;
  bool falls_back = has_default(usual) || quantity == COLUMN_PATTERN_NAME;
  ShortText fallback = textf("%s.%s", defaults, quantity_key(usual));
  bool shares_defaults = list->layout && has_second_list(list->scenario); // the other network may take them
  if (falls_back && !column->empty_count && !shares_defaults &&
      scenario_overrides(list->scenario, fallback.text))
    warn(list->scenario->callbacks,
         "%s: %s has no effect, as %s of %s gives every row its own. Set %s.columns.%s to \"" NO_COLUMN
         "\" to ignore that.",
         scenario_origin(list->scenario, fallback.text).text, fallback.text, label.text, path, list->group,
         key);
  if (!column->empty_count)
    return;
  ShortText outcome = falls_back                   ? textf("take %s", fallback.text)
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
    if (column->present && quantity != COLUMN_CHANNEL) {
      ShortText item = textf("%s as %s", header_text(list, column->index).text,
                             has_column_key(quantity) ? quantity_key(quantity) : "name");
      if (unit && unit != base_unit(unit->dimension))
        text_append(&item, " (from %s)", unit->symbol);
      append_item(&used, item.text);
    } else if (has_default(quantity) && !is_supplied(list, quantity)) {
      append_item(&missing, quantity_key(quantity));
    }
  }
  for (size_t i = 0; i < list->table.named_count; i++)
    if (*row_cell(&list->table.header, i) &&
        (quantity_at(list, i) < 0 || quantity_at(list, i) == COLUMN_CHANNEL))
      append_item(&ignored, header_text(list, i).text);
  bool unaimed = list->quantity_count > COLUMN_AZIMUTH && !list->columns[COLUMN_AZIMUTH].present;
  note(list->scenario->callbacks, "%s: %zu %s%s. Read %s.%s%s%s%s%s", list->table.path, row_count,
       list->quantity_count == UE_QUANTITIES ? "UE" : "sector", row_count == 1 ? "" : "s", used.text,
       unaimed ? " No azimuth column, so every azimuth is 0." : "",
       *missing.text ? textf(" From the `%s` defaults: %s.", defaults, missing.text).text : "",
       *ignored.text ? " Ignored: " : "", ignored.text, *ignored.text ? "." : "");
  describe_for_optimiser(list);
  warn_of_columns(list, defaults);
}

void warn_of_columns(const ListFile *list, const char *defaults) {
  for (int quantity = 0; quantity < list->quantity_count; quantity++)
    if (list->columns[quantity].present)
      warn_of_column(list, quantity, defaults);
}
