// sectorsim tune
#include "run/tune.h"
#include "cli/command.h"
#include "cli/json.h"
#include "store/staged_file.h"
#include "store/text_outputs.h"

#include <stdlib.h>

enum { SHOWN_CELLS = 30 };

static ShortText class_label(const ClutterClassSettings *class) {
  return class->name ? printable(class->name, 60) : textf("%lld", (long long)class->value);
}

static void print_text(const TunedModel *it, const char *residuals) {
  const Scenario *scenario = &it->network.scenario;
  printf("%zu measurements of %zu cell%s in %zu bins of %d m\n\n", it->data.sample_count, it->data.cell_count,
         it->data.cell_count == 1 ? "" : "s", it->data.bin_count, it->request.bin_m);
  printf("%-36s %8s %8s\n", textf("On held-out %d m squares, dB", BINS_A_SQUARE * it->request.bin_m).text,
         "before", "after");
  printf("  %-34s %8.2f %8.2f\n", "RMSE", it->before.rmse_db, it->after.rmse_db);
  printf("  %-34s %8.2f %8.2f\n", "RMSE of single rows", it->before.unbinned_rmse_db,
         it->after.unbinned_rmse_db);
  printf("  %-34s %8.2f %8.2f\n", "mean of measured less predicted", it->before.mean_db, it->after.mean_db);
  printf("\nFitted to all bins\n  %-34s %8.2f dB\n", "tuning.offset_db", scenario->tuning.offset_db);
  printf("  %-34s %8.2f dB a decade%s\n", "tuning.slope_db", scenario->tuning.slope_db,
         it->fit.has_slope ? textf(", which makes %.1f in all", it->total_slope_db).text : "");
  printf("  %-34s %s\n", "tuning.pattern_floor_db",
         isinf(it->fit.floor_db) ? "    none" : textf("%8.2f dB below the peak", it->fit.floor_db).text);
  if (it->sets_sigma)
    printf("  %-34s %8.2f dB\n", "propagation.shadowing_sigma_db", scenario->propagation.shadowing_sigma_db);
  const ClutterClassSettings *classes = scenario->terrain.classes.items;
  for (size_t c = 0; c < scenario->terrain.classes.count; c++)
    printf("  class %-28s %8.2f dB, %u bins%s\n", class_label(&classes[c]).text, classes[c].loss_db,
           it->fit.class_bins[c],
           c == it->fit.reference_class ? ", the reference"
           : it->fit.has_class[c]       ? ""
                                        : ", not fitted");
  printf("\n%-27s %8s %8s %8s%s\n", "Cell", "bins", "mean dB", "RMSE dB",
         it->request.offset_per_cell ? "  power change dB" : "");
  for (size_t i = 0; i < it->data.cell_count && i < SHOWN_CELLS; i++)
    printf("  %-25s %8u %8.2f %8.2f%s\n", sector_label(&it->network.layout, it->cells[i].sector).text,
           it->cells[i].bins, it->cells[i].mean_db, it->cells[i].rmse_db,
           it->request.offset_per_cell ? textf(" %16.2f", 0 - it->fit.cell_db[i]).text : "");
  if (it->data.cell_count > SHOWN_CELLS)
    printf("  and %zu more\n", it->data.cell_count - SHOWN_CELLS);
  printf("\nWrote %s, and %s for sectorsim report\n", it->request.output, residuals);
}

static void cells_as_json(Json *json, const TunedModel *it) {
  json_array(json, "cells");
  for (size_t i = 0; i < it->data.cell_count; i++) {
    const SectorSettings *sector = &it->network.layout.sectors[it->cells[i].sector];
    json_object(json, NULL);
    json_text(json, "name", sector_label(&it->network.layout, it->cells[i].sector).text);
    json_number(json, "x_m", sector->x_m);
    json_number(json, "y_m", sector->y_m);
    json_number(json, "azimuth_deg", sector->azimuth_deg + sector->true_north_deg);
    json_number(json, "bins", it->cells[i].bins);
    json_number(json, "mean_db", it->cells[i].mean_db);
    json_number(json, "rmse_db", it->cells[i].rmse_db);
    json_number(json, "power_change_db", 0 - it->fit.cell_db[i]);
    json_end(json);
  }
  json_end(json);
}

