#include "config/scenario.h"

#include "base/text_file.h"
#include "config/read.h"
#include "config/syntax.h"
#include "config/values.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

// A full disk or a failed copy leaves such a file, which would pass for a config of all the defaults.
static bool is_empty_output(const char *text, const char *ending, const char *path, Error *error) {
  static const char *const endings[] = {".h5", ".hdf5", ".hdf", ".nc", ".partial", ".checkpoint"};
  for (size_t i = 0; ending && i < COUNT_OF(endings); i++)
    if (strcasecmp(ending, endings[i]) == 0 && !text[strspn(text, " \t\n")])
      return !refuse(error, "%s is empty, so it is no output of sectorsim and holds no config to rerun.",
                     path);
  return false;
}

static bool parse_source(config_t *tree, const ConfigSource *source, Error *error) {
  const InputBundle *rerun = source->rerun;
  char *stored =
      rerun ? decode_text(rerun->config_text, strlen(rerun->config_text), source->path, error) : NULL;
  const char *text = rerun ? stored : source->text;
  const char *ending = strrchr(source->path, '.');
  bool parsed = text && !is_empty_output(text, ending, source->path, error) &&
                parse_config(tree, text, source->path, error);
  bool is_list = !parsed && text && ending && strcasecmp(ending, ".csv") == 0;
  free(stored);
  if (is_list) {
    *error = (Error){0};
    return refuse(error,
                  "%s is a list, not a config. For sectors give --set layout.type=file --set layout.file=%s",
                  source->path, source->path);
  }
  return parsed;
}

static bool note_config_path(Scenario *scenario, Error *error) {
  const char *path =
      scenario->rerun && scenario->rerun->config_path ? scenario->rerun->config_path : scenario->path;
  path = scenario_keep_path(scenario, path ? path : "", NULL, error);
  return path && (scenario->inputs->config_path = copy_text(path, error));
}

bool scenario_load(Scenario *scenario, const ConfigSource *source, const Callbacks *callbacks, Error *error) {
  *scenario = (Scenario){.path = source->path,
                         .callbacks = callbacks,
                         .tree = allocate(1, sizeof(config_t), error),
                         .rerun = source->rerun,
                         .added_files = source->added_files,
                         .optimising = source->optimising};
  if (!scenario->tree)
    return false;
  config_init(scenario->tree);
  scenario->inputs = allocate(1, sizeof(InputBundle), error);
  if (!scenario->inputs || (source->path && !parse_source(scenario->tree, source, error)))
    return false;
  for (size_t i = 0; i < source->override_count; i++)
    if (!apply_override(scenario->tree, source->overrides[i], error))
      return false;
  bool has_list = scenario_gives(scenario, "layout.file") || scenario_gives(scenario, "second_network.file");
  bool loaded = (!has_list || note_config_path(scenario, error)) &&
                read_values(scenario, source->preset, error) && check_consistency(scenario, error);
  // The resolved config leaves the group out, and the conditions of other keys name it.
  if (has_snapshots(scenario))
    set_defaults(group_scope(find_value(root_scope(scenario), "fading")));
  return loaded;
}

void scenario_free(Scenario *scenario) {
  free_values(root_scope(scenario));
  free(scenario->second_network.list.sectors.items); // they are no key
  if (scenario->tree)
    config_destroy(scenario->tree);
  free(scenario->tree);
  free_kept_texts(scenario);
  free(scenario->column_uses.items);
  if (scenario->inputs)
    bundle_free(scenario->inputs);
  free(scenario->inputs);
  *scenario = (Scenario){0};
}

ShortText scenario_origin(const Scenario *scenario, const char *key) {
  const config_setting_t *setting = config_lookup(scenario->tree, key);
  if (setting)
    return setting_origin(setting, scenario->path);
  return scenario->path ? textf("%s, by default", scenario->path) : textf("by default");
}

ShortText scenario_value(const Scenario *scenario, const char *key) {
  return spell_value(find_value(root_scope(scenario), key));
}

void scenario_blame(const Scenario *scenario, const char *key, Error *error, const char *format, ...) {
  char rest[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(rest, sizeof rest, format, arguments);
  va_end(arguments);
  error_set(error, STATUS_BAD_INPUT, "%s: %s = %s %s", scenario_origin(scenario, key).text, key,
            scenario_value(scenario, key).text, rest);
}

bool scenario_gives(const Scenario *scenario, const char *key) {
  return config_lookup(scenario->tree, key) != NULL;
}

bool scenario_overrides(const Scenario *scenario, const char *key) {
  return is_overridden(config_lookup(scenario->tree, key));
}

static Scope sector_scope(const SectorSettings *sector) {
  return (Scope){find_value((Scope){root_keys, &(Scenario){0}}, "layout.sectors").key->members,
                 (void *)sector};
}

SectorSettings default_sector(void) {
  SectorSettings sector = {0};
  set_defaults(sector_scope(&sector));
  return sector;
}

void apply_sector_override(SectorSettings *sector, const SectorSettings *override) {
  inherit_values(sector_scope(sector), sector_scope(override));
  // The override's way of picking a pattern replaces the row's.
  sector->states_tilt = override->states_tilt || (sector->states_tilt && isnan(override->pattern_tilt_deg));
  sector->power_is_eirp &= isnan(override->power_dbm) != 0;
}

const char *name_fault(const char *name) {
  static const char *const errors[] = {"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!"};
  for (size_t i = 0; *name == '#' && i < COUNT_OF(errors); i++)
    if (strcasecmp(name, errors[i]) == 0)
      return "which is a spreadsheet's error, not a name.";
  for (const char *c = name; *c; c++)
    if (control_length(c))
      return "but a name cannot hold a line break or control character.";
  return strlen(name) > MAX_NAME_BYTES ? "but a name may have at most 255 bytes." : NULL;
}

void sector_key_range(const char *key, double *low, double *high) {
  const Key *found = find_value(sector_scope(&(SectorSettings){0}), key).key;
  *low = found->low;
  *high = found->high;
}

void warn_of_idle_override(const Scenario *scenario, const SectorSettings *sector,
                           const SectorSettings *override, const char *label) {
  Scope given = sector_scope(override);
  for (const Key *key = given.keys; key->name; key++) {
    Unmet unmet;
    if (key->type != KEY_GROUP && !is_absent(value_in(given, key)) &&
        !condition_holds(scenario, sector_scope(sector), key->when, &unmet))
      warn(scenario->callbacks, "the %s given for %s has no effect when %s %s", key->name, label,
           unmet.key.text, unmet.reason.text);
  }
}

bool has_clusters(const Scenario *scenario) {
  return condition_holds(scenario, root_scope(scenario), "fading.profile=clusters", NULL);
}

bool drops_ues(const Scenario *scenario) {
  return scenario->second_network.layout != SECOND_NONE ||
         (!scenario->ue.positions.count && !scenario->ue.file);
}
