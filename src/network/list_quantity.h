// What the columns of a list can hold: each quantity's key, usual headers, units and range.
#pragma once

#include "config/scenario.h"

typedef enum {
  // A list of UEs has only the first five.
  COLUMN_X,
  COLUMN_Y,
  COLUMN_LATITUDE,
  COLUMN_LONGITUDE,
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
  // The config has no keys for these.
  COLUMN_SITE_ID,
  COLUMN_SECTOR_ID,
  COLUMN_BAND,
  QUANTITIES
} Quantity;
enum { UE_QUANTITIES = COLUMN_NAME, KEYED_QUANTITIES = COLUMN_SITE_ID };

typedef enum { TEXT, LENGTH, ANGLE, POWER, LOSS, FREQUENCY, CHANNEL } Dimension;

typedef struct {
  Dimension dimension;
  bool linear_power; // the factor gives milliwatts
  const char *symbol;
  const char *spellings; // in lower case, between spaces
  double factor, offset;
} Unit;

// How well a header fits a quantity. A guess is warned of.
enum { FIT_NONE, FIT_ODD_UNIT, FIT_GUESS, FIT_LIKELY, FIT_SURE };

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
HeaderMatch match_header(const char *header, Quantity quantity);
// The unit that ends any header, as in "Mast (ft)" or "mast_ft", or NULL.
const Unit *header_unit(const char *header, Dimension dimension);

const Unit *find_unit(const char *spelling, Dimension dimension);
const Unit *base_unit(Dimension dimension);
const char *unit_names(Dimension dimension);
// To the unit of the quantity's key. NAN for no watts at all.
double convert(double value, const Unit *unit);
