// Warnings of a fit that is unphysical, or that the data cannot tell.
#include "run/tune.h"

#include <math.h>

#define FREE_SPACE_SLOPE_DB 20.0
#define STEEPEST_SLOPE_DB 60.0
#define LARGEST_TERM_DB 25.0 // from an RSRP to the whole power is 25 to 35 dB
#define SHALLOWEST_FLOOR_DB 6.0
#define CELL_SPREAD_DB 6.0
#define GROUND_REFLECTION_DB 6.0 // the most that two rays gain over one
#define ODD_SHARE 0.05

static double tuned_loss_db(const Fit *fit, const Bin *bin) {
  return bin->loss_db + fit->offset_db + fit->slope_db * bin->decades + fit->class_db[bin->class_index];
}

// That of a line through the tuned loss, apart from the classes' own.
static double total_slope_db(const TunedModel *it) {
  const Observations *data = &it->data;
  const ClutterClassSettings *classes = it->network.scenario.terrain.classes.items;
  double mean = 0, squares = 0, products = 0;
  for (size_t i = 0; i < data->bin_count; i++)
    mean += data->bins[i].decades / (double)data->bin_count;
  for (const Bin *bin = data->bins; bin < data->bins + data->bin_count; bin++) {
    squares += (bin->decades - mean) * (bin->decades - mean);
    products += (bin->decades - mean) *
                (tuned_loss_db(&it->fit, bin) - (classes ? classes[bin->class_index].loss_db : 0));
  }
  return products / squares;
}

static void judge_loss(const TunedModel *it, const Callbacks *callbacks) {
  const Observations *data = &it->data;
  double slope_db = round(10 * it->total_slope_db) / 10;
  if (!it->fit.has_slope)
    warn(callbacks,
         "the measurements are all at about one distance, so they tell no slope, and it stays as it was");
  else if (slope_db < FREE_SPACE_SLOPE_DB)
    warn(callbacks,
         "the tuned loss has a slope of %.1f dB a decade, which is below free space's 20. It will overrate "
         "distant cells, and "
         "must not guide tilts. Check the antennas, and whether weak levels are missing or are noise.",
         slope_db);
  else if (slope_db > STEEPEST_SLOPE_DB)
    warn(callbacks,
         "the tuned loss has a slope of %.1f dB a decade, and over %g is rare. Check the antennas and the "
         "positions.",
         slope_db, STEEPEST_SLOPE_DB);
  size_t below = 0;
  for (const Bin *bin = data->bins; bin < data->bins + data->bin_count; bin++)
    below += tuned_loss_db(&it->fit, bin) < bin->free_space_db - GROUND_REFLECTION_DB;
  if ((double)below > ODD_SHARE * (double)data->bin_count)
    warn(callbacks,
         "the tuned loss is over %g dB below free space in %zu of %zu bins. Check the powers and the level's "
         "unit.",
         GROUND_REFLECTION_DB, below, data->bin_count);
  double offset_db = it->network.scenario.tuning.offset_db;
  if (fabs(offset_db) > LARGEST_TERM_DB)
    warn(callbacks,
         "an offset of %.1f dB is more than a fitting model needs. Check the model, the powers, the "
         "receiver's calibration, and that the level is %s.",
         offset_db, it->test.is_rsrp ? "the RSRP" : "the cell's whole power, and not its RSRP");
  if (it->after.rmse_db > it->before.rmse_db + 0.05)
    warn(callbacks, "on held-out areas the tuned model is worse than the config as given");
}

static void judge_floor(const TunedModel *it, const Callbacks *callbacks) {
  if (!it->data.fits_floor)
    note(callbacks, "no floor on the antenna pattern is fitted with clusters, whose rays fill its nulls. The "
                    "fit takes the gain along the straight line.");
  else if (it->fit.floor_db < SHALLOWEST_FLOOR_DB)
    warn(callbacks,
         "with a floor %.1f dB below the peak, the antennas' patterns hardly count. Check the azimuths, the "
         "tilts and the cells' names.",
         it->fit.floor_db);
}

static void judge_classes(const TunedModel *it, const Callbacks *callbacks) {
  const List *list = &it->network.scenario.terrain.classes;
  const Fit *fit = &it->fit;
  ShortText untold = {""};
  for (size_t c = 0; c < list->count; c++) {
    const ClutterClassSettings *given = (const ClutterClassSettings *)list->items + c;
    ShortText label = given->name ? printable(given->name, 40) : textf("%lld", (long long)given->value);
    if (!fit->has_class[c] && c != fit->reference_class)
      text_append(&untold, "%s%s (%u bins)", *untold.text ? ", " : "", label.text, fit->class_bins[c]);
    else if (fit->has_class[c] && fabs(given->loss_db) > LARGEST_TERM_DB)
      warn(callbacks, "a loss of %.1f dB for the class %s is more than clutter explains", given->loss_db,
           label.text);
  }
  if (*untold.text)
    warn(callbacks,
         "these classes keep their loss_db, as they have under %d bins or cannot be told from the other "
         "terms: %s",
         MIN_BINS, printable(untold.text, 480).text);
}

static void judge_cells(const TunedModel *it, const Callbacks *callbacks) {
  const TunedCell *low = NULL, *high = NULL;
  ShortText thin = {""};
  for (const TunedCell *cell = it->cells; cell < it->cells + it->data.cell_count; cell++) {
    if (cell->bins < MIN_BINS) {
      text_append(&thin, "%s%s", *thin.text ? ", " : "",
                  sector_label(&it->network.layout, cell->sector).text);
      continue;
    }
    low = !low || cell->mean_db < low->mean_db ? cell : low;
    high = !high || cell->mean_db > high->mean_db ? cell : high;
  }
  if (it->request.offset_per_cell && *thin.text)
    warn(callbacks, "these cells have under %d bins, and get no offset of their own: %s", MIN_BINS,
         printable(thin.text, 480).text);
  if (!it->request.offset_per_cell && low && high->mean_db - low->mean_db > CELL_SPREAD_DB)
    note(callbacks,
         "the mean residual differs by cell, from %+.1f dB for %s to %+.1f dB for %s. Check their powers and "
         "antennas, or give --offset-per-cell.",
         low->mean_db, sector_label(&it->network.layout, low->sector).text, high->mean_db,
         sector_label(&it->network.layout, high->sector).text);
}

void judge_fit(TunedModel *it, const Callbacks *callbacks) {
  it->total_slope_db = it->fit.has_slope ? total_slope_db(it) : NAN;
  judge_loss(it, callbacks);
  judge_floor(it, callbacks);
  judge_classes(it, callbacks);
  judge_cells(it, callbacks);
}
