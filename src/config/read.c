#include "config/read.h"

#include "config/key_tables.h"
#include "config/syntax.h"
#include "config/values.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
  Scenario *scenario;
  Error *error;
  bool in_override; // where an antenna may be named as in the sector list
} Reader;

static ShortText spell_setting(const config_setting_t *setting) {
  switch (config_setting_type(setting)) {
  case CONFIG_TYPE_INT64:
    return textf("%lld", config_setting_get_int64(setting));
  case CONFIG_TYPE_FLOAT:
    return number_text(config_setting_get_float(setting));
  case CONFIG_TYPE_BOOL:
    return textf("%s", config_setting_get_bool(setting) ? "true" : "false");
  case CONFIG_TYPE_STRING:
    return textf("\"%s\"", printable(config_setting_get_string(setting), 100).text);
  case CONFIG_TYPE_GROUP:
    return textf("a group");
  default:
    return textf("a list of %d", config_setting_length(setting));
  }
}

static bool refuse_value(const Reader *reader, const config_setting_t *setting, const char *legal,
                         const char *hint) {
  return refuse(reader->error, "%s: %s is %s, but must be %s.%s",
                setting_origin(setting, reader->scenario->path).text, setting_name(setting).text,
                spell_setting(setting).text, legal, hint);
}

static void consider_keys(Nearest *nearest, const Key *keys, const char *prefix) {
  for (const Key *key = keys; key->name; key++) {
    ShortText name = textf("%s%s%s", prefix, *prefix ? "." : "", key->name);
    nearest_consider(nearest, key->name, name.text);
  }
}

static bool refuse_unknown_key(const Reader *reader, const config_setting_t *setting, const Key *keys) {
  ShortText group = setting_name(config_setting_parent(setting)), known = {""};
  Nearest nearest = nearest_to(config_setting_name(setting));
  consider_keys(&nearest, keys, group.text);
  // The key may be right, but in the wrong group.
  consider_keys(&nearest, root_keys, "");
  for (const Key *other = root_keys; other->name; other++)
    if (other->type == KEY_GROUP)
      consider_keys(&nearest, other->members, other->name);
  for (const Key *key = keys; key->name; key++)
    text_append(&known, "%s%s", key == keys ? "" : ", ", key->name);
  return refuse(reader->error, "%s: unknown key %s.%s The keys %s%s are: %s.",
                setting_origin(setting, reader->scenario->path).text, setting_name(setting).text,
                nearest_hint(&nearest).text, group.text[0] ? "of " : "at the top level", group.text,
                known.text);
}

static bool number_in_range(const config_setting_t *setting, const Key *key, double *number) {
  int type = config_setting_type(setting);
  *number = type == CONFIG_TYPE_INT64   ? (double)config_setting_get_int64(setting)
            : type == CONFIG_TYPE_FLOAT ? config_setting_get_float(setting) + 0.0 // no negative zero
                                        : NAN;
  return *number >= key->low && *number <= key->high;
}

static int find_choice(const Key *key, const char *text) {
  for (int i = 0; text && key->choices[i]; i++)
    if (strcmp(key->choices[i], text) == 0)
      return i;
  return -1;
}

static bool read_whole(const config_setting_t *setting, Value value) {
  double number;
  if (!number_in_range(setting, value.key, &number))
    return false;
  bool exact = config_setting_type(setting) == CONFIG_TYPE_INT64;
  if (!exact && (number != floor(number) || number >= 0x1p53))
    return false;
  *(int64_t *)value.at = exact ? config_setting_get_int64(setting) : (int64_t)number;
  return !value.key->choices || find_choice(value.key, spell_value(value).text) >= 0;
}

static bool read_choice(const Reader *reader, const config_setting_t *setting, Value value) {
  const char *text = config_setting_get_string(setting);
  *(Choice *)value.at = find_choice(value.key, text);
  if (*(Choice *)value.at >= 0)
    return true;
  Nearest nearest = nearest_to(text);
  for (const char *const *choice = value.key->choices; text && *choice; choice++)
    nearest_consider(&nearest, *choice, textf("\"%s\"", *choice).text);
  return refuse_value(reader, setting, legal_values(value.key).text, nearest_hint(&nearest).text);
}

