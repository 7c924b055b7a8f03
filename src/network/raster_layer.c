// A stored layer is four lines of text and then its float32 values, as binary_to_text gives them.
#include "network/raster_layer.h"

#include "base/binary_text.h"
#include "base/hash.h"
#include "network/raster_files.h"

#include <inttypes.h>
#include <stdlib.h>

#define MAGIC "sectorsim raster:"
#define FARTHEST_PIXELS 4e6 // single precision must still tell the points apart

// How it was sampled; the network's coordinate system; what the files cover; its window and no-data value.
enum { LINE_RECIPE, LINE_SYSTEM, LINE_EXTENT, LINE_WINDOW, LINE_VALUES };

typedef struct {
  const char *text;
  int length;
} Line;

static Line line_of(const char *text, int index) {
  for (; index > 0 && strchr(text, '\n'); index--)
    text = strchr(text, '\n') + 1;
  return (Line){text, (int)strcspn(text, "\n")};
}

static Line whole_line(const char *text) {
  return (Line){text, (int)strlen(text)};
}

// Two keys may name one file.
typedef struct {
  char text[4200];
} StoredName;

static StoredName stored_name(const char *key, const char *path) {
  StoredName name;
  snprintf(name.text, sizeof name.text, "%.4096s (%s)", path, key);
  return name;
}

static const char *stored_text(const InputBundle *inputs, const char *key, const char *path) {
  const InputFile *file = bundle_find(inputs, stored_name(key, path).text);
  return file ? file->text : NULL;
}

// As PROJ reads it. A network in metres has that of its first raster, and until then an empty one.
static char *network_system(const Layout *layout, const InputBundle *inputs, Error *error) {
  Geographic origin = layout->projection.origin;
  if (layout->projection.known)
    return copy_text(textf("+proj=tmerc +lat_0=%s +lon_0=%s +k=1 +datum=WGS84 +units=m",
                           number_text(origin.latitude_deg).text, number_text(origin.longitude_deg).text)
                         .text,
                     error);
  Line line = {"", 0};
  for (size_t i = 0; !line.length && i < inputs->text_count; i++)
    if (strncmp(inputs->files[i].text, MAGIC, strlen(MAGIC)) == 0)
      line = line_of(inputs->files[i].text, LINE_SYSTEM);
  char *system = allocate((size_t)line.length + 1, 1, error);
  return system ? memcpy(system, line.text, (size_t)line.length) : NULL;
}

static ShortText recipe_of(const RasterSource *source, const char *system) {
  return textf(MAGIC " kind %d, unit %d, pixels of %s m from %s, %s in system %016" PRIx64, source->kind,
               source->unit, number_text(source->pixel_m).text, number_text(source->origin.x_m).text,
               number_text(source->origin.y_m).text, hash_text(system));
}

static bool choose_window(GridWindow *window, const RasterSource *source, Area area, int margin,
                          const Scenario *scenario, Error *error) {
  double west = floor((area.west_m - source->origin.x_m) / source->pixel_m) - margin,
         south = floor((area.south_m - source->origin.y_m) / source->pixel_m) - margin,
         east = ceil((area.east_m - source->origin.x_m) / source->pixel_m) + margin,
         north = ceil((area.north_m - source->origin.y_m) / source->pixel_m) + margin;
  double columns = east - west + 1, rows = north - south + 1;
  if (columns * rows > MAX_RASTER_POINTS || fmax(fmax(-west, east), fmax(-south, north)) > FARTHEST_PIXELS)
    return refuse_key(
        scenario, source->pixel_key, error,
        "makes a grid of %.0f by %.0f points, for x from %.0f to %.0f m and y from %.0f to %.0f m. "
        "The limits are %d points, and %.0f from the network's middle. Make it larger, or the area "
        "smaller.",
        columns, rows, area.west_m, area.east_m, area.south_m, area.north_m, MAX_RASTER_POINTS,
        FARTHEST_PIXELS);
  *window = (GridWindow){(int32_t)west, (int32_t)south, (uint32_t)columns, (uint32_t)rows};
  return true;
}

static bool store(const RasterLayer *layer, const RasterSource *source, const char *recipe, Line system,
                  Line extent, Scenario *scenario, Error *error) {
  GridWindow window = layer->window;
  char *values = binary_to_text((const char *)layer->values, window_points(window) * sizeof(float), error);
  size_t room = 2 * sizeof(ShortText) + (size_t)system.length + (size_t)extent.length;
  char *text = values ? allocate(room + strlen(values), 1, error) : NULL;
  if (text)
    memcpy(text + snprintf(text, room, "%s\n%.*s\n%.*s\n%d %d %u %u %.17g\n", recipe, system.length,
                           system.text, extent.length, extent.text, window.first_column, window.first_row,
                           window.columns, window.rows, layer->no_data),
           values, strlen(values) + 1);
  free(values);
  return text && bundle_add(scenario->inputs, stored_name(source->key, source->path).text, text, error);
}

