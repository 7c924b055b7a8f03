// A drive test from a CSV file: which cell was heard where, and how strongly.
#pragma once

#include "network/layout.h"

typedef struct {
  PositionSettings position; // in the user's metres
  double level_dbm;
  uint32_t sector;
} DriveRow;

typedef struct {
  List rows; // of DriveRow
  size_t left_out;
  bool is_rsrp; // or the cell's whole power
} DriveTest;

// Free the rows' items whatever the outcome.
bool read_drive_test(DriveTest *test, const char *path, Scenario *scenario, const Layout *layout,
                     const Callbacks *callbacks, Error *error);
