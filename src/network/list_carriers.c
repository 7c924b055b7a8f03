#include "network/list_carriers.h"

#include <math.h>
#include <string.h>

#define SAME_CARRIER_MHZ 0.05 // half the channel raster
#define SAME_FREQUENCY 0.01
#define SAME_BAND 0.3 // the "1700" band transmits at up to 2,200 MHz

static const struct {
  int64_t first_earfcn, last_earfcn;
  double first_mhz;
  int band;
} bands[] = {
#include "data/earfcn_bands.inc"
};

// TS 36.101 clause 5.7.3, in whole steps of 100 kHz so that the result is the nearest double.
static double downlink_mhz(int64_t earfcn) {
  for (size_t i = 0; i < COUNT_OF(bands); i++)
    if (earfcn >= bands[i].first_earfcn && earfcn <= bands[i].last_earfcn)
      return (round(10 * bands[i].first_mhz) + (double)(earfcn - bands[i].first_earfcn)) / 10;
  return NAN;
}

static bool same_carrier(double a_mhz, double b_mhz) {
  return fabs(a_mhz - b_mhz) < SAME_CARRIER_MHZ;
}

bool start_carriers(Carriers *carriers, const ListFile *list, Error *error) {
  const LayoutSettings *layout = &list->scenario->layout;
  if (!isnan(layout->carrier_mhz))
    *carriers = (Carriers){.key = "layout.carrier_mhz", .wanted_mhz = layout->carrier_mhz};
  else if (layout->earfcn >= 0)
    *carriers = (Carriers){.key = "layout.earfcn", .wanted_mhz = downlink_mhz(layout->earfcn)};
  else
    return true;
  if (isnan(carriers->wanted_mhz))
    return refuse_key(list->scenario, carriers->key, error, "is not a downlink EARFCN of any LTE band.");
  return list->columns[COLUMN_FREQUENCY].present || list->columns[COLUMN_EARFCN].present ||
         refuse_key(list->scenario, carriers->key, error,
                    "selects rows, but %s has no frequency or EARFCN column. Name one in layout.columns, or "
                    "set carrier.frequency_ghz instead.",
                    list->table.path);
}

bool read_carrier(ListFile *list, RowCarrier *carrier, Error *error) {
  *carrier = (RowCarrier){NAN, -1, NAN};
  double earfcn;
  if (*cell_text(list, COLUMN_FREQUENCY) && !read_cell(list, COLUMN_FREQUENCY, &carrier->nominal_mhz, error))
    return false;
  carrier->frequency_mhz = carrier->nominal_mhz;
  if (!*cell_text(list, COLUMN_EARFCN))
    return true;
  if (!read_cell(list, COLUMN_EARFCN, &earfcn, error))
    return false;
  carrier->earfcn = (int64_t)earfcn;
  carrier->frequency_mhz = downlink_mhz(carrier->earfcn);
  return true;
}

static void count_carrier(CarrierTally *tally, RowCarrier carrier) {
  size_t i = 0;
  while (i < tally->count && !same_carrier(tally->entries[i].carrier.frequency_mhz, carrier.frequency_mhz))
    i++;
  if (i == COUNT_OF(tally->entries) || isnan(carrier.frequency_mhz)) {
    tally->other_rows++;
    return;
  }
  if (i == tally->count)
    tally->entries[tally->count++].carrier = carrier;
  tally->entries[i].rows++;
}

bool carrier_is_selected(Carriers *carriers, RowCarrier carrier) {
  if (!carriers->key || same_carrier(carrier.frequency_mhz, carriers->wanted_mhz) ||
      (strcmp(carriers->key, "layout.carrier_mhz") == 0 &&
       same_carrier(carrier.nominal_mhz, carriers->wanted_mhz)))
    return true;
  if (isnan(carrier.frequency_mhz) && carrier.earfcn < 0)
    carriers->unknown_rows++;
  else
    count_carrier(&carriers->passed, carrier);
  return false;
}

// A column that gives no frequency can still show that the list is mixed.
static void watch_band(Carriers *carriers, const ListFile *list) {
  const char *band = cell_text(list, COLUMN_BAND);
  if (!*carriers->first_band.text && *band)
    carriers->first_band = textf("%s", band);
  else if (*band && !carriers->other_band_line && strcmp(band, carriers->first_band.text) != 0)
    carriers->other_band_line = list->table.row.line;
}

