// What the columns of a list can hold: each quantity's key, usual headers, units and range.
#pragma once

#include "config/scenario.h"

typedef enum {
  // A list of UEs has only the first seven.
  COLUMN_X,
  COLUMN_Y,
  COLUMN_LATITUDE,
  COLUMN_LONGITUDE,
  COLUMN_LATITUDE_LONGITUDE, // both in one cell
  COLUMN_LONGITUDE_LATITUDE,
  COLUMN_HEIGHT,
  COLUMN_NAME,
  COLUMN_AZIMUTH,
  COLUMN_POWER,
  COLUMN_FEEDER_LOSS,
  COLUMN_ELECTRICAL_TILT,
  COLUMN_MECHANICAL_TILT,
  COLUMN_ANTENNA,
  COLUMN_FREQUENCY,
  COLUMN_EARFCN,
  COLUMN_NRARFCN,
  COLUMN_EIRP,
  COLUMN_ELEVATION,
  COLUMN_PATTERN_NAME,
  // These describe a row, and no cell of theirs is refused.
  COLUMN_STATUS,
  COLUMN_TECHNOLOGY,
  COLUMN_BAND,
  COLUMN_SITE,
  // The config has no keys for these.
  COLUMN_SITE_ID,
  COLUMN_SECTOR_ID,
  COLUMN_CHANNEL, // of an unknown numbering
  // For the optimiser alone. They take the columns that the others leave, and change no other job.
  COLUMN_MIN_ELECTRICAL_TILT,
  COLUMN_MAX_ELECTRICAL_TILT,
  COLUMN_MIN_MECHANICAL_TILT,
  COLUMN_MAX_MECHANICAL_TILT,
  COLUMN_MIN_AZIMUTH,
  COLUMN_MAX_AZIMUTH,
  COLUMN_MIN_POWER,
  COLUMN_MAX_POWER,
  COLUMN_WEIGHT, // of a UE
  QUANTITIES
} Quantity;
enum { UE_QUANTITIES = COLUMN_NAME, SECTOR_QUANTITIES = COLUMN_MIN_ELECTRICAL_TILT };

static inline bool is_for_optimiser(Quantity quantity) {
  return quantity >= COLUMN_MIN_ELECTRICAL_TILT;
}

static inline bool has_column_key(Quantity quantity) {
  return quantity < COLUMN_SITE_ID || is_for_optimiser(quantity);
}

typedef enum { TEXT, LENGTH, ANGLE, POWER, LOSS, FREQUENCY, CHANNEL, AMOUNT } Dimension;

typedef struct {
  Dimension dimension;
  bool linear_power; // the factor gives milliwatts
  const char *symbol;
  const char *spellings; // in lower case, between spaces
  double factor, offset;
} Unit;

// How well a header fits a quantity. A guess is warned of. FIT_WORDS is a name among further words, as in
// "LTE Tx Ant Height (ft)".
enum { FIT_NONE, FIT_ODD_UNIT, FIT_GUESS, FIT_WORDS, FIT_LIKELY, FIT_SURE };

typedef struct {
  int fit;
  const Unit *unit; // if the header names one
} HeaderMatch;

const char *quantity_key(Quantity quantity);
Dimension quantity_dimension(Quantity quantity);
void quantity_range(Quantity quantity, double *low, double *high);
// The config's entry for the quantity, or NULL.
const char *quantity_setting(const ColumnSettings *settings, Quantity quantity);

// Letters and digits in lower case, which is how headers are compared.
ShortText plain_header(const char *header);
// Whether `words`, between spaces, has the first `length` bytes of `text`, in any letter case.
bool has_word(const char *words, const char *text, size_t length);
// Whether any of `stems`, between spaces, is a part of `plain`.
bool has_stem(const char *plain, const char *stems);
HeaderMatch match_name(const char *header, Quantity quantity); // quicker, as it never gives FIT_WORDS
HeaderMatch match_header(const char *header, Quantity quantity);
bool names_limit(const char *header);
// The unit that ends any header, as in "Mast (ft)" or "mast_ft", or NULL.
const Unit *header_unit(const char *header, Dimension dimension);
// The longest that stands anywhere in it, as in "dBW at PA" or "PotenciaWatts", or NULL.
const Unit *inner_unit(const char *header, Dimension dimension);

const Unit *find_unit(const char *spelling, Dimension dimension);
const Unit *base_unit(Dimension dimension);
const char *unit_names(Dimension dimension);
// To the unit of the quantity's key. NAN for no watts at all.
double convert(double value, const Unit *unit);
