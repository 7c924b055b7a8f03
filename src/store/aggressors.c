// Where the aggressors stand, for maps and reports.
#include "store/contents.h"

#include <stdlib.h>

enum { X, Y, HEIGHT, AZIMUTH, POWER, NETWORK, LATITUDE, LONGITUDE, COLUMNS };

static const DatasetSpec columns[COLUMNS] = {
    [X] = {"/aggressor/x_m", "m", "position, east", .type = TYPE_DOUBLE},
    [Y] = {"/aggressor/y_m", "m", "position, north", .type = TYPE_DOUBLE},
    [HEIGHT] = {"/aggressor/height_m", "m", "antenna height", .type = TYPE_FLOAT},
    [AZIMUTH] = {"/aggressor/azimuth_deg", "degree", "boresight, clockwise from north", .type = TYPE_FLOAT},
    [POWER] = {"/aggressor/power_dbm", "dBm", "total transmit power", .type = TYPE_FLOAT},
    [NETWORK] = {"/aggressor/network", "1", "1 for the second network, 2 for an interferer",
                 .type = TYPE_INT32},
    [LATITUDE] = {"/aggressor/latitude_deg", "degree", "latitude, WGS 84", .type = TYPE_DOUBLE},
    [LONGITUDE] = {"/aggressor/longitude_deg", "degree", "longitude, WGS 84", .type = TYPE_DOUBLE},
};

void add_aggressor_places(H5File *file, const Network *network) {
  const Layout *layout = &network->layout;
  size_t count = layout->sector_count - layout->own_sectors,
         of_second = count - network->scenario.interferers.count;
  double *values = count ? allocate(COLUMNS * count, sizeof *values, &file->error) : NULL;
  if (!values)
    return;
  for (size_t i = 0; i < count; i++) {
    const SectorSettings *sector = &layout->sectors[layout->own_sectors + i];
    Geographic place = unproject(&layout->projection, sector->x_m, sector->y_m);
    const double row[COLUMNS] = {sector->x_m,         sector->y_m,        sector->height_m,
                                 sector->azimuth_deg, sector->power_dbm,  i < of_second ? 1 : 2,
                                 place.latitude_deg,  place.longitude_deg};
    for (size_t column = 0; column < COLUMNS; column++)
      values[column * count + i] = row[column];
  }
  h5_add_index(file, "/aggressor/aggressor", AXIS_NONE, count);
  for (size_t column = 0; column < (layout->projection.known ? COLUMNS : LATITUDE); column++) {
    DatasetSpec spec = columns[column];
    spec.rank = 1;
    spec.shape[0] = count;
    spec.axes[0] = "aggressor";
    h5_add_dataset(file, &spec, NULL);
    h5_write(file, spec.path, TYPE_DOUBLE, &(Slab){1, {0}, {count}, count}, values + column * count);
  }
  free(values);
}