bool keep_carrier(Carriers *carriers, ListFile *list, RowCarrier carrier, Error *error) {
  watch_band(carriers, list);
  if (carrier.earfcn >= 0 && isnan(carrier.frequency_mhz))
    return refuse_cell(list, COLUMN_EARFCN, error, "which is not a downlink EARFCN of any LTE band.");
  if (fabs(carrier.frequency_mhz / carrier.nominal_mhz - 1) > SAME_BAND)
    return refuse_cell(list, COLUMN_FREQUENCY, error,
                       "but the row's EARFCN is at %g MHz. Set layout.columns.frequency_mhz or "
                       "layout.columns.earfcn to \"none\".",
                       carrier.frequency_mhz);
  if (isnan(carrier.frequency_mhz))
    cell_is_given(list, list->columns[COLUMN_EARFCN].present ? COLUMN_EARFCN : COLUMN_FREQUENCY);
  else
    count_carrier(&carriers->kept, carrier);
  return true;
}

static ShortText spell_carrier(RowCarrier carrier) {
  ShortText text = textf("%.9g MHz", carrier.frequency_mhz);
  if (carrier.earfcn >= 0)
    text_append(&text, " (EARFCN %lld)", (long long)carrier.earfcn);
  return text;
}

static ShortText spell_tally(const CarrierTally *tally) {
  ShortText text = {""};
  for (size_t i = 0; i < tally->count; i++)
    text_append(&text, "%s%zu row%s at %s", i ? ", " : "", tally->entries[i].rows,
                tally->entries[i].rows == 1 ? "" : "s", spell_carrier(tally->entries[i].carrier).text);
  if (tally->other_rows)
    text_append(&text, "%s%zu on other carriers", tally->count ? ", " : "", tally->other_rows);
  return text;
}

bool check_carriers(const Carriers *carriers, const ListFile *list, Error *error) {
  const char *path = list->table.path;
  if (carriers->kept.count > 1)
    return refuse(
        error,
        "%s mixes carriers, which do not interfere: %s. Choose one with layout.carrier_mhz or layout.earfcn.",
        path, spell_tally(&carriers->kept).text);
  if (!carriers->kept.count && (carriers->passed.count || carriers->passed.other_rows))
    return refuse_key(list->scenario, carriers->key, error, "selects no row of %s, which has %s.", path,
                      spell_tally(&carriers->passed).text);
  if (carriers->unknown_rows)
    warn(list->scenario->callbacks, "%s: left out %zu row%s with no carrier.", path, carriers->unknown_rows,
         carriers->unknown_rows == 1 ? "" : "s");
  if (carriers->other_band_line)
    warn(list->scenario->callbacks,
         "%s:%zu: %s changes here, but all sectors are simulated on one carrier. Add a frequency_mhz column "
         "to select one.",
         path, carriers->other_band_line, column_label(list, list->columns[COLUMN_BAND].index).text);
  return true;
}

bool resolve_frequency(const Carriers *carriers, const ListFile *list, Scenario *scenario, Error *error) {
  if (!carriers->kept.count)
    return true;
  RowCarrier carrier = carriers->kept.entries[0].carrier;
  double listed_ghz = round(carrier.frequency_mhz * 1e6) / 1e9, given_ghz = scenario->carrier.frequency_ghz;
  if (!scenario_gives(scenario, "carrier.frequency_ghz")) {
    scenario->carrier.frequency_ghz = listed_ghz;
    note(list->scenario->callbacks, "%s: carrier.frequency_ghz is %s, as the list is at %s.%s",
         list->table.path, number_text(listed_ghz).text, spell_carrier(carrier).text,
         scenario_gives(scenario, "carrier") ? ""
                                             : " The bandwidth and subcarrier spacing are the defaults, not "
                                               "the list's; LTE has carrier.subcarrier_khz = 15.");
    return true;
  }
  if (fabs(given_ghz / listed_ghz - 1) <= SAME_FREQUENCY)
    return true;
  if (!carriers->key)
    return refuse_key(scenario, "carrier.frequency_ghz", error,
                      "clashes with %s, which is at %s. Remove the key to take the list's frequency, or add "
                      "layout.carrier_mhz = %.9g to move these sectors to yours.",
                      list->table.path, spell_carrier(carrier).text, carrier.frequency_mhz);
  warn(list->scenario->callbacks, "%s: the sectors at %s are simulated at carrier.frequency_ghz = %s.",
       list->table.path, spell_carrier(carrier).text, number_text(given_ghz).text);
  return true;
}