static bool read_numbers(const Reader *reader, const config_setting_t *setting, Value value) {
  List *list = value.at;
  size_t count = config_setting_is_list(setting) ? (size_t)config_setting_length(setting) : 0;
  if (!count || (value.key->count && count != value.key->count) ||
      !(list->items = allocate(count, sizeof(double), reader->error)))
    return false;
  for (list->count = 0; list->count < count; list->count++)
    if (!number_in_range(config_setting_get_elem(setting, (unsigned)list->count), value.key,
                         (double *)list->items + list->count))
      return false;
  return true;
}

// A path given with --set starts from the current folder, as the shell completes it, if it is found there.
static bool read_text(const Reader *reader, const config_setting_t *setting, Value value) {
  const char *text = config_setting_get_string(setting), **target = value.at;
  bool numeral = config_setting_type(setting) == CONFIG_TYPE_INT64 && value.key->type == KEY_TEXT;
  if (!numeral && (!text || !*text))
    return false;
  const char *fault = text && value.key->names_sector ? name_fault(text) : NULL;
  if (fault)
    return refuse(reader->error, "%s: %s is %s, %s",
                  printable(setting_origin(setting, reader->scenario->path).text, 500).text,
                  setting_name(setting).text, spell_setting(setting).text, fault);
  bool is_pattern = text && value.key->names_tiles && has_wildcard(text);
  const char *beside = text && is_overridden(setting) &&
                               (is_pattern || scenario_finds_here(reader->scenario, text, reader->error))
                           ? NULL
                           : reader->scenario->path;
  if (value.key->of_receiver && (strcmp(text, "3gpp") == 0 || strcmp(text, "tr36814") == 0))
    return false;
  *target =
      value.key->type == KEY_TEXT || (value.key->of_receiver && is_dish(text))
          ? scenario_keep_text(reader->scenario, numeral ? spell_setting(setting).text : text, reader->error)
      : value.key->type == KEY_PATH ? scenario_keep_path(reader->scenario, text, beside, reader->error)
                                    : scenario_keep_antenna(reader->scenario, text, beside, reader->error);
  if (!*target || **target != '/' || value.key->type == KEY_TEXT)
    return *target != NULL;
  if (is_pattern || scenario_has_file(reader->scenario, *target))
    return bundle_add(reader->scenario->inputs, *target, NULL, reader->error);
  ShortText cause = textf("%s: %s", *target, strerror(errno));
  if (reader->in_override && reader->scenario->layout.file &&
      (*target = scenario_find_antenna(reader->scenario, text, reader->error)))
    return true;
  return refuse(reader->error, "%s: %s is %s. Cannot read %s. It must be %s.",
                setting_origin(setting, reader->scenario->path).text, setting_name(setting).text,
                spell_setting(setting).text, cause.text,
                value.key->type == KEY_ANTENNA ? legal_values(value.key).text : "the path of a file");
}

// As the one text that means the same: commas part the names, a backslash escapes, and #3 is an index.
static void print_sectors(FILE *out, const void *list) {
  for (int i = 0; i < config_setting_length(list); i++) {
    const config_setting_t *item = config_setting_get_elem(list, (unsigned)i);
    const char *name = config_setting_get_string(item);
    fputs(i ? ", " : "", out);
    if (!name)
      fprintf(out, "#%lld", config_setting_get_int64(item));
    for (const char *c = name; c && *c; c++)
      fprintf(out, "%s%c", *c == ',' || *c == '\\' || (*c == '#' && c == name) ? "\\" : "", *c);
  }
}

