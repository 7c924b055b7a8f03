#include "network/list_sector_text.h"

#include "base/hash.h"

#include <string.h>
#include <strings.h>

static bool is_formula_error(const char *text) {
  static const char *const errors[] = {"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!"};
  for (size_t i = 0; *text == '#' && i < COUNT_OF(errors); i++)
    if (strcasecmp(text, errors[i]) == 0)
      return true;
  return false;
}

// An id that has passed through floating point comes back as 2.0.
static int id_length(const char *id) {
  size_t digits = strspn(id, "0123456789");
  bool padded = digits && (id[digits] == '.' || id[digits] == ',') && strcmp(id + digits + 1, "0") == 0;
  return (int)(padded ? digits : strlen(id));
}

static bool append_name(const ListFile *list, Quantity quantity, ShortText *name, Error *error) {
  const char *text = cell_text(list, quantity), *joint = *name->text && *text ? "-" : "";
  if (is_formula_error(text))
    return refuse_cell(list, quantity, error, "which is a spreadsheet's error, not a name.");
  for (const char *c = text; *c; c++)
    if ((unsigned char)*c < ' ')
      return refuse_cell(list, quantity, error, "but a name cannot hold a line break or control character.");
  if (strlen(name->text) + strlen(joint) + strlen(text) > MAX_NAME_BYTES)
    return refuse_cell(list, quantity, error, "but a name may have at most %d bytes.", MAX_NAME_BYTES);
  text_append(name, "%s%.*s", joint, quantity == COLUMN_NAME ? MAX_NAME_BYTES : id_length(text), text);
  return true;
}

bool read_name(ListFile *list, ShortText *name, Error *error) {
  *name = (ShortText){""};
  if (cell_is_given(list, COLUMN_NAME))
    return append_name(list, COLUMN_NAME, name, error);
  return append_name(list, COLUMN_SITE_ID, name, error) && append_name(list, COLUMN_SECTOR_ID, name, error);
}

static const char *find_antenna(const ListFile *list, Scenario *scenario, Error *error) {
  const char *cell = cell_text(list, COLUMN_ANTENNA);
  const char *built_in = strcasecmp(cell, "3gpp") == 0        ? "3gpp"
                         : strcasecmp(cell, "isotropic") == 0 ? "isotropic"
                                                              : NULL;
  if (built_in)
    return scenario_keep_antenna(scenario, built_in, NULL, error);
  const char *path = scenario_find_antenna(scenario, cell, error);
  if (path)
    return path;
  blame_cell(
      list, COLUMN_ANTENNA, error,
      "but no such file lies beside the list or the config, with or without .msi or .pln. Give a path, "
      "\"3gpp\" or \"isotropic\", or set layout.columns.antenna = \"none\" to ignore the column.");
  return NULL;
}

bool read_antenna(ListFile *list, Scenario *scenario, AntennaCache *cache, const char **antenna,
                  Error *error) {
  if (!cell_is_given(list, COLUMN_ANTENNA))
    return true;
  const char *cell = cell_text(list, COLUMN_ANTENNA);
  size_t i = hash_text(cell) % COUNT_OF(cache->slots);
  if (!cache->slots[i].cell || strcmp(cache->slots[i].cell, cell) != 0) {
    cache->slots[i].antenna = find_antenna(list, scenario, error);
    cache->slots[i].cell = cache->slots[i].antenna ? scenario_keep_text(scenario, cell, error) : NULL;
  }
  *antenna = cache->slots[i].antenna;
  return cache->slots[i].cell != NULL;
}
