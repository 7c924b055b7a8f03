#include "network/raster_files.h"

#include "network/raster_resample.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>

#define WGS_84 "+proj=longlat +datum=WGS84"

typedef struct {
  const RasterSource *source;
  Scenario *scenario;
  RasterPlace *place;
  RasterCalls calls;
  Resampler resampler;
  void *network_system, *tile_system; // the second is the last tile's
  void *to_user;                      // from that, for the extent
  Area extent;
  size_t tiles;
} Reading;

static int is_raster_name(const struct dirent *entry) {
  static const char *const endings[] = {".tif", ".tiff", ".hgt", ".dt0", ".dt1",
                                        ".dt2", ".asc",  ".bil", ".flt", ".img"};
  const char *dot = strrchr(entry->d_name, '.');
  for (size_t i = 0; dot && *entry->d_name != '.' && i < COUNT_OF(endings); i++)
    if (strcasecmp(dot, endings[i]) == 0)
      return true;
  return false;
}

static int by_bytes(const struct dirent **a, const struct dirent **b) {
  return strcmp((*a)->d_name, (*b)->d_name);
}

// The rasters of a folder, or those that match a wildcard, in the order of their names.
static bool list_tiles(InputBundle *tiles, const RasterSource *source, const Scenario *scenario,
                       Error *error) {
  struct stat status;
  const char *path = source->path, *name = strrchr(path, '/') + 1;
  bool exists = stat(path, &status) == 0;
  if (exists && S_ISREG(status.st_mode))
    return bundle_add(tiles, path, NULL, error);
  char folder[4096], tile[sizeof folder + 256];
  bool is_pattern = !exists && has_wildcard(path);
  snprintf(folder, sizeof folder, "%.*s",
           (int)(is_pattern || !*name ? (size_t)(name - path - 1) : strlen(path)), path);
  struct dirent **entries;
  int count = scandir(folder, &entries, is_raster_name, by_bytes);
  if (count < 0)
    return refuse_key(scenario, source->key, error, "cannot be read: %s.", strerror(errno));
  for (int i = 0; i < count; i++) {
    snprintf(tile, sizeof tile, "%s/%s", folder, entries[i]->d_name);
    if (tiles->file_count <= MAX_RASTER_FILES && (!is_pattern || fnmatch(name, entries[i]->d_name, 0) == 0))
      bundle_add(tiles, tile, NULL, error);
    free(entries[i]);
  }
  free((void *)entries);
  if (!tiles->file_count)
    return refuse_key(scenario, source->key, error,
                      "names no file that ends in .tif, .tiff, .hgt, .dt0 to .dt2, .asc, .bil, .flt or .img. "
                      "Archives must be unpacked.");
  return (tiles->file_count <= MAX_RASTER_FILES ||
          refuse_key(scenario, source->key, error, "names more than %d files.", MAX_RASTER_FILES)) &&
         error->status == STATUS_OK;
}

static void *new_system(const RasterCalls *calls, const char *text) {
  void *system = calls->OSRNewSpatialReference(*text == '+' ? NULL : text);
  if (system && *text == '+')
    calls->OSRImportFromProj4(system, text);
  if (system)
    calls->OSRSetAxisMappingStrategy(system, EAST_THEN_NORTH);
  return system;
}

// The metres on the ground for one of the tile's, at the network's middle, measured on a small map there.
static double ground_scale(const Reading *reading, const Tile *tile) {
  const RasterCalls *calls = &reading->calls;
  const RasterSource *source = reading->source;
  GridWindow window = reading->resampler.layer->window;
  void *earth = new_system(calls, WGS_84),
       *to_earth = calls->OCTNewCoordinateTransformation(tile->system, earth);
  Coordinates middle = {source->origin.x_m + (window.first_column + window.columns / 2.0) * source->pixel_m,
                        source->origin.y_m + (window.first_row + window.rows / 2.0) * source->pixel_m};
  Coordinates from = {NAN, NAN}, to = from;
  if (to_earth) {
    from = transformed(calls, to_earth, middle);
    to = transformed(calls, to_earth, (Coordinates){middle.x + 100, middle.y});
    calls->OCTDestroyCoordinateTransformation(to_earth);
  }
  calls->OSRRelease(earth);
  Projected step = project(&(Projection){true, {from.y, from.x}}, (Geographic){to.y, to.x});
  return sqrt(step.x_m * step.x_m + step.y_m * step.y_m) / 100;
}

// A network in metres, with no place on the earth of its own.
static bool adopt_system(Reading *reading, const Tile *tile, Error *error) {
  const RasterCalls *calls = &reading->calls;
  const Callbacks *callbacks = reading->scenario->callbacks;
  const char *given = calls->OSRGetName(tile->system);
  ShortText name = printable(given ? given : "unnamed", 100);
  if (!calls->OSRIsProjected(tile->system) ||
      calls->OSRGetTargetLinearUnits(tile->system, "PROJCS", NULL) != 1)
    return refuse(error,
                  "%s is in %s, which is not in metres, and the network has no place on the earth. Set "
                  "layout.origin_deg = [latitude, longitude], or list the sectors by latitude and longitude.",
                  tile->path, name.text);
  note(callbacks, "x and y are taken to be in the coordinate system of %s, %s. Else set layout.origin_deg",
       tile->path, name.text);
  double scale = ground_scale(reading, tile);
  if (isfinite(scale) && fabs(scale - 1) > 0.01)
    warn(callbacks,
         "a metre of %s is %.2f m on the ground here, so distances are wrong. List the sectors by latitude "
         "and longitude",
         name.text, scale);
  char *wkt = NULL;
  calls->OSRExportToWkt(tile->system, &wkt);
  free(reading->place->system);
  reading->place->system = copy_text(wkt ? wkt : "", error);
  calls->VSIFree(wkt);
  return reading->place->system;
}

