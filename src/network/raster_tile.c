#include "network/raster_tile.h"

#include <strings.h>
#include <unistd.h>

#define FOOT_M 0.3048
#define US_FOOT_M (1200.0 / 3937)
#define CALL(name) GDAL_FUNCTION(RasterCalls, name)

// clang-format off
static const GdalFunction functions[] = {
    CALL(GDALOpenEx), CALL(GDALClose), CALL(GDALGetRasterXSize), CALL(GDALGetRasterYSize),
    CALL(GDALGetRasterCount), CALL(GDALGetGeoTransform), CALL(GDALInvGeoTransform), CALL(GDALGetSpatialRef),
    CALL(GDALGetRasterBand), CALL(GDALGetRasterDataType), CALL(GDALGetRasterColorTable),
    CALL(GDALGetRasterUnitType), CALL(GDALGetRasterNoDataValue), CALL(GDALGetRasterScale),
    CALL(GDALGetRasterOffset), CALL(GDALRasterIO), CALL(OSRNewSpatialReference), CALL(OSRClone),
    CALL(OSRRelease), CALL(OSRImportFromProj4), CALL(OSRExportToWkt), CALL(OSRDemoteTo2D),
    CALL(OSRSetAxisMappingStrategy), CALL(OSRIsSame), CALL(OSRIsGeographic), CALL(OSRIsProjected),
    CALL(OSRIsCompound), CALL(OSRGetName), CALL(OSRGetTargetLinearUnits),
    CALL(OCTNewCoordinateTransformation), CALL(OCTDestroyCoordinateTransformation), CALL(OCTTransformEx),
    CALL(VSIFree), {0}};
// clang-format on

// These hold their own pixels. Others, such as VRT and WMS, may lead anywhere. So may overviews and masks,
// which are therefore never asked for.
static const char *const drivers[] = {"GTiff", "SRTMHGT", "DTED", "AAIGrid", "EHdr", "HFA", NULL};
static const char *const side_endings[] = {".prj", ".PRJ", ".hdr", ".HDR", ".tfw", ".TFW", ".wld", ".blw"};

bool raster_calls_open(RasterCalls *calls, const char *path, Error *error) {
  return gdal_open(&calls->gdal, functions, calls, textf("reading %s", path).text, error);
}

// GDAL is shown no other files than those that place a raster.
static void *open_dataset(const RasterCalls *calls, const char *path) {
  const char *name = strrchr(path, '/') + 1, *dot = strrchr(name, '.');
  int stem_length = (int)(dot ? (size_t)(dot - name) : strlen(name));
  ShortText names[COUNT_OF(side_endings) + 1];
  const char *siblings[COUNT_OF(names) + 2] = {name};
  for (size_t i = 0, count = 1; i < COUNT_OF(names); i++) {
    names[i] = i ? textf("%.*s%s", stem_length, name, side_endings[i - 1]) : textf("%s.aux.xml", name);
    char side[4096];
    int length = snprintf(side, sizeof side, "%.*s%s", (int)(name - path), path, names[i].text);
    if (length < (int)sizeof side && access(side, R_OK) == 0)
      siblings[count++] = names[i].text;
  }
  calls->gdal.CPLErrorReset();
  return calls->GDALOpenEx(path, GDAL_OF_RASTER | GDAL_OF_VERBOSE_ERROR, drivers, NULL, siblings);
}

static bool find_place(Tile *tile, Error *error) {
  const RasterCalls *calls = tile->calls;
  void *system = calls->GDALGetSpatialRef(tile->dataset);
  if (calls->GDALGetGeoTransform(tile->dataset, tile->to_place) != 0 ||
      !calls->GDALInvGeoTransform(tile->to_place, tile->to_pixel))
    return refuse(error,
                  "%s does not say where its pixels lie. Give it a coordinate system and corners, as with "
                  "gdal_translate -a_srs and -a_ullr, or gdalwarp if it has control points.",
                  tile->path);
  if (!system || !(calls->OSRIsGeographic(system) || calls->OSRIsProjected(system)))
    return refuse(
        error,
        "%s has no coordinate system. Give it one, as with: gdal_translate -a_srs EPSG:4326 IN OUT.tif",
        tile->path);
  tile->system = calls->OSRClone(system);
  calls->OSRDemoteTo2D(tile->system, NULL);
  calls->OSRSetAxisMappingStrategy(tile->system, EAST_THEN_NORTH);
  return true;
}

static bool check_band(const Tile *tile, const RasterSource *source, const Callbacks *callbacks,
                       Error *error) {
  bool has_colours = tile->calls->GDALGetRasterColorTable(tile->band),
       has_bytes = tile->calls->GDALGetRasterDataType(tile->band) == GDT_BYTE;
  if (has_colours && source->kind != RASTER_CLASSES)
    return refuse(error, "%s has a colour table, so it holds classes or a picture. %s", tile->path,
                  source->kind == RASTER_CLUTTER ? "Give each class its height in terrain.classes."
                                                 : textf("%s needs measured values.", source->key).text);
  if (has_bytes && source->kind == RASTER_CLUTTER)
    warn(callbacks, "%s holds bytes, which are taken as heights. If they are classes, give terrain.classes",
         tile->path);
  if (has_bytes && source->kind == RASTER_GROUND)
    warn(callbacks,
         "%s holds bytes, which are taken as heights. Check that it is not a picture of the relief",
         tile->path);
  return true;
}