static bool read_sectors(const Reader *reader, const config_setting_t *list, Value value) {
  for (int i = 0; i < config_setting_length(list); i++) {
    const config_setting_t *item = config_setting_get_elem(list, (unsigned)i);
    const char *name = config_setting_get_string(item);
    if (name ? !*name : config_setting_type(item) != CONFIG_TYPE_INT64 || config_setting_get_int64(item) < 0)
      return false;
  }
  char *text = print_to_text(print_sectors, list, reader->error);
  bool read = text && (!*text || (*(const char **)value.at =
                                      scenario_keep_text(reader->scenario, text, reader->error)));
  free(text);
  return read;
}

static bool read_group(const Reader *reader, const config_setting_t *group, Scope scope);

static bool read_setting(const Reader *reader, const config_setting_t *setting, Value value) {
  switch (value.key->type) {
  case KEY_WHOLE:
    return read_whole(setting, value);
  case KEY_NUMBER:
    return number_in_range(setting, value.key, value.at);
  case KEY_FLAG:
    *(bool *)value.at = config_setting_get_bool(setting);
    return config_setting_type(setting) == CONFIG_TYPE_BOOL;
  case KEY_CHOICE:
    return read_choice(reader, setting, value);
  case KEY_TEXT:
  case KEY_PATH:
  case KEY_ANTENNA:
    return (value.key->lists_sectors && config_setting_is_list(setting) ? read_sectors
                                                                        : read_text)(reader, setting, value);
  case KEY_NUMBERS:
    return read_numbers(reader, setting, value);
  case KEY_GROUP:
    return config_setting_is_group(setting) && read_group(reader, setting, group_scope(value));
  default: // the items wait until their defaults are known
    return config_setting_is_list(setting) && config_setting_length(setting) >= value.key->low &&
           config_setting_length(setting) <= value.key->high;
  }
}

static bool read_group(const Reader *reader, const config_setting_t *group, Scope scope) {
  for (int i = 0; i < config_setting_length(group); i++) {
    const config_setting_t *setting = config_setting_get_elem(group, (unsigned)i);
    Value value = find_value(scope, config_setting_name(setting));
    if (!value.key)
      return refuse_unknown_key(reader, setting, scope.keys);
    if (!read_setting(reader, setting, value))
      return refuse_value(reader, setting, legal_values(value.key).text, "");
  }
  return true;
}

static bool read_item(const Reader *reader, const config_setting_t *setting, const Key *list, Scope item) {
  if (!config_setting_is_group(setting))
    return refuse_value(reader, setting, "a group, as in { x_m = 0; y_m = 0; }", "");
  if (list->sparse)
    set_absent(item);
  else
    set_defaults(item);
  if (list->members == receiver_keys && reader->scenario->propagation.model == MODEL_P1812)
    ((ReceiverSettings *)item.base)->path = PATH_BY_MODEL;
  if (list->inherits)
    inherit_values(item, group_scope(find_value(root_scope(reader->scenario), list->inherits)));
  if (!read_group(&(Reader){reader->scenario, reader->error, list->sparse}, setting, item))
    return false;
  if (list->item_size == sizeof(SectorSettings) && config_setting_get_member(setting, "electrical_tilt_deg"))
    ((SectorSettings *)item.base)->states_tilt = true;
  if (config_setting_get_member(setting, "panel"))
    return refuse(reader->error, "%s: %s has a panel, but all sectors share one. Give it as sector.panel.",
                  setting_origin(setting, reader->scenario->path).text, setting_name(setting).text);
  for (const Key *key = item.keys; key->name; key++)
    if (key->required && !list->sparse && !config_setting_get_member(setting, key->name))
      return refuse(reader->error, "%s: %s lacks %s, which must be %s.",
                    setting_origin(setting, reader->scenario->path).text, setting_name(setting).text,
                    key->name, legal_values(key).text);
  return true;
}

