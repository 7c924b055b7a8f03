#include "run/tune.h"

#include "run/derived_config.h"

#include <math.h>
#include <stdlib.h>

#define MAX_SIGMA_DB 20.0 // of its key

static bool check_thirds(const TunedModel *it, Error *error) {
  const Observations *data = &it->data;
  size_t counts[THIRDS] = {0};
  for (size_t i = 0; i < data->bin_count; i++)
    counts[data->bins[i].third]++;
  for (size_t third = 0; third < THIRDS; third++)
    if (data->bin_count - counts[third] < MIN_BINS)
      return refuse(error,
                    "%s covers too little to fit and to score: of its %zu bins of %d m, %zu are left when a "
                    "third of the %d m "
                    "squares is held out, and %d are needed. Measure more widely, or give a smaller --bin-m.",
                    it->request.measurements, data->bin_count, it->request.bin_m,
                    data->bin_count - counts[third], BINS_A_SQUARE * it->request.bin_m, MIN_BINS);
  return true;
}

// Sums the squares of one third's rows, and sets its bins' means.
static void score_third(TunedModel *it, uint32_t third) {
  const Observations *data = &it->data;
  for (const Sample *sample = data->samples; sample < data->samples + data->sample_count; sample++) {
    Bin *bin = &data->bins[sample->bin];
    if (bin->third != third)
      continue;
    double before_db = sample->excess_db - fmin(sample->pattern_db, data->floor_db),
           after_db = sample_excess_db(&it->fit, sample, bin);
    bin->before_db += before_db / bin->samples;
    bin->after_db += after_db / bin->samples;
    it->before.unbinned_rmse_db += before_db * before_db;
    it->after.unbinned_rmse_db += after_db * after_db;
  }
}

static Score from_sums(Score sums, const Observations *data) {
  return (Score){sqrt(sums.rmse_db / (double)data->bin_count), sums.mean_db / (double)data->bin_count,
                 sqrt(sums.unbinned_rmse_db / (double)data->sample_count)};
}

// Each third is scored by the fit to the other two.
static bool cross_validate(TunedModel *it, Error *error) {
  const Observations *data = &it->data;
  for (uint32_t third = 0; third < THIRDS; third++) {
    if (!fit_terms(&it->fit, data, third, error))
      return false;
    score_third(it, third);
  }
  for (const Bin *bin = data->bins; bin < data->bins + data->bin_count; bin++) {
    it->before.rmse_db += bin->before_db * bin->before_db;
    it->before.mean_db -= bin->before_db;
    it->after.rmse_db += bin->after_db * bin->after_db;
    it->after.mean_db -= bin->after_db;
    it->cells[bin->cell].rmse_db += bin->after_db * bin->after_db;
    it->cells[bin->cell].mean_db -= bin->after_db;
  }
  it->before = from_sums(it->before, data);
  it->after = from_sums(it->after, data);
  for (TunedCell *cell = it->cells; cell < it->cells + data->cell_count; cell++) {
    cell->rmse_db = sqrt(cell->rmse_db / cell->bins);
    cell->mean_db /= cell->bins;
  }
  return true;
}

static double sum_to_hundredths(double given_db, double change_db) {
  return round(100 * ((isnan(given_db) ? 0 : given_db) + change_db)) / 100 + 0.0;
}

static void apply_fit(TunedModel *it) {
  Scenario *scenario = &it->network.scenario;
  const Fit *fit = &it->fit;
  scenario->tuning = (TuningSettings){sum_to_hundredths(scenario->tuning.offset_db, fit->offset_db),
                                      sum_to_hundredths(scenario->tuning.slope_db, fit->slope_db),
                                      isinf(fit->floor_db) ? NAN : fit->floor_db};
  ClutterClassSettings *classes = scenario->terrain.classes.items;
  for (size_t c = 0; c < scenario->terrain.classes.count; c++)
    if (fit->has_class[c])
      classes[c].loss_db = sum_to_hundredths(classes[c].loss_db, fit->class_db[c]);
  it->sets_sigma =
      propagation_models[scenario->propagation.model].sigma_from_key && scenario->propagation.shadowing;
  if (it->sets_sigma)
    scenario->propagation.shadowing_sigma_db = sum_to_hundredths(0, fmin(it->after.rmse_db, MAX_SIGMA_DB));
}

