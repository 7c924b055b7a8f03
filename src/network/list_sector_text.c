#include "network/list_sector_text.h"

#include "base/hash.h"

#include <string.h>
#include <strings.h>

// An id that has passed through floating point comes back as 2.0.
static int id_length(const char *id) {
  size_t digits = strspn(id, "0123456789");
  bool padded = digits && (id[digits] == '.' || id[digits] == ',') && strcmp(id + digits + 1, "0") == 0;
  return (int)(padded ? digits : strlen(id));
}

static bool append_name(const ListFile *list, Quantity quantity, ShortText *name, Error *error) {
  const char *text = cell_text(list, quantity), *joint = *name->text && *text ? "-" : "";
  if (name_fault(text))
    return refuse_cell(list, quantity, error, "%s", name_fault(text));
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
  for (const char *const *name = built_in_antennas; *name; name++)
    if (strcasecmp(cell, *name) == 0)
      return *name;
  const char *path = scenario_find_antenna(scenario, list->layout, cell, error);
  if (path)
    return path;
  blame_cell(
      list, COLUMN_ANTENNA, error,
      "but no such file lies beside the list or the config, with or without .msi, .pln, .adf, .pafx or .ant. "
      "Give a path, \"3gpp\", \"isotropic\" or \"tr36814\", or set %s.columns.antenna = \"none\" to "
      "ignore "
      "the column. If it names the patterns of one file, name it in %s.columns.pattern_name.",
      list->group, list->group);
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

bool read_text_cell(const ListFile *list, Quantity quantity, Scenario *scenario, const char **text,
                    Error *error) {
  return !*cell_text(list, quantity) ||
         (*text = scenario_keep_text(scenario, cell_text(list, quantity), error));
}

static bool is_listed(const char *plain, const char *values) {
  for (size_t length; *values; values += length + (values[length] == ',')) {
    length = strcspn(values, ",");
    if (strcmp(plain_header(textf("%.*s", (int)length, values).text).text, plain) == 0)
      return true;
  }
  return false;
}

SectorStatus read_status(const ListFile *list) {
  if (!list->columns[COLUMN_STATUS].present)
    return SECTOR_ON;
  ShortText plain = plain_header(cell_text(list, COLUMN_STATUS));
  size_t length = strlen(plain.text);
  if (list->layout->status)
    return is_listed(plain.text, list->layout->status) ? SECTOR_ON : SECTOR_OFF;
  // Under "Status", 0 and 1 are codes of the list's own.
  if (has_word("0 1", plain.text, length))
    return has_stem(plain_column(list, COLUMN_STATUS).text, "stat") ? SECTOR_UNCLEAR
           : *plain.text == '1'                                     ? SECTOR_ON
                                                                    : SECTOR_OFF;
  if (!length || has_word("true yes y on up active activated enabled unlocked onair inservice enservice "
                          "operational live existing",
                          plain.text, length))
    return SECTOR_ON;
  return has_word("false no n off down inactive deactivated disabled locked offair outofservice planned "
                  "decommissioned dismantled removed deleted cancelled",
                  plain.text, length)
             ? SECTOR_OFF
             : SECTOR_UNCLEAR;
}
