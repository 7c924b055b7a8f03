#include "store/contents.h"

#include <stdlib.h>

#define WGS84_RADIUS_M 6378137.0
#define WGS84_INVERSE_FLATTENING 298.257223563

static void add_axis(H5File *file, const char *name, const char *long_name, double start_m, double pixel_m,
                     uint32_t count) {
  double *centres = allocate(count, sizeof *centres, &file->error);
  if (!centres)
    return;
  for (uint32_t i = 0; i < count; i++)
    centres[i] = pixel_centre_m(start_m, pixel_m, i);
  ShortText path = textf("/map/%s", name);
  h5_add_dataset(file, &(DatasetSpec){path.text, "m", long_name, TYPE_DOUBLE, 1, {count}, {NULL}}, centres);
  h5_set_text(file, path.text, "standard_name", textf("projection_%s_coordinate", name).text);
  h5_set_text(file, path.text, "axis", *name == 'x' ? "X" : "Y");
  free(centres);
}

static void add_coordinate_system(H5File *file, Geographic origin) {
  const char *path = "/map/crs";
  h5_add_dataset(file, &(DatasetSpec){path, "1", "coordinate system", TYPE_INT32, 0, {0}, {NULL}},
                 &(int32_t){0});
  h5_set_text(file, path, "grid_mapping_name", "transverse_mercator");
  const struct {
    const char *name;
    double value;
  } parameters[] = {{"latitude_of_projection_origin", origin.latitude_deg},
                    {"longitude_of_central_meridian", origin.longitude_deg},
                    {"scale_factor_at_central_meridian", 1},
                    {"false_easting", 0},
                    {"false_northing", 0},
                    {"semi_major_axis", WGS84_RADIUS_M},
                    {"inverse_flattening", WGS84_INVERSE_FLATTENING}};
  for (size_t i = 0; i < COUNT_OF(parameters); i++)
    h5_set_number(file, path, parameters[i].name, TYPE_DOUBLE, &parameters[i].value);
  ShortText wkt = textf(
      "PROJCS[\"sectorsim local\",GEOGCS[\"WGS 84\",DATUM[\"WGS_1984\",SPHEROID[\"WGS 84\",%.0f,%.9f]],"
      "PRIMEM[\"Greenwich\",0],UNIT[\"degree\",0.0174532925199433]],PROJECTION[\"Transverse_Mercator\"],"
      "PARAMETER[\"latitude_of_origin\",%.6f],PARAMETER[\"central_meridian\",%.6f],PARAMETER[\"scale_"
      "factor\",1],"
      "PARAMETER[\"false_easting\",0],PARAMETER[\"false_northing\",0],UNIT[\"metre\",1]]",
      WGS84_RADIUS_M, WGS84_INVERSE_FLATTENING, origin.latitude_deg, origin.longitude_deg);
  h5_set_text(file, path, "crs_wkt", wkt.text);
}

void add_map_axes(H5File *file, const Grid *grid, const Projection *projection) {

  add_axis(file, "x", "pixel centre, east", grid->west_m, grid->pixel_width_m, grid->columns);
  add_axis(file, "y", "pixel centre, north", grid->south_m, grid->pixel_height_m, grid->rows);
  if (projection->known)
    add_coordinate_system(file, projection->origin);
}

void georeference(H5File *file, const Projection *projection, const char *path) {
  if (projection->known)
    h5_set_text(file, path, "grid_mapping", "crs");
}
