// From the libconfig tree to a scenario's values.
#pragma once

#include "config/keys.h"

// Checks each setting's name, type and range, and fills in the defaults.
bool read_values(Scenario *scenario, const Preset *own_preset, Error *error);

// Refuses settings that contradict each other, and warns of those that have no effect.
bool check_consistency(const Scenario *scenario, Error *error);

// Steps of that.
bool check_mimo(const Scenario *scenario, Error *error);
bool check_coexistence(const Scenario *scenario, Error *error);

void free_kept_texts(Scenario *scenario);
