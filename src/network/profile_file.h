// One terrain profile from a CSV file, the transmitter first.
#pragma once

#include "config/scenario.h"

typedef struct {
  double distance_km, ground_m, clutter_m;
  Zone zone;
} ProfileRow;

// Three or more rows in ascending order from 0 km. Free the list's items whatever the outcome.
bool read_profile(List *rows, const char *path, Scenario *scenario, const Callbacks *callbacks, Error *error);
