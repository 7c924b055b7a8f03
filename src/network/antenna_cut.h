// An antenna's measured cuts, from rows in any order to the even grid of a Pattern. They are taken as
// measured: neither re-centred nor renormalised.
#pragma once

#include "base/callbacks.h"
#include "network/antenna_pattern.h"

#define DIPOLE_GAIN_DBI 2.15
#define MAX_GAIN_DBI 70.0
#define MAX_ATTENUATION_DB 1000.0
#define SAME_ATTENUATION_DB 0.11 // exporters round the rows of 0 and 360 degrees separately

typedef struct {
  double angle_deg; // in a cut, from 0 up to 360
  double attenuation_db;
  size_t line;
} CutRow;

typedef struct {
  const char *name;
  size_t line;        // of its heading; 0 until that is found
  double stated_rows; // NAN if the heading gives no count
  bool holds_gains;   // its format fixes the sign
  CutRow *rows;       // the owner frees them
  size_t count, capacity;
} Cut;

bool add_cut_row(Cut *cut, CutRow row, Error *error);

// For the formats that give gains relative to the peak.
bool add_gain_row(Cut *cut, double angle_deg, double gain_db, const char *path, size_t line, Error *error);

// Sorts a cut of at least one row, and refuses rows that contradict each other. `path` is for messages.
bool finish_cut(Cut *cut, const char *path, const Callbacks *callbacks, Error *error);

// From finished cuts.
void build_pattern(Pattern *pattern, double gain_dbi, const Cut *horizontal, const Cut *vertical);

// Whether its gain is anywhere other than the plain sum of its horizontal cut and the front of its vertical
// one.
bool departs_from_sum(const Pattern *pattern);

// Where the front of the vertical cut peaks; positive is down.
double peak_tilt_deg(const Pattern *pattern);
