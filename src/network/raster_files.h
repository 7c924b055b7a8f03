// Reads the raster files of a key through GDAL.
#pragma once

#include "network/raster_layer.h"

typedef struct {
  char *system;       // the network's coordinate system; an empty one is replaced by the first file's
  bool is_geographic; // the user thinks in latitudes and longitudes
  ShortText extent;   // a sentence on what the files cover
} RasterPlace;

// Fills in the values of the layer's window, and the extent.
bool read_rasters(RasterLayer *layer, RasterPlace *place, const RasterSource *source, Scenario *scenario,
                  Error *error);