static bool read_window(const char *text, GridWindow *window, double *no_data) {
  char *rest = (char *)line_of(text, LINE_WINDOW).text;
  double numbers[4];
  for (size_t i = 0; i < COUNT_OF(numbers); i++)
    if (!(fabs(numbers[i] = strtod(rest, &rest)) <= MAX_RASTER_POINTS) || (i >= 2 && numbers[i] < 1))
      return false;
  *window =
      (GridWindow){(int32_t)numbers[0], (int32_t)numbers[1], (uint32_t)numbers[2], (uint32_t)numbers[3]};
  *no_data = strtod(rest, &rest);
  return *rest == '\n' && is_binary_text(rest + 1);
}

static bool contains(GridWindow outer, GridWindow inner) {
  int64_t west = inner.first_column - outer.first_column, south = inner.first_row - outer.first_row;
  return west >= 0 && south >= 0 && west + inner.columns <= outer.columns && south + inner.rows <= outer.rows;
}

// Why the stored layer does not serve, or NULL.
static const char *stored_fault(const char *text, const char *recipe, GridWindow wanted) {
  GridWindow window;
  double no_data;
  if (!read_window(text, &window, &no_data))
    return "is damaged";
  if (strncmp(text, recipe, strlen(recipe)) != 0)
    return "was made for another pixel size, unit, kind of clutter or middle of the network";
  return contains(window, wanted) ? NULL : "holds less ground than this job needs";
}

// Only the part in use is stored again, so the job is the same as one that reads the files.
static bool cut_stored(RasterLayer *layer, const RasterSource *source, const char *text, const char *recipe,
                       Scenario *scenario, Error *error) {
  GridWindow stored = {0}, window = layer->window;
  size_t size;
  read_window(text, &stored, &layer->no_data);
  if (!(layer->values = (float *)binary_from_text(line_of(text, LINE_VALUES).text, &size, error)))
    return false;
  if (size != window_points(stored) * sizeof(float))
    return refuse(error, "the stored copy of %s is damaged.", source->path);
  const float *from = layer->values + (size_t)(window.first_row - stored.first_row) * stored.columns +
                      (window.first_column - stored.first_column);
  for (size_t row = 0; row < window.rows; row++)
    memmove(layer->values + row * window.columns, from + row * stored.columns, window.columns * sizeof *from);
  return store(layer, source, recipe, line_of(text, LINE_SYSTEM), line_of(text, LINE_EXTENT), scenario,
               error);
}

bool layer_load(RasterLayer *layer, const RasterSource *source, Area area, int margin, const Layout *layout,
                Scenario *scenario, Error *error) {
  *layer = (RasterLayer){0};
  RasterPlace place = {.is_geographic = layout->projection.known};
  if (!choose_window(&layer->window, source, area, margin, scenario, error) ||
      !(place.system = network_system(layout, scenario->inputs, error)))
    return false;
  ShortText recipe = recipe_of(source, place.system);
  const char *text = stored_text(scenario->rerun, source->key, source->path);
  const char *fault = text ? stored_fault(text, recipe.text, layer->window) : NULL;
  bool loaded = text && !fault ? cut_stored(layer, source, text, recipe.text, scenario, error)
                               : read_rasters(layer, &place, source, scenario, error) &&
                                     store(layer, source, recipe.text, whole_line(place.system),
                                           whole_line(place.extent.text), scenario, error);
  free(place.system);
  if (fault && loaded)
    note(scenario->callbacks, "%s is read again, as its stored copy %s", source->path, fault);
  else if (fault)
    error_append(error, "It is needed because the stored copy %s.", fault);
  return loaded;
}

ShortText place_text(const Layout *layout, double x_m, double y_m) {
  ShortText text = textf("x = %.0f m, y = %.0f m", x_m, y_m);
  if (layout->projection.known) {
    Geographic place = unproject(&layout->projection, x_m, y_m);
    text_append(&text, " (latitude %.5f, longitude %.5f)", place.latitude_deg, place.longitude_deg);
  }
  return text;
}

ShortText layer_extent(const Scenario *scenario, const char *key, const char *path) {
  Line line = line_of(stored_text(scenario->inputs, key, path), LINE_EXTENT);
  return textf("%.*s", line.length, line.text);
}
