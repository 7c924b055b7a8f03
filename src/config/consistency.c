// Checks that span several keys.
#include "config/read.h"

#include "config/syntax.h"
#include "config/values.h"

// `prefix` names the setting's group, with its dot. setting_name would search a list for each of its items.
static bool report_idle(const Scenario *scenario, const config_setting_t *setting, const char *prefix,
                        const Key *key, const Unmet *unmet, Error *error) {
  const config_setting_t *group = config_setting_parent(setting);
  const config_setting_t *cause = unmet->sibling ? config_setting_get_member(group, unmet->key.text)
                                                 : config_lookup(scenario->tree, unmet->key.text);
  ShortText because = textf("%s%s %s", unmet->sibling ? prefix : "", unmet->key.text, unmet->reason.text);
  ShortText origin = setting_origin(setting, scenario->path), name = textf("%s%s", prefix, key->name);
  // An override may switch a file to another model, and then overrules the file's settings for the old one.
  if (key->clashes && !(is_overridden(cause) && !is_overridden(setting)))
    return refuse(error, "%s: %s cannot be used when %s (%s). Remove one, or change it: %s needs %s.",
                  origin.text, name.text, because.text,
                  cause ? setting_origin(cause, scenario->path).text : "the default", key->name, key->when);
  warn(scenario->callbacks, "%s: %s has no effect when %s", origin.text, name.text, because.text);
  return true;
}

static bool check_conditions(const Scenario *scenario, const config_setting_t *group, const char *prefix,
                             Scope scope, Error *error) {
  for (int i = 0; i < config_setting_length(group); i++) {
    const config_setting_t *setting = config_setting_get_elem(group, (unsigned)i);
    Value value = find_value(scope, config_setting_name(setting));
    Unmet unmet;
    if (!key_applies(scenario, scope, value.key, &unmet)) {
      if (!is_off(value) && !report_idle(scenario, setting, prefix, value.key, &unmet, error))
        return false;
    } else if (value.key->type == KEY_GROUP) {
      if (!check_conditions(scenario, setting, textf("%s%s.", prefix, value.key->name).text,
                            group_scope(value), error))
        return false;
    } else if (value.key->type == KEY_LIST && !value.key->sparse) {
      for (int item = 0; item < config_setting_length(setting); item++)
        if (!check_conditions(scenario, config_setting_get_elem(setting, (unsigned)item),
                              textf("%s%s[%d].", prefix, value.key->name, item).text,
                              item_scope(value, (size_t)item), error))
          return false;
    }
  }
  return true;
}

// West may lie east of east, for an area that spans the 180th meridian.
static bool check_area(const Scenario *scenario, const char *group, Error *error) {
  ShortText in_m = textf("%s.area_m", group), in_deg = textf("%s.area_deg", group);
  const double *metres = ((const List *)find_value(root_scope(scenario), in_m.text).at)->items;
  const double *degrees = ((const List *)find_value(root_scope(scenario), in_deg.text).at)->items;
  if (metres && (metres[0] >= metres[2] || metres[1] >= metres[3]))
    return refuse_key(scenario, in_m.text, error, "is empty: it must be [x_min, y_min, x_max, y_max].");
  return !degrees ||
         (degrees[0] != degrees[2] && degrees[1] >= -90 && degrees[1] < degrees[3] && degrees[3] <= 90) ||
         refuse_key(scenario, in_deg.text, error,
                    "must be [west, south, east, north], with latitudes from -90 to 90.");
}

static bool check_layout(const Scenario *scenario, Error *error) {
  const LayoutSettings *layout = &scenario->layout;
  const UeSettings *ue = &scenario->ue;
  if (layout->type == LAYOUT_LIST && !layout->sectors.count)
    return refuse_key(scenario, "layout.type", error,
                      "needs layout.sectors = ( { x_m = 0; y_m = 0; }, ... );");
  if (layout->type == LAYOUT_HEX && drops_ues(scenario) && ue->min_distance_m > layout->site_distance_m / 2)
    return refuse_key(scenario, "ue.min_distance_m", error,
                      "leaves no room for UEs: it must be from 0 to %g, half of layout.site_distance_m (%s).",
                      layout->site_distance_m / 2, scenario_origin(scenario, "layout.site_distance_m").text);
  if (layout->type == LAYOUT_FILE && !layout->file)
    return refuse_key(scenario, "layout.type", error, "needs layout.file = \"sectors.csv\";");
  return check_area(scenario, "layout", error) && check_area(scenario, "ue", error) &&
         check_area(scenario, "map", error) && check_area(scenario, "optimise", error);
}

