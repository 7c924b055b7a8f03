// Predicts each measurement, and averages the rows in bins.
#include "run/tune.h"

#include "drop/large_scale.h"
#include "run/point_links.h"

#include <stdlib.h>

typedef struct {
  uint32_t *cell_plus_one; // by sector
  uint32_t *bin_plus_one;  // an open-addressed table, which keeps this linear in the rows
  size_t buckets, out_of_range;
} Index;

// Squares that share a side are in different thirds.
static uint32_t third_of(const Bin *bin) {
  int64_t squares =
      (int64_t)(floor((double)bin->column / BINS_A_SQUARE) + floor((double)bin->row / BINS_A_SQUARE));
  return (uint32_t)((squares % THIRDS + THIRDS) % THIRDS);
}

static Bin *find_bin(TunedModel *it, Index *index, const DriveRow *row, uint32_t class_index) {
  Observations *data = &it->data;
  if (!index->cell_plus_one[row->sector]) {
    it->cells[data->cell_count].sector = row->sector;
    index->cell_plus_one[row->sector] = (uint32_t)++data->cell_count;
  }
  Bin key = {.column = (int32_t)floor(row->position.x_m / it->request.bin_m),
             .row = (int32_t)floor(row->position.y_m / it->request.bin_m),
             .cell = index->cell_plus_one[row->sector] - 1,
             .class_index = class_index};
  size_t bucket =
      philox((Words){(uint32_t)key.column, (uint32_t)key.row, key.cell, class_index}, 0).a % index->buckets;
  for (; index->bin_plus_one[bucket]; bucket = (bucket + 1) % index->buckets) {
    Bin *bin = &data->bins[index->bin_plus_one[bucket] - 1];
    if (bin->column == key.column && bin->row == key.row && bin->cell == key.cell &&
        bin->class_index == class_index)
      return bin;
  }
  key.third = third_of(&key);
  it->cells[key.cell].bins++;
  data->bins[data->bin_count] = key;
  index->bin_plus_one[bucket] = (uint32_t)++data->bin_count;
  return &data->bins[data->bin_count - 1];
}

static void add_to_mean(double *mean, double value, uint32_t count) {
  *mean += (value - *mean) / count;
}

static void add_measurement(TunedModel *it, Index *index, const LargeScale *model, const DriveRow *row) {
  const Layout *layout = &it->network.layout;
  const Sector *sector = &model->sectors[row->sector];
  Point point = local_point(layout, row->position.x_m, row->position.y_m);
  PointLink link =
      link_to_point(model, row->sector, (Position){point.x_m, point.y_m, (float)row->position.height_m});
  const Path *path = &link.path;
  float peak_dbi = build_antenna(&layout->sectors[row->sector], model->patterns, 0).floor_dbi;
  double peak_dbm = (double)sector->power_dbm - sector->feeder_loss_db + peak_dbi - link.mean_db -
                    (it->test.is_rsrp ? model->subcarriers_db : 0);
  Bin *bin = find_bin(it, index, row, link.class_index);
  Sample sample = {
      (float)(peak_dbm - row->level_dbm),
      peak_dbi - antenna_gain_db(&sector->antenna, model->patterns, path->east_m, path->north_m, path->up_m),
      decades_from_1_km(path), (uint32_t)(bin - it->data.bins)};
  it->data.samples[it->data.sample_count++] = sample;
  uint32_t count = ++bin->samples;
  add_to_mean(&bin->x_m, row->position.x_m, count);
  add_to_mean(&bin->y_m, row->position.y_m, count);
  add_to_mean(&bin->distance_m, path->geometry.distance_3d_m, count);
  add_to_mean(&bin->decades, sample.decades, count);
  add_to_mean(&bin->level_dbm, row->level_dbm, count);
  add_to_mean(&bin->loss_db, link.mean_db, count);
  add_to_mean(&bin->free_space_db,
              free_space_loss_db(sample.decades + 3.0f, model->propagation.log10_frequency), count);
  index->out_of_range += !link.in_range;
}

bool bin_measurements(TunedModel *it, const ConfigSource *source, const Callbacks *callbacks, Error *error) {
  const DriveRow *rows = it->test.rows.items;
  size_t count = it->test.rows.count, sectors = it->network.layout.own_sectors;
  Index index = {allocate(sectors, sizeof(uint32_t), error), allocate(2 * count, sizeof(uint32_t), error),
                 2 * count, 0};
  it->cells = allocate(sectors, sizeof *it->cells, error);
  it->data.samples = allocate(count, sizeof(Sample), error);
  it->data.bins = allocate(count, sizeof(Bin), error);
  PositionSettings *positions = allocate(count, sizeof *positions, error);
  for (size_t i = 0; positions && i < count; i++)
    positions[i] = rows[i].position;
  PointModel points = {0};
  bool done = positions &&
              point_model_build(&points, &it->network, source, (List){count, positions}, true, error) &&
              index.cell_plus_one && index.bin_plus_one && it->cells && it->data.samples && it->data.bins;
  for (size_t i = 0; done && i < count; i++)
    add_measurement(it, &index, &points.model, &rows[i]);
  if (done)
    warn_of_point_ranges(&it->network, points.model.sectors[rows->sector].position.height_m,
                         (float)rows->position.height_m, index.out_of_range, count, callbacks);
  point_model_free(&points);
  free(positions);
  free(index.cell_plus_one);
  free(index.bin_plus_one);
  return done;
}
