// A map's axes and coordinate system, by the CF conventions, which GDAL, QGIS and xarray read.
#ifndef SECTORSIM_STORE_MAP_AXES_H
#define SECTORSIM_STORE_MAP_AXES_H

#include "store/hdf5_io.h"

// Before the rasters.
void add_map_axes(H5File *file, const Grid *grid, const Projection *projection);

// Ties a raster to the coordinate system, if the network has one.
void georeference(H5File *file, const Projection *projection, const char *path);

#endif
