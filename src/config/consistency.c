// Checks that span several keys.
#include "config/read.h"

#include "config/syntax.h"
#include "config/values.h"
#include "loop/rules.h"
#include "model/propagation.h"

// A default in `sector` is not idle while a listed sector uses it.
static bool used_by_listed_sector(const Scenario *scenario, Scope scope, const Key *key) {
  Value list = find_value(root_scope(scenario), "layout.sectors");
  for (size_t i = 0; scope.base == &scenario->sector && i < scenario->layout.sectors.count; i++)
    if (condition_holds(scenario, item_scope(list, i), key->when, NULL))
      return true;
  return false;
}

static bool report_idle(const Scenario *scenario, const config_setting_t *setting, const Key *key,
                        const Unmet *unmet, Error *error) {
  const config_setting_t *group = config_setting_parent(setting);
  const config_setting_t *cause = unmet->sibling ? config_setting_get_member(group, unmet->key.text)
                                                 : config_lookup(scenario->tree, unmet->key.text);
  bool nested = unmet->sibling && !config_setting_is_root(group);
  Phrase because = phrase("%s%s%s %s", nested ? setting_name(group).text : "", nested ? "." : "",
                          unmet->key.text, unmet->reason.text);
  Phrase origin = setting_origin(setting, scenario->path), name = setting_name(setting);
  // An override may switch a file to another model, and then overrules the file's settings for the old one.
  if (key->clashes && !(is_overridden(cause) && !is_overridden(setting)))
    return refuse(error, "%s: %s cannot be used when %s (%s). Remove one, or change it: %s needs %s.",
                  origin.text, name.text, because.text,
                  cause ? setting_origin(cause, scenario->path).text : "the default", key->name, key->when);
  warn("%s: %s has no effect when %s", origin.text, name.text, because.text);
  return true;
}

static bool check_conditions(const Scenario *scenario, const config_setting_t *group, Scope scope,
                             Error *error) {
  for (int i = 0; i < config_setting_length(group); i++) {
    const config_setting_t *setting = config_setting_get_elem(group, (unsigned)i);
    Value value = find_value(scope, config_setting_name(setting));
    Unmet unmet;
    if (!condition_holds(scenario, scope, value.key->when, &unmet)) {
      if (!is_off(value) && !used_by_listed_sector(scenario, scope, value.key) &&
          !report_idle(scenario, setting, value.key, &unmet, error))
        return false;
    } else if (value.key->type == KEY_GROUP) {
      if (!check_conditions(scenario, setting, group_scope(value), error))
        return false;
    } else if (value.key->type == KEY_LIST) {
      for (int item = 0; item < config_setting_length(setting); item++)
        if (!check_conditions(scenario, config_setting_get_elem(setting, (unsigned)item),
                              item_scope(value, (size_t)item), error))
          return false;
    }
  }
  return true;
}

static bool check_layout(const Scenario *scenario, Error *error) {
  const LayoutSettings *layout = &scenario->layout;
  const UeSettings *ue = &scenario->ue;
  if (layout->type == LAYOUT_LIST && !layout->sectors.count)
    return refuse_key(scenario, "layout.type", error,
                      "needs layout.sectors = ( { x_m = 0; y_m = 0; }, ... );");
  if (layout->type == LAYOUT_HEX && !ue->positions.count && ue->min_distance_m > layout->site_distance_m / 2)
    return refuse_key(scenario, "ue.min_distance_m", error,
                      "leaves no room for UEs: it must be from 0 to %g, half of layout.site_distance_m (%s).",
                      layout->site_distance_m / 2, scenario_origin(scenario, "layout.site_distance_m").text);
  const double *area = ue->area_m.items;
  if (area && (area[0] >= area[2] || area[1] >= area[3]))
    return refuse_key(scenario, "ue.area_m", error, "is empty: it must be [x_min, y_min, x_max, y_max].");
  return true;
}

static bool check_models(const Scenario *scenario, Error *error) {
  const PropagationSettings *propagation = &scenario->propagation;
  if (propagation->model == MODEL_FREE_SPACE && propagation->los == LOS_NEVER)
    return refuse_key(scenario, "propagation.los", error,
                      "clashes with propagation.model = \"free_space\", which is always line of sight: it "
                      "must be \"always\" or left out.");
  if (propagation->model == MODEL_LOG_DISTANCE && propagation->los == LOS_ALWAYS)
    return refuse_key(scenario, "propagation.los", error,
                      "clashes with propagation.model = \"log_distance\", which is never line of sight: it "
                      "must be \"never\" or left out.");
  if (scenario->link.model == LINK_SHANNON && scenario->link.min_sinr_db > scenario->link.max_sinr_db)
    return refuse_key(scenario, "link.min_sinr_db", error,
                      "must be at most link.max_sinr_db, which is %g (%s).", scenario->link.max_sinr_db,
                      scenario_origin(scenario, "link.max_sinr_db").text);

  double frequency_ghz = scenario->carrier.frequency_ghz,
         highest_ghz = propagation->model == MODEL_RMA ? 30 : 100;
  if (propagation->model <= MODEL_INH && (frequency_ghz < 0.5 || frequency_ghz > highest_ghz))
    warn("%s: TR 38.901 gives %s for 0.5 to %g GHz; it is applied as it is at %g GHz",
         scenario_origin(scenario, "carrier.frequency_ghz").text,
         scenario_value(scenario, "propagation.model").text, highest_ghz, frequency_ghz);
  return true;
}

// These need to know which UE has each RB.
static bool check_scheduler(const Scenario *scenario, Error *error) {
  const char *key = scenario->direction == UPLINK      ? "direction"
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
  return check_conditions(scenario, config_root_setting(scenario->tree), root_scope(scenario), error) &&
         check_layout(scenario, error) && check_models(scenario, error) && check_scheduler(scenario, error);
}
