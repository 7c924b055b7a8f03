#include "network/list_carriers.h"

#include "network/bands.h"

#include <math.h>
#include <string.h>

#define SAME_CARRIER_MHZ 0.05 // half the channel raster
#define SAME_BAND 0.3         // the "1700" band transmits at up to 2,200 MHz

enum { MAX_EARFCN = 262143 };

static bool same_carrier(double a_mhz, double b_mhz) {
  return fabs(a_mhz - b_mhz) < SAME_CARRIER_MHZ;
}

bool start_carriers(Carriers *carriers, const ListFile *list, Error *error) {
  const LayoutSettings *layout = list->layout;
  if (!isnan(layout->carrier_mhz))
    *carriers = (Carriers){.key = "carrier_mhz", .wanted_mhz = layout->carrier_mhz};
  else if (layout->earfcn >= 0)
    *carriers = (Carriers){.key = "earfcn", .wanted_mhz = earfcn_mhz(layout->earfcn)};
  else if (layout->nrarfcn >= 0)
    *carriers = (Carriers){.key = "nrarfcn", .wanted_mhz = nrarfcn_mhz(layout->nrarfcn)};
  else
    return true;
  if (isnan(carriers->wanted_mhz))
    return refuse_key(list->scenario, list_key(list, carriers->key).text, error,
                      "is not a downlink EARFCN of any LTE band.");
  return has_carrier_column(list) || refuse_key(list->scenario, list_key(list, carriers->key).text, error,
                                                "selects rows, but %s has no frequency or EARFCN column, nor "
                                                "one of NR-ARFCNs. Name one in %s.columns, or "
                                                "set carrier.frequency_ghz instead.",
                                                list->table.path, list->group);
}

bool read_carrier(ListFile *list, RowCarrier *carrier, Error *error) {
  *carrier = (RowCarrier){NAN, -1, -1, NAN};
  double channel;
  if (*cell_text(list, COLUMN_FREQUENCY) && !read_cell(list, COLUMN_FREQUENCY, &carrier->nominal_mhz, error))
    return false;
  carrier->frequency_mhz = carrier->nominal_mhz;
  // A row with both is an LTE cell that anchors an NR one.
  bool nr =
      *cell_text(list, COLUMN_NRARFCN) && (!*cell_text(list, COLUMN_EARFCN) || list->layout->nrarfcn >= 0);
  Quantity quantity = nr ? COLUMN_NRARFCN : COLUMN_EARFCN;
  if (!*cell_text(list, quantity))
    return true;
  if (!read_cell(list, quantity, &channel, error))
    return false;
  nr |= channel > MAX_EARFCN;
  *(nr ? &carrier->nrarfcn : &carrier->earfcn) = (int64_t)channel;
  carrier->frequency_mhz = nr ? nrarfcn_mhz(carrier->nrarfcn) : earfcn_mhz(carrier->earfcn);
  if (nr && same_carrier(carrier->frequency_mhz, carrier->nominal_mhz))
    carrier->frequency_mhz = carrier->nominal_mhz;
  else if (nr)
    list->corrected = true;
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
      (strcmp(carriers->key, "carrier_mhz") == 0 && same_carrier(carrier.nominal_mhz, carriers->wanted_mhz)))
    return true;
  if (isnan(carrier.frequency_mhz) && carrier.earfcn < 0)
    carriers->unknown_rows++;
  else
    count_carrier(&carriers->passed, carrier);
  return false;
}

// A column that gives no frequency can still show that the list is mixed.
static void watch_column(Watch *watch, const ListFile *list, Quantity quantity) {
  const char *cell = cell_text(list, quantity);
  if (!*watch->first.text && *cell)
    watch->first = textf("%s", cell);
  else if (*cell && !watch->other_line && strcmp(cell, watch->first.text) != 0 &&
           strcmp(plain_header(cell).text, plain_header(watch->first.text).text) != 0)
    watch->other_line = list->table.row.line;
}