// A list may name antenna files that lie beside the config, and an earlier output may hold files that are
// gone.
static bool check_same_files(const TunedModel *it, const Network *tuned, Error *error) {
  const Layout *layout = &it->network.layout;
  for (uint32_t s = 0; s < layout->sector_count && s < tuned->layout.sector_count; s++)
    if (strcmp(layout->sectors[s].antenna, tuned->layout.sectors[s].antenna) != 0)
      return refuse(error, "from there, %s has the antenna %s, and not %s.", sector_label(layout, s).text,
                    tuned->layout.sectors[s].antenna, layout->sectors[s].antenna);
  return true;
}

// Each cell's own offset becomes an override of its power.
static bool list_overrides(const TunedModel *it, Bytes *overrides, Error *error) {
  SectorNames names;
  if (!index_names(&names, &it->network.layout, error))
    return false;
  for (size_t i = 0, earlier = it->network.scenario.layout.overrides.count; i < it->data.cell_count; i++) {
    if (it->fit.cell_db[i] == 0)
      continue;
    uint32_t sector = it->cells[i].sector;
    ShortText item = add_sector_item(overrides, &names, sector, earlier++);
    double power_dbm = it->network.layout.sectors[sector].power_dbm - it->fit.cell_db[i];
    bytes_add_text(overrides, textf("%s.power_dbm=%.2f", item.text, power_dbm).text);
  }
  free(names.sorted);
  add_antenna_folders(overrides, &it->network.scenario, false);
  return true;
}

// Loads the config as `run` will.
static bool resolve_config(TunedModel *it, Error *error) {
  char *text = scenario_text(&it->network.scenario, error);
  ConfigSource source = {.path = it->request.output, .text = text};
  Bytes overrides = {0};
  bool ready = text && list_overrides(it, &overrides, error) &&
               append_overrides(&source, (const Bytes *[]){&overrides}, 1, error);
  Network tuned = {0};
  Error cause = {0};
  if (ready) {
    if (network_load(&tuned, &source, NULL, &cause) && check_same_files(it, &tuned, &cause))
      it->config_text = copy_text(tuned.scenario.inputs->config_text, error);
    else
      error_set(error, cause.status, "the tuned config would not run as %s: %s", it->request.output,
                cause.message);
  }
  network_free(&tuned);
  free((void *)source.overrides);
  bytes_free(&overrides);
  free(text);
  return it->config_text != NULL;
}

bool tune_model(TunedModel *it, const ConfigSource *source, TuneRequest request, const Callbacks *callbacks,
                Error *error) {
  *it = (TunedModel){.request = request};
  Scenario *scenario = &it->network.scenario;
  if (!request.measurements)
    return refuse(error, "tune needs --measurements FILE.csv.");
  if (!network_load(&it->network, source, callbacks, error) ||
      !read_drive_test(&it->test, request.measurements, scenario, &it->network.layout, callbacks, error))
    return false;
  it->data =
      (Observations){.class_count = scenario->terrain.classes.count ? scenario->terrain.classes.count : 1,
                     .floor_db = isnan(scenario->tuning.pattern_floor_db) || has_clusters(scenario)
                                     ? INFINITY
                                     : scenario->tuning.pattern_floor_db,
                     .fits_floor = !has_clusters(scenario),
                     .offset_per_cell = request.offset_per_cell};
  if (!bin_measurements(it, source, callbacks, error) || !check_thirds(it, error) ||
      !(it->fit.cell_db = allocate(it->data.cell_count, sizeof(double), error)) ||
      !cross_validate(it, error) || !fit_terms(&it->fit, &it->data, ALL_THIRDS, error))
    return false;
  apply_fit(it);
  judge_fit(it, callbacks);
  return resolve_config(it, error);
}

void tuned_model_free(TunedModel *it) {
  free(it->config_text);
  free(it->fit.cell_db);
  free(it->cells);
  free(it->data.bins);
  free(it->data.samples);
  free(it->test.rows.items);
  network_free(&it->network);
}