static void fit_as_json(Json *json, const TunedModel *it) {
  const Scenario *scenario = &it->network.scenario;
  json_number(json, "rmse_before_db", it->before.rmse_db);
  json_number(json, "rmse_after_db", it->after.rmse_db);
  json_number(json, "unbinned_rmse_before_db", it->before.unbinned_rmse_db);
  json_number(json, "unbinned_rmse_after_db", it->after.unbinned_rmse_db);
  json_number(json, "mean_before_db", it->before.mean_db);
  json_number(json, "mean_after_db", it->after.mean_db);
  json_number(json, "offset_db", scenario->tuning.offset_db);
  json_number(json, "slope_db", scenario->tuning.slope_db);
  json_number(json, "total_slope_db", it->total_slope_db);
  json_number(json, "pattern_floor_db", scenario->tuning.pattern_floor_db);
  json_number(json, "shadowing_sigma_db", it->sets_sigma ? scenario->propagation.shadowing_sigma_db : NAN);
  json_text(json, "level", it->test.is_rsrp ? "rsrp_dbm" : "rx_dbm");
  json_number(json, "rows", (double)it->data.sample_count);
  json_number(json, "rows_left_out", (double)it->test.left_out);
  json_number(json, "bins", (double)it->data.bin_count);
  json_number(json, "bin_m", it->request.bin_m);
  json_number(json, "square_m", BINS_A_SQUARE * it->request.bin_m);
  json_array(json, "classes");
  for (size_t c = 0; c < scenario->terrain.classes.count; c++) {
    const ClutterClassSettings *class = (const ClutterClassSettings *)scenario->terrain.classes.items + c;
    json_object(json, NULL);
    json_text(json, "name", class_label(class).text);
    json_number(json, "value", (double)class->value);
    json_number(json, "loss_db", class->loss_db);
    json_number(json, "bins", it->fit.class_bins[c]);
    json_flag(json, "fitted", it->fit.has_class[c]);
    json_end(json);
  }
  json_end(json);
  cells_as_json(json, it);
}

static double hundredths(double value) {
  return round(100 * value) / 100 + 0.0;
}

static void print_residuals(FILE *out, const void *context) {
  const TunedModel *it = context;
  const Bin *bins = it->data.bins;
  size_t count = it->data.bin_count;
  Json json = {.out = out};
  json_object(&json, NULL);
  json_text(&json, "sectorsim", "tune");
  fit_as_json(&json, it);
  json_object(&json, "residuals");
  JSON_COLUMN(&json, "x_m", count, hundredths(bins[i].x_m));
  JSON_COLUMN(&json, "y_m", count, hundredths(bins[i].y_m));
  JSON_COLUMN(&json, "cell", count, bins[i].cell);
  JSON_COLUMN(&json, "third", count, bins[i].third);
  JSON_COLUMN(&json, "distance_m", count, hundredths(bins[i].distance_m));
  JSON_COLUMN(&json, "level_dbm", count, hundredths(bins[i].level_dbm));
  JSON_COLUMN(&json, "before_db", count, hundredths(-bins[i].before_db));
  JSON_COLUMN(&json, "after_db", count, hundredths(-bins[i].after_db));
  json_end(&json);
  json_end(&json);
}

static void print_config(FILE *out, const void *context) {
  const TunedModel *it = context;
  fprintf(out, "# Tuned to %zu measurements. RMSE on held-out areas: %.2f dB, from %.2f dB.\n%s",
          it->data.sample_count, it->after.rmse_db, it->before.rmse_db, it->config_text);
}

static bool write_and_print(const TunedModel *it, const Arguments *arguments, bool replace, Error *error) {
  const char *output = it->request.output, *dot = strrchr(output, '.');
  char *stem = copy_text(output, error);
  if (stem && dot && !strchr(dot, '/'))
    stem[dot - output] = '\0';
  char *path = stem ? path_with(stem, "-residuals.json", error) : NULL;
  char *config = print_to_text(print_config, it, error),
       *residuals = print_to_text(print_residuals, it, error);
  bool done = path && config && residuals &&
              write_text_outputs((TextOutput[]){{output, config}, {path, residuals}}, 2,
                                 &it->network.scenario, replace, error);
  if (done && arguments->json) {
    Json json = {0};
    json_object(&json, NULL);
    fit_as_json(&json, it);
    json_text(&json, "output", output);
    json_text(&json, "residuals", path);
    json_end(&json);
  } else if (done && !arguments->quiet) {
    print_text(it, path);
  }
  free(stem);
  free(path);
  free(config);
  free(residuals);
  return done;
}

static bool tune(const Arguments *arguments, sectorsim *simulator, Error *error) {
  ShortText fallback = default_output(arguments->operands.items[0], "-tuned.cfg");
  TuneRequest request = {arguments->measurements, arguments->output ? arguments->output : fallback.text,
                         DEFAULT_BIN_M, arguments->offset_per_cell};
  if (arguments->bin_m && !parse_whole("bin-m", arguments->bin_m, 1, 10000, &request.bin_m, error))
    return false;
  TunedModel it;
  bool done = tune_model(&it, &simulator->source, request, &simulator->context.callbacks, error) &&
              write_and_print(&it, arguments, simulator->context.options.force, error);
  tuned_model_free(&it);
  return done;
}

const Command tune_command = {.name = "tune",
                              .usage = "CONFIG --measurements FILE.csv [-o OUT.cfg]",
                              .summary = "Fit the propagation model to a drive test, and write a config",
                              .options = OPTION_TUNE | OPTION_SET | OPTION_OUTPUT | OPTION_FORCE,
                              .max_operands = 1,
                              .execute = tune};
