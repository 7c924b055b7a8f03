// One raster file, open in GDAL, and what its numbers mean.
#pragma once

#include "base/gdal.h"
#include "network/raster_layer.h"

typedef struct {
  void *(*GDALOpenEx)(const char *path, unsigned flags, const char *const *drivers,
                      const char *const *options, const char *const *siblings);
  void (*GDALClose)(void *dataset);
  int (*GDALGetRasterXSize)(void *dataset);
  int (*GDALGetRasterYSize)(void *dataset);
  int (*GDALGetRasterCount)(void *dataset);
  int (*GDALGetGeoTransform)(void *dataset, double *transform);
  int (*GDALInvGeoTransform)(double *transform, double *inverse);
  void *(*GDALGetSpatialRef)(void *dataset);
  void *(*GDALGetRasterBand)(void *dataset, int band);
  int (*GDALGetRasterDataType)(void *band);
  void *(*GDALGetRasterColorTable)(void *band);
  const char *(*GDALGetRasterUnitType)(void *band);
  double (*GDALGetRasterNoDataValue)(void *band, int *given);
  double (*GDALGetRasterScale)(void *band, int *given);
  double (*GDALGetRasterOffset)(void *band, int *given);
  int (*GDALRasterIO)(void *band, int writes, int column, int row, int columns, int rows, void *buffer,
                      int buffer_columns, int buffer_rows, int type, int pixel_bytes, int row_bytes);
  void *(*OSRNewSpatialReference)(const char *wkt);
  void *(*OSRClone)(void *system);
  void (*OSRRelease)(void *system);
  int (*OSRImportFromProj4)(void *system, const char *text);
  int (*OSRExportToWkt)(void *system, char **wkt);
  int (*OSRDemoteTo2D)(void *system, const char *name);
  void (*OSRSetAxisMappingStrategy)(void *system, int strategy);
  int (*OSRIsSame)(void *system, void *other);
  int (*OSRIsGeographic)(void *system);
  int (*OSRIsProjected)(void *system);
  int (*OSRIsCompound)(void *system);
  const char *(*OSRGetName)(void *system);
  double (*OSRGetTargetLinearUnits)(void *system, const char *node, char **name);
  void *(*OCTNewCoordinateTransformation)(void *from, void *to);
  void (*OCTDestroyCoordinateTransformation)(void *transformation);
  int (*OCTTransformEx)(void *transformation, int count, double *x, double *y, double *z, int *done);
  void (*VSIFree)(void *memory);
  Gdal gdal;
} RasterCalls;

enum { EAST_THEN_NORTH = 0 }; // OAMS_TRADITIONAL_GIS_ORDER

typedef struct {
  const RasterCalls *calls;
  const char *path;
  void *dataset, *band;
  void *system; // without its vertical part
  int columns, rows;
  double to_place[6], to_pixel[6]; // affine, as GDAL's; pixels count from the outer corner
  double no_data, scale, offset;   // the last two give metres
} Tile;

bool raster_calls_open(RasterCalls *calls, const char *path, Error *error);

// `callbacks` get its notes. Close it whatever the outcome.
bool tile_open(Tile *tile, const RasterCalls *calls, const char *path, const RasterSource *source,
               const Callbacks *callbacks, Error *error);
void tile_close(Tile *tile);

typedef struct {
  double x, y;
} Coordinates;

static inline Coordinates apply_affine(const double *transform, Coordinates at) {
  return (Coordinates){transform[0] + at.x * transform[1] + at.y * transform[2],
                       transform[3] + at.x * transform[4] + at.y * transform[5]};
}

// NaN where it fails.
Coordinates transformed(const RasterCalls *calls, void *transformation, Coordinates at);
