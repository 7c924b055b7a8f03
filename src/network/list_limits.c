#include "network/list_limits.h"

#include "network/list_cells.h"

static bool read_given(ListFile *list, Quantity quantity, double *value, Error *error) {
  return !is_optimised(list) || !cell_is_given(list, quantity) || read_cell(list, quantity, value, error);
}

// An azimuth's limits are an arc, which may pass north.
static bool read_range(ListFile *list, Quantity least, double *low, double *high, Error *error) {
  Quantity most = least + 1;
  if (!read_given(list, least, low, error) || !read_given(list, most, high, error))
    return false;
  Quantity blamed = *cell_text(list, least) ? least : most;
  return !is_optimised(list) || least == COLUMN_MIN_AZIMUTH || !(*low > *high) || !*cell_text(list, blamed) ||
         refuse_cell(list, blamed, error, "but %s = %g is then above %s = %g.", quantity_key(least), *low,
                     quantity_key(most), *high);
}

bool read_limits(ListFile *list, SectorSettings *sector, Error *error) {
  return read_range(list, COLUMN_MIN_ELECTRICAL_TILT, &sector->min_electrical_tilt_deg,
                    &sector->max_electrical_tilt_deg, error) &&
         read_range(list, COLUMN_MIN_MECHANICAL_TILT, &sector->min_mechanical_tilt_deg,
                    &sector->max_mechanical_tilt_deg, error) &&
         read_range(list, COLUMN_MIN_AZIMUTH, &sector->min_azimuth_deg, &sector->max_azimuth_deg, error) &&
         read_range(list, COLUMN_MIN_POWER, &sector->min_power_dbm, &sector->max_power_dbm, error);
}

bool read_weight(ListFile *list, PositionSettings *ue, Error *error) {
  return read_given(list, COLUMN_WEIGHT, &ue->weight, error);
}

static void warn_of_doubts(const ListFile *list, Quantity quantity) {
  const Column *column = &list->columns[quantity];
  const Callbacks *callbacks = list->scenario->callbacks;
  const char *path = list->table.path, *key = quantity_key(quantity);
  ShortText label = column_label(list, column->index);
  if (column->guessed)
    warn(callbacks, "%s: took %s for %s. Confirm it with %s.columns.%s, or set that to \"none\".", path,
         label.text, key, list->group, key);
  if (quantity_dimension(quantity) == POWER && !column->unit && column->bare_line)
    warn(callbacks,
         "%s: %s gives no unit, and is read as dBm. Set layout.units.%s to \"dBm\", \"dBW\" or \"W\".", path,
         label.text, key);
  if (column->doubtful_line)
    warn(callbacks, "%s:%zu: %s has exactly three digits after each point, which is read as a decimal point.",
         path, column->doubtful_line, label.text);
  if (quantity == COLUMN_WEIGHT && column->empty_count)
    warn(callbacks, "%s: %s has %zu empty cell%s, the first on line %zu. Such UEs have a weight of 1.", path,
         label.text, column->empty_count, column->empty_count == 1 ? "" : "s", column->first_empty_line);
}

void describe_for_optimiser(const ListFile *list) {
  const Column *power = &list->columns[COLUMN_POWER];
  for (int quantity = list->first_for_optimiser; quantity < list->end_for_optimiser; quantity++) {
    if (!list->columns[quantity].present)
      continue;
    note(list->scenario->callbacks, "%s: %s is %s, which %s.", list->table.path,
         column_label(list, list->columns[quantity].index).text, quantity_key(quantity),
         is_second_list(list) ? "a second network has no use for" : "only `optimise` uses");
    if (is_optimised(list))
      warn_of_doubts(list, quantity);
  }
  // Alone, "Max Power" is what Atoll calls the power.
  if (list->columns[COLUMN_MIN_POWER].present && power->present && !power->mapped &&
      names_limit(row_cell(&list->table.header, power->index)))
    warn(list->scenario->callbacks,
         "%s: %s is read as the power itself. Confirm it with %s.columns.power_dbm, or name it in "
         "%s.columns.max_power_dbm if it is a limit.",
         list->table.path, column_label(list, power->index).text, list->group, list->group);
}
