// Turns settings into the MAC layer's constants.
#pragma once

#include "network/network.h"
#include "schedule/rules.h"

// Otherwise every sector always sends on every RB, and slots are independent.
bool needs_mac(const Scenario *scenario);

bool mac_rules_build(MacRules *rules, const Network *network, Error *error);
void mac_rules_free(MacRules *rules);
