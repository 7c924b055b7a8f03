// The datasets of an output.
#pragma once

#include "results/summary.h"
#include "store/hdf5_io.h"

// Those of the table of fields, at their full size and without values, and their axes and labels.
void add_fields(H5File *file, const Layout *layout, const OutputSpec *spec);

typedef struct {
  ShortText (*label)(const void *context, uint32_t index);
  const void *context;
  uint32_t count;
} Labels;

void add_labels(H5File *file, const char *path, const char *long_name, const char *axis, Labels labels);

void add_summary(H5File *file, const Summary *summary);

// A map's axes and coordinate system, by the CF conventions, which GDAL, QGIS and xarray read.
void add_map_axes(H5File *file, const Grid *grid, const Projection *projection);

// Ties a raster to the coordinate system, if the network has one.
void georeference(H5File *file, const Projection *projection, const char *path);

// Writes the values of a run's axes again.
void refill_axes(H5File *file, const OutputSpec *spec);
