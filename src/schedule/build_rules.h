// Turns settings into the MAC layer's constants.
#pragma once

#include "network/network.h"
#include "schedule/spatial_state.h"

// Otherwise every sector always sends on every RB, and slots are independent.
bool needs_mac(const Scenario *scenario);

bool mac_rules_build(MacRules *rules, const Network *network, Error *error);
void mac_rules_free(MacRules *rules);

// Makes each RB a group of its own, without reuse.
void split_groups(MacRules *rules);

// The limits on layers are cut to what the ports allow.
SpatialRules spatial_rules(const Scenario *scenario, const MacRules *mac, const Panel *sector,
                           const Panel *ue);
