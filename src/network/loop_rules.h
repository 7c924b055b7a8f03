// Turns settings into the closed loop's constants.
#ifndef SECTORSIM_NETWORK_LOOP_RULES_H
#define SECTORSIM_NETWORK_LOOP_RULES_H

#include "config/scenario.h"
#include "loop/rules.h"

bool loop_rules_build(LoopRules *rules, const Scenario *scenario, uint32_t sector_count, uint32_t rbs,
                      Error *error);
void loop_rules_free(LoopRules *rules);

#endif
