// Turns settings into the closed loop's constants.
#ifndef SECTORSIM_SCHEDULE_BUILD_RULES_H
#define SECTORSIM_SCHEDULE_BUILD_RULES_H

#include "config/scenario.h"
#include "schedule/rules.h"

bool mac_rules_build(MacRules *rules, const Scenario *scenario, uint32_t sector_count, uint32_t rbs,
                     Error *error);
void mac_rules_free(MacRules *rules);

#endif
