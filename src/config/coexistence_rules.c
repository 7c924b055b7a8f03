// The rules across keys for TDD, victim receivers and snapshots.
#include "config/read.h"

#include <math.h>
#include <string.h>

bool has_snapshots(const Scenario *scenario) {
  return scenario->snapshots.count > 0;
}

bool has_stepped_leakage(const Scenario *scenario) {
  const SecondNetworkSettings *second = &scenario->second_network;
  return second->layout != SECOND_NONE && second->leakage == LEAKS_IN_STEPS &&
         scenario->direction != DOWNLINK;
}

bool is_dish(const char *antenna) {
  return strcmp(antenna, "s465") == 0 || strcmp(antenna, "f699") == 0;
}

Scenario uplink_scenario(const Scenario *scenario) {
  Scenario uplink = *scenario;
  uplink.direction = UPLINK;
  uplink.scheduler = scenario->uplink.scheduler;
  uplink.link = scenario->uplink.link;
  uplink.traffic = scenario->uplink.traffic;
  uplink.second_network.aclr_db = scenario->second_network.ue_aclr_db;
  return uplink;
}

uint32_t special_symbols(const Scenario *scenario, int direction) {
  static const double usual[] = {10, 2, 2};
  const double *symbols = scenario->tdd.special_symbols.count ? scenario->tdd.special_symbols.items : usual;
  return (uint32_t)symbols[direction == UPLINK ? 2 : 0];
}

static bool check_pattern(const Scenario *scenario, const char *key, const char *pattern, Error *error) {
  return !pattern || (strlen(pattern) <= MAX_TDD_SLOTS && !pattern[strspn(pattern, "DSUdsu")]) ||
         refuse_key(scenario, key, error,
                    "must be 1 to %d letters, one for each slot: D (downlink), S (special) or U (uplink).",
                    MAX_TDD_SLOTS);
}

// A report without delay would be measured before the slot's direction has sent anything.
static bool check_delay(const Scenario *scenario, const char *key, int64_t slots, Error *error) {
  return slots || refuse_key(scenario, key, error, "must be 1 or more with direction = \"tdd\".");
}

static bool check_tdd(const Scenario *scenario, Error *error) {
  const UplinkSettings *uplink = &scenario->uplink;
  const double *symbols = scenario->tdd.special_symbols.items;
  if (symbols && floor(symbols[0]) + floor(symbols[1]) + floor(symbols[2]) != SLOT_SYMBOLS)
    return refuse_key(scenario, "tdd.special_symbols", error,
                      "must be [downlink, guard, uplink], in whole symbols that add up to %d.", SLOT_SYMBOLS);
  if (uplink->scheduler.type == EQUAL_SHARE)
    return refuse_key(scenario, "uplink.scheduler.type", error,
                      "must be \"round_robin\", \"proportional_fair\" or \"max_rate\".");
  if (uplink->link.model == LINK_SHANNON && uplink->link.min_sinr_db > uplink->link.max_sinr_db)
    return refuse_key(scenario, "uplink.link.min_sinr_db", error,
                      "must be at most uplink.link.max_sinr_db, which is %g.", uplink->link.max_sinr_db);
  if (scenario->output.channels)
    return refuse_key(scenario, "output.channels", error,
                      "cannot be used with direction = \"tdd\". Run each direction by itself.");
  return check_pattern(scenario, "tdd.pattern", scenario->tdd.pattern, error) &&
         check_pattern(scenario, "second_network.tdd_pattern", scenario->second_network.tdd_pattern, error) &&
         check_delay(scenario, "scheduler.feedback_delay_slots", scenario->scheduler.feedback_delay_slots,
                     error) &&
         check_delay(scenario, "uplink.scheduler.feedback_delay_slots",
                     uplink->scheduler.feedback_delay_slots, error);
}

static bool check_range(const Scenario *scenario, const char *key, const List *range, Error *error) {
  const double *ends = range->items;
  return !ends || ends[0] <= ends[1] || refuse_key(scenario, key, error, "must be [least, most].");
}

static bool check_snapshots(const Scenario *scenario, Error *error) {
  const char *clash = has_clusters(scenario)                           ? "fading.profile = \"clusters\""
                      : scenario->interferers.count                    ? "interferers"
                      : scenario->second_network.layout != SECOND_NONE ? "a second_network"
                                                                       : NULL;
  if (clash)
    return refuse_key(
        scenario, "snapshots.count", error,
        "cannot be used with %s: a snapshot has only the straight lines from the network itself "
        "to its receivers.",
        clash);
  if (!scenario->receivers.count)
    return refuse_key(scenario, "snapshots.count", error,
                      "needs a victim, as in receivers = ( { x_m = 5000; y_m = 0; } );");
  return check_range(scenario, "snapshots.azimuth_range_deg", &scenario->snapshots.azimuth_range_deg,
                     error) &&
         check_range(scenario, "snapshots.tilt_range_deg", &scenario->snapshots.tilt_range_deg, error);
}

bool check_coexistence(const Scenario *scenario, Error *error) {
  return (scenario->direction != TDD || check_tdd(scenario, error)) &&
         (!has_snapshots(scenario) || check_snapshots(scenario, error));
}