static double named_unit_m(const char *name) {
  static const struct {
    const char *name;
    double size_m;
  } units[] = {{"m", 1},
               {"metre", 1},
               {"metres", 1},
               {"meter", 1},
               {"meters", 1},
               {"dm", 0.1},
               {"cm", 0.01},
               {"ft", FOOT_M},
               {"foot", FOOT_M},
               {"feet", FOOT_M},
               {"US survey foot", US_FOOT_M},
               {"ftUS", US_FOOT_M},
               {"us-ft", US_FOOT_M},
               {"Foot_US", US_FOOT_M}};
  for (size_t i = 0; i < COUNT_OF(units); i++)
    if (strcasecmp(name, units[i].name) == 0)
      return units[i].size_m;
  return NAN;
}

static bool differ(double a_m, double b_m) {
  return fabs(a_m / b_m - 1) > 1e-3;
}

// The key decides, and else the band's unit or the vertical coordinate system.
static bool find_unit(const Tile *tile, const RasterSource *source, double *unit_m,
                      const Callbacks *callbacks, Error *error) {
  static const double sizes_m[] = {[UNIT_METRE] = 1, [UNIT_FOOT] = FOOT_M, [UNIT_US_FOOT] = US_FOOT_M};
  const RasterCalls *calls = tile->calls;
  void *system = calls->GDALGetSpatialRef(tile->dataset);
  const char *name = calls->GDALGetRasterUnitType(tile->band);
  double vertical_m =
      calls->OSRIsCompound(system) ? calls->OSRGetTargetLinearUnits(system, "VERT_CS", NULL) : NAN;
  double stated_m = isnan(named_unit_m(name)) ? vertical_m : named_unit_m(name);
  *unit_m = source->unit >= 0 ? sizes_m[source->unit] : isnan(stated_m) ? 1 : stated_m;
  if (source->unit >= 0) {
    if (differ(stated_m, *unit_m))
      warn(callbacks, "%s says that its heights are in units of %g m, and %s overrules it", tile->path,
           stated_m, source->unit_key);
    return true;
  }
  ShortText doubt = {""};
  if (differ(stated_m, vertical_m))
    doubt = textf("has heights in \"%s\", but a vertical coordinate system in another unit", name);
  else if (isnan(stated_m) && *name)
    doubt = textf("has values in \"%s\", which is no known unit of height", printable(name, 80).text);
  else if (isnan(stated_m) && calls->OSRIsProjected(tile->system) &&
           differ(calls->OSRGetTargetLinearUnits(tile->system, "PROJCS", NULL), 1))
    doubt = textf("has coordinates that are not in metres, and does not say whether its heights are in feet");
  return !*doubt.text || refuse(error, "%s %s. Set %s to \"m\", \"ft\" or \"us_ft\".", tile->path, doubt.text,
                                source->unit_key);
}

bool tile_open(Tile *tile, const RasterCalls *calls, const char *path, const RasterSource *source,
               const Callbacks *callbacks, Error *error) {
  *tile = (Tile){.calls = calls, .path = path, .dataset = open_dataset(calls, path)};
  if (!tile->dataset)
    return refuse(error,
                  "%s cannot be read as a GeoTIFF, SRTM .hgt, DTED, Esri .asc or .bil, or Erdas .img. Other "
                  "formats, VRT among them, need gdal_translate first; an .hgt file needs its name, such as "
                  "N36W085.hgt. GDAL says: %s",
                  path, gdal_message(&calls->gdal).text);
  int bands = calls->GDALGetRasterCount(tile->dataset), has_no_data = 0;
  if (bands != 1)
    return refuse(error, "%s has %d bands%s, and %s needs one. gdal_translate -b takes one out.", path, bands,
                  bands == 3 || bands == 4 ? ", as an RGB picture does" : "", source->key);
  tile->band = calls->GDALGetRasterBand(tile->dataset, 1);
  tile->columns = calls->GDALGetRasterXSize(tile->dataset);
  tile->rows = calls->GDALGetRasterYSize(tile->dataset);
  double unit_m = 1, no_data = calls->GDALGetRasterNoDataValue(tile->band, &has_no_data);
  if (!find_place(tile, error) || !check_band(tile, source, callbacks, error) ||
      (source->unit_key && !find_unit(tile, source, &unit_m, callbacks, error)))
    return false;
  tile->no_data = has_no_data ? no_data : NAN;
  tile->scale = source->kind == RASTER_CLASSES ? 1 : unit_m * calls->GDALGetRasterScale(tile->band, NULL);
  tile->offset = source->kind == RASTER_CLASSES ? 0 : unit_m * calls->GDALGetRasterOffset(tile->band, NULL);
  return true;
}

void tile_close(Tile *tile) {
  if (tile->system)
    tile->calls->OSRRelease(tile->system);
  if (tile->dataset)
    tile->calls->GDALClose(tile->dataset);
}

Coordinates transformed(const RasterCalls *calls, void *transformation, Coordinates at) {
  int done = 0;
  calls->OCTTransformEx(transformation, 1, &at.x, &at.y, NULL, &done);
  return done && isfinite(at.x + at.y) ? at : (Coordinates){NAN, NAN};
}