static bool read_lists(const Reader *reader, const config_setting_t *group, Scope scope) {
  for (int i = 0; i < config_setting_length(group); i++) {
    const config_setting_t *setting = config_setting_get_elem(group, (unsigned)i);
    Value value = find_value(scope, config_setting_name(setting));
    if (value.key->type == KEY_GROUP && !read_lists(reader, setting, group_scope(value)))
      return false;
    if (value.key->type != KEY_LIST)
      continue;
    List *list = value.at;
    size_t count = (size_t)config_setting_length(setting);
    if (!(list->items = allocate(count, value.key->item_size, reader->error)))
      return false;
    list->count = count;
    for (size_t item = 0; item < count; item++)
      if (!read_item(reader, config_setting_get_elem(setting, (unsigned)item), value.key,
                     item_scope(value, item)))
        return false;
  }
  return true;
}

// Found once, as both lists may be long.
static uint64_t find_override_antenna_keys(const Scenario *scenario) {
  const Key *keys = find_value(root_scope(scenario), "layout.sectors").key->members;
  SectorSettings *overrides = scenario->layout.overrides.items;
  uint64_t used = 0;
  for (size_t i = 0; i < scenario->layout.overrides.count; i++)
    for (const Key *key = keys; overrides[i].antenna && key->name; key++)
      if (condition_holds(scenario, (Scope){keys, &overrides[i]}, key->when, NULL))
        used |= (uint64_t)1 << (key - keys);
  return used;
}

// A resolved config gives every key, so that --set on it brings none of the defaults that it otherwise would.
static void apply_preset(Scenario *scenario, const Preset *preset) {
  Value value = find_value(root_scope(scenario), preset->key);
  ShortText cause = textf("%.*s", (int)strcspn(preset->when, "="), preset->when);
  if (!scenario_gives(scenario, preset->key))
    set_value(value, preset->value);
  else if (value.key->type == KEY_NUMBER && *(double *)value.at != preset->value &&
           scenario_overrides(scenario, cause.text) && !scenario_overrides(scenario, preset->key))
    note(scenario->callbacks, "%s: %s stays %s, although the default for %s = %s is %g",
         scenario_origin(scenario, preset->key).text, preset->key, spell_value(value).text, cause.text,
         scenario_value(scenario, cause.text).text, preset->value);
}

// With TDD, a key of the uplink that is not given follows its namesake at the top level: as that is given, or
// else with the uplink's default.
static bool follow_top_level(Scenario *scenario, const char *group, Error *error) {
  Scope root = root_scope(scenario), own = group_scope(find_value(root, textf("uplink.%s", group).text));
  for (const Key *key = own.keys; key->name; key++) {
    ShortText name = textf("%s.%s", group, key->name);
    Value value = value_in(own, key), top = find_value(root, name.text);
    if (scenario_gives(scenario, textf("uplink.%s", name.text).text))
      continue;
    if (!copy_value(value, top, error))
      return false;
    for (const Preset *preset = presets; preset->key; preset++)
      if (strcmp(preset->when, IN_UPLINK) == 0 && strcmp(preset->key, name.text) == 0 &&
          !scenario_gives(scenario, name.text))
        set_value(value, preset->value);
  }
  return true;
}

bool read_values(Scenario *scenario, const Preset *own_preset, Error *error) {
  Reader reader = {scenario, error, false};
  Scope root = root_scope(scenario);
  set_defaults(root);
  if (!read_group(&reader, config_root_setting(scenario->tree), root))
    return false;
  if (own_preset)
    apply_preset(scenario, own_preset);
  for (const Preset *preset = presets; preset->key; preset++)
    if (condition_holds(scenario, root, preset->when, NULL))
      apply_preset(scenario, preset);
  if (has_snapshots(scenario)) { // each is a drop without slots
    scenario->drops = scenario->snapshots.count;
    scenario->slots = 0;
  }
  if (!follow_top_level(scenario, "scheduler", error) || !follow_top_level(scenario, "link", error) ||
      !follow_top_level(scenario, "traffic", error) ||
      !read_lists(&reader, config_root_setting(scenario->tree), root))
    return false;
  scenario->layout.override_antenna_keys = find_override_antenna_keys(scenario);
  return true;
}
