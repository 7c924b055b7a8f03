// The raster of people or traffic that UEs are dropped by, as cells over the UEs' area.
#pragma once

#include "network/raster_layer.h"

// Its values are NULL without ue.density_file. The cell of point (column, row) has its south-west corner
// there. The caller frees the values whatever the outcome.
bool density_load(RasterLayer *layer, const Layout *layout, Scenario *scenario, Error *error);
