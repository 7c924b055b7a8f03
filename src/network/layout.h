// Where the sectors stand, and the area that they serve.
#ifndef SECTORSIM_NETWORK_LAYOUT_H
#define SECTORSIM_NETWORK_LAYOUT_H

#include "config/scenario.h"
#include "model/link_budget.h"

typedef struct {
  uint32_t sector_count, site_count;
  SectorSettings *sectors;
  Point *sites;
  Point low, high; // the corners of the area, unless it is hexagons
} Layout;

bool layout_build(Layout *layout, const Scenario *scenario, Error *error);
void layout_free(Layout *layout);

// The shifts that tile the plane with copies of a hexagonal grid.
void hex_wrap_shifts(const LayoutSettings *settings, Point shifts[WRAP_IMAGES]);

#endif
