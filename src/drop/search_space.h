// What the optimiser may change: each sector's values, and a first plan that keeps the constraints.
#pragma once

#include "drop/search_state.h"
#include "network/network.h"

typedef struct {
  uint32_t sector_count, value_count;
  SearchSector *sectors;
  ParameterValue *values;
  double *exact_values;      // the same, as a config gives them
  Setting *original, *start; // they differ where the network breaks a range or an angle
  uint32_t *movable, movable_count;
  uint32_t required_changes;
  ScoredArea area;
} SearchSpace;

// As the keys of a sector.
extern const char *const parameter_keys[PARAMETERS];

// Refuses constraints that no plan can keep. Free the space whatever the outcome.
bool search_space_build(SearchSpace *space, const Network *network, const Callbacks *callbacks, Error *error);
void search_space_free(SearchSpace *space);

static inline double exact_value(const SearchSpace *space, uint32_t sector, Setting setting,
                                 uint32_t parameter) {
  return space->exact_values[space->sectors[sector].first_value[parameter] + choice_of(setting, parameter)];
}

// Steps of that, in search_angles.c. The first links each site's sectors, and turns those of `start` that are
// too close.
bool separate_sectors(SearchSpace *space, const Network *network, Error *error);
bool keeps_all_angles(const SearchSpace *space, const Setting *plan, double min_angle_deg);