static void forget_tile_system(Reading *reading) {
  if (reading->tile_system)
    reading->calls.OSRRelease(reading->tile_system);
  if (reading->to_user)
    reading->calls.OCTDestroyCoordinateTransformation(reading->to_user);
  reading->tile_system = reading->to_user = NULL;
}

static bool aim_at(Reading *reading, const Tile *tile, Error *error) {
  const RasterCalls *calls = &reading->calls;
  if (reading->tile_system && calls->OSRIsSame(reading->tile_system, tile->system))
    return true;
  if (!*reading->place->system && !adopt_system(reading, tile, error))
    return false;
  if (!reading->network_system)
    reading->network_system = new_system(calls, reading->place->system);
  forget_tile_system(reading);
  void *to_tile = reading->network_system
                      ? calls->OCTNewCoordinateTransformation(reading->network_system, tile->system)
                      : NULL;
  if (!to_tile)
    return refuse(error, "the coordinate system of %s cannot be related to the network's. GDAL says: %s",
                  tile->path, gdal_message(&calls->gdal).text);
  resampler_aim(&reading->resampler, tile, to_tile);
  calls->OCTDestroyCoordinateTransformation(to_tile);
  void *user = new_system(calls, reading->place->is_geographic ? WGS_84 : reading->place->system);
  reading->to_user = calls->OCTNewCoordinateTransformation(tile->system, user);
  calls->OSRRelease(user);
  reading->tile_system = calls->OSRClone(tile->system);
  return true;
}

static void widen_extent(Reading *reading, const Tile *tile) {
  for (int i = 0; reading->to_user && i < 4; i++) {
    Coordinates corner = {i % 2 ? tile->columns : 0, i / 2 ? tile->rows : 0};
    corner = transformed(tile->calls, reading->to_user, apply_affine(tile->to_place, corner));
    reading->extent = area_including(reading->extent, corner.x, corner.y);
  }
}

// The tiles join the inputs by name, so that no output takes the place of one.
static bool read_tile(Reading *reading, const char *path, Error *error) {
  Tile tile;
  const Callbacks *callbacks = reading->scenario->callbacks;
  bool read =
      tile_open(&tile, &reading->calls, path, reading->source, reading->tiles ? NULL : callbacks, error) &&
      aim_at(reading, &tile, error) && resampler_add(&reading->resampler, &tile, error) &&
      bundle_add(reading->scenario->inputs, path, NULL, error) && may_continue(callbacks, error);
  if (read)
    widen_extent(reading, &tile);
  if (!reading->tiles++)
    reading->resampler.layer->no_data = tile.no_data;
  tile_close(&tile);
  return read;
}

static void report(const Reading *reading) {
  const RasterSource *source = reading->source;
  const Resampler *resampler = &reading->resampler;
  Area extent = reading->extent;
  ShortText subject = reading->tiles > 1 ? textf("Its %zu files span", reading->tiles) : textf("It spans");
  reading->place->extent =
      reading->place->is_geographic
          ? textf("%s latitudes %.4f to %.4f and longitudes %.4f to %.4f.", subject.text, extent.south_m,
                  extent.north_m, extent.west_m, extent.east_m)
          : textf("%s x from %.0f to %.0f m and y from %.0f to %.0f m; layout.origin_deg would place the "
                  "network by latitude and longitude.",
                  subject.text, extent.west_m, extent.east_m, extent.south_m, extent.north_m);
  if (resampler->stray_m != 0)
    warn(reading->scenario->callbacks,
         "%s has a height of %g m, and all outside %g to %g m count as voids. If its heights are in feet, "
         "set %s",
         source->path, resampler->stray_m, LOWEST_GROUND_M, HIGHEST_GROUND_M, source->unit_key);
  if (source->kind == RASTER_DENSITY && resampler->finest_pixel_m < 0.9 * source->pixel_m)
    warn(reading->scenario->callbacks,
         "%s has pixels of %.3g m, and is read only every %g m. Make %s smaller to take in every pixel",
         source->path, resampler->finest_pixel_m, source->pixel_m, source->pixel_key);
}

bool read_rasters(RasterLayer *layer, RasterPlace *place, const RasterSource *source, Scenario *scenario,
                  Error *error) {
  Reading reading = {.source = source, .scenario = scenario, .place = place, .extent = EMPTY_AREA};
  InputBundle tiles = {0};
  bool read = check_local_path(source->path, error) && list_tiles(&tiles, source, scenario, error) &&
              raster_calls_open(&reading.calls, source->path, error) &&
              resampler_start(&reading.resampler, layer, source, error);
  for (size_t i = 0; read && i < tiles.file_count; i++)
    read = read_tile(&reading, tiles.files[i].path, error);
  if (read) {
    resampler_finish(&reading.resampler);
    report(&reading);
  }
  forget_tile_system(&reading);
  if (reading.network_system)
    reading.calls.OSRRelease(reading.network_system);
  resampler_free(&reading.resampler);
  gdal_close(&reading.calls.gdal);
  bundle_free(&tiles);
  return read;
}
