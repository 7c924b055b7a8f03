// The carriers of a sector list. A run has one, so the rows that it keeps must share it.
#pragma once

#include "network/list_cells.h"

typedef struct {
  double frequency_mhz;    // NAN if the row has none, or an EARFCN of no band
  int64_t earfcn, nrarfcn; // or -1
  double nominal_mhz;      // the frequency cell, which beside an EARFCN often just names the band; or NAN
} RowCarrier;

typedef struct {
  size_t count;
  struct {
    RowCarrier carrier;
    size_t rows;
  } entries[12];
  size_t other_rows; // on carriers that found no entry
} CarrierTally;

// A text column over the rows that are kept.
typedef struct {
  ShortText first;
  size_t other_line; // of the first cell that differs, or 0
} Watch;

typedef struct {
  const char *key; // of the list's group, that selects a carrier, or NULL
  double wanted_mhz;
  CarrierTally kept, passed;
  size_t unknown_rows; // left out of a selection for want of a carrier
  Watch channel, band, technology;
} Carriers;

bool start_carriers(Carriers *carriers, const ListFile *list, Error *error);
bool read_carrier(ListFile *list, RowCarrier *carrier, Error *error);
// Counts the rows that are not.
bool carrier_is_selected(Carriers *carriers, RowCarrier carrier);
bool keep_carrier(Carriers *carriers, ListFile *list, RowCarrier carrier, Error *error);

// Refuses a mixture, and a selection that matched nothing.
bool check_carriers(const Carriers *carriers, const ListFile *list, Error *error);
ShortText spell_carrier(RowCarrier carrier);

// A second network's list does not set the run's carrier, but may show that it is no adjacent one.
void compare_carrier(const Carriers *carriers, const ListFile *list);

// Adopts the list's frequency and technology, or checks the config's against them.
bool adopt_carrier(const Carriers *carriers, const ListFile *list, Scenario *scenario, Error *error);
