// Where a job's UEs may be, for the rasters that must cover them.
#pragma once

#include "network/layout.h"

// In local coordinates.
typedef struct {
  Point *points;
  size_t count;
  bool is_area; // anywhere between the points, and not just at them
} Region;

typedef enum { OWN_UES, SECOND_UES, INTERFERING_UES, VICTIM_RECEIVERS, UE_GROUPS } UeGroup;

// It has no points if there are no such UEs. The caller frees them whatever the outcome.
bool ue_region(Region *region, UeGroup group, const Layout *layout, const Scenario *scenario, Error *error);
// The centres of a map's pixels.
bool map_region(Region *region, const Grid *map, const Layout *layout, Error *error);

// In the user's coordinates.
Area area_with_region(Area area, const Region *region, const Layout *layout);