bool keep_carrier(Carriers *carriers, ListFile *list, RowCarrier carrier, Error *error) {
  watch_column(&carriers->channel, list, COLUMN_CHANNEL);
  watch_column(&carriers->band, list, COLUMN_BAND);
  watch_column(&carriers->technology, list, COLUMN_TECHNOLOGY);
  if (carrier.earfcn >= 0 && isnan(carrier.frequency_mhz))
    return refuse_cell(list, COLUMN_EARFCN, error,
                       "which is not a downlink EARFCN of any LTE band. For NR-ARFCNs, name the column in "
                       "%s.columns.nrarfcn.",
                       list->group);
  if (fabs(carrier.frequency_mhz / carrier.nominal_mhz - 1) > SAME_BAND)
    return refuse_cell(list, COLUMN_FREQUENCY, error,
                       "but the row's %s is at %g MHz. Set %s.columns.frequency_mhz or "
                       "%s.columns.%s to \"none\".",
                       carrier.earfcn >= 0 ? "EARFCN" : "NR-ARFCN", carrier.frequency_mhz, list->group,
                       list->group, carrier.earfcn >= 0 ? "earfcn" : "nrarfcn");
  if (isnan(carrier.frequency_mhz))
    cell_is_given(list, list->columns[COLUMN_EARFCN].present    ? COLUMN_EARFCN
                        : list->columns[COLUMN_NRARFCN].present ? COLUMN_NRARFCN
                                                                : COLUMN_FREQUENCY);
  else
    count_carrier(&carriers->kept, carrier);
  return true;
}

ShortText spell_carrier(RowCarrier carrier) {
  ShortText text = textf("%.9g MHz", carrier.frequency_mhz);
  if (carrier.earfcn >= 0)
    text_append(&text, " (EARFCN %lld)", (long long)carrier.earfcn);
  if (carrier.nrarfcn >= 0)
    text_append(&text, " (NR-ARFCN %lld)", (long long)carrier.nrarfcn);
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

static bool check_channels(const Watch *watch, const ListFile *list, Error *error) {
  size_t index = list->columns[COLUMN_CHANNEL].index;
  ShortText plain = plain_header(row_cell(&list->table.header, index));
  return !watch->other_line || list->headers->earfcn || !has_stem(plain.text, "arfcn channeln") ||
         refuse(error,
                "%s:%zu: %s changes here, so the list mixes carriers, which do not interfere. If it holds "
                "downlink EARFCNs, set %s.columns = { earfcn = %s; }; and select one. Or name it in "
                "%s.columns.nrarfcn, or set %s.columns.earfcn = \"none\" to run all rows together.",
                list->table.path, watch->other_line, column_label(list, index).text, list->group,
                header_literal(list, index).text, list->group, list->group);
}

static void warn_of_mixture(const Watch *watch, const ListFile *list, Quantity quantity) {
  if (watch->other_line)
    warn(list->scenario->callbacks,
         "%s:%zu: %s changes here, but all sectors are simulated on one carrier.%s", list->table.path,
         watch->other_line, column_label(list, list->columns[quantity].index).text,
         has_carrier_column(list) ? "" : " Add a frequency_mhz column to select one.");
}

bool check_carriers(const Carriers *carriers, const ListFile *list, Error *error) {
  const char *path = list->table.path;
  if (carriers->kept.count > 1)
    return refuse(error,
                  "%s mixes carriers, which do not interfere: %s. Choose one with %s.carrier_mhz, "
                  "%s.earfcn or %s.nrarfcn. To take them as one, as for a drive test of one band, set "
                  "carrier.frequency_ghz, and %s.columns.%s = \"none\".",
                  path, spell_tally(&carriers->kept).text, list->group, list->group, list->group, list->group,
                  quantity_key(list->columns[COLUMN_EARFCN].present    ? COLUMN_EARFCN
                               : list->columns[COLUMN_NRARFCN].present ? COLUMN_NRARFCN
                                                                       : COLUMN_FREQUENCY));
  if (!carriers->kept.count && (carriers->passed.count || carriers->passed.other_rows))
    return refuse_key(list->scenario, list_key(list, carriers->key).text, error,
                      "selects no row of %s, which has %s.", path, spell_tally(&carriers->passed).text);
  if (carriers->unknown_rows)
    warn(list->scenario->callbacks, "%s: left out %zu row%s with no carrier.", path, carriers->unknown_rows,
         carriers->unknown_rows == 1 ? "" : "s");
  if (!check_channels(&carriers->channel, list, error))
    return false;
  warn_of_mixture(&carriers->channel, list, COLUMN_CHANNEL);
  warn_of_mixture(&carriers->technology, list, COLUMN_TECHNOLOGY);
  if (!has_carrier_column(list))
    warn_of_mixture(&carriers->band, list, COLUMN_BAND);
  return true;
}