static bool check_models(const Scenario *scenario, Error *error) {
  const PropagationSettings *propagation = &scenario->propagation;
  LosRule fixed = propagation_models[propagation->model].los;
  const char *state = fixed == LOS_ALWAYS ? "always" : "never";
  if (propagation->model == MODEL_P1812 && scenario->layout.type == LAYOUT_HEX &&
      scenario->layout.wrap_around)
    return refuse_key(scenario, "layout.wrap_around", error,
                      "cannot be used with propagation.model = \"p1812\", as terrain does not repeat.");
  if (propagation->model != MODEL_P1812 && fixed != LOS_RANDOM && propagation->los != LOS_RANDOM &&
      propagation->los != (Choice)fixed)
    return refuse_key(
        scenario, "propagation.los", error,
        "clashes with propagation.model = %s, which is %s line of sight: it must be \"%s\" or left out.",
        scenario_value(scenario, "propagation.model").text, state, state);
  if (scenario->link.model == LINK_SHANNON && scenario->link.min_sinr_db > scenario->link.max_sinr_db)
    return refuse_key(scenario, "link.min_sinr_db", error,
                      "must be at most link.max_sinr_db, which is %g (%s).", scenario->link.max_sinr_db,
                      scenario_origin(scenario, "link.max_sinr_db").text);

  return true;
}

static bool every_sector_gives(const Scenario *scenario, const char *name) {
  const config_setting_t *list = config_lookup(scenario->tree, "layout.sectors");
  for (unsigned i = 0; i < scenario->layout.sectors.count; i++)
    if (!config_setting_get_member(config_setting_get_elem(list, i), name))
      return false;
  return true;
}

static bool no_antenna_uses(const Scenario *scenario, const Key *key) {
  Value lists[] = {find_value(root_scope(scenario), "layout.sectors"),
                   find_value(root_scope(scenario), "layout.overrides")};
  Unmet unmet = {.sibling = false};
  for (size_t list = 0; list < COUNT_OF(lists); list++)
    for (size_t i = 0; i < ((const List *)lists[list].at)->count; i++)
      if ((list == 0 || ((const SectorSettings *)item_scope(lists[list], i).base)->antenna) &&
          condition_holds(scenario, item_scope(lists[list], i), key->when, &unmet))
        return false;
  return unmet.sibling;
}

// In a config file such a key is a fallback, which may well go unused.
void warn_of_idle_defaults(const Scenario *scenario) {
  Scope defaults = group_scope(find_value(root_scope(scenario), "sector"));
  for (const Key *key = defaults.keys; key->name; key++) {
    ShortText name = textf("sector.%s", key->name), origin = scenario_origin(scenario, name.text);
    if (!scenario_overrides(scenario, name.text))
      continue;
    if (scenario->layout.type == LAYOUT_LIST && every_sector_gives(scenario, key->name))
      warn(scenario->callbacks, "%s: %s has no effect, as each of layout.sectors gives its own", origin.text,
           name.text);
    else if (scenario->layout.type == LAYOUT_FILE && no_antenna_uses(scenario, key))
      warn(scenario->callbacks, "%s: %s has no effect on the antennas of %s", origin.text, name.text,
           scenario->layout.file);
  }
}

void warn_of_frequency(const Scenario *scenario) {
  const double *range = propagation_models[scenario->propagation.model].frequency_ghz,
               frequency_ghz = scenario->carrier.frequency_ghz;
  if (frequency_ghz < range[0] || frequency_ghz > range[1])
    warn(scenario->callbacks,
         "%s: propagation.model = %s is made for %g to %g GHz; it is applied as it is at %g GHz",
         scenario_origin(scenario, "carrier.frequency_ghz").text,
         scenario_value(scenario, "propagation.model").text, range[0], range[1], frequency_ghz);
}

// These need to know which UE has each RB.
static bool check_scheduler(const Scenario *scenario, Error *error) {
  const char *key = scenario->direction != DOWNLINK    ? "direction"
                    : scenario->link.model == LINK_MCS ? "link.model"
                    : scenario->traffic.model == FTP   ? "traffic.model"
                                                       : NULL;
  return !key || scenario->scheduler.type != EQUAL_SHARE ||
         refuse_key(scenario, key, error,
                    "cannot be used with scheduler.type = \"equal_share\" (%s): that must be "
                    "\"round_robin\", \"proportional_fair\" or \"max_rate\".",
                    scenario_origin(scenario, "scheduler.type").text);
}

bool check_consistency(const Scenario *scenario, Error *error) {
  return check_conditions(scenario, config_root_setting(scenario->tree), "", root_scope(scenario), error) &&
         check_layout(scenario, error) && check_models(scenario, error) && check_scheduler(scenario, error) &&
         check_coexistence(scenario, error) && check_mimo(scenario, error);
}
