// Atoll's table of antennas or of beams, with a pattern in each row. The pattern's cell is "2", then "0 0 n"
// and n pairs of angle and attenuation for the horizontal cut, "1 0 n" and n pairs for the vertical one, and
// "0".
#include "network/antenna_readers.h"

#include "network/list_quantity.h"
#include "network/list_table.h"

#include <math.h>
#include <string.h>

enum { PATTERN, GAIN, NAME, OTHER_NAME, TILT, FREQUENCY_AT, FREQUENCY_LOW, FREQUENCY_HIGH, FIELDS };

// Plain headers, the better first.
static const char *const headers[FIELDS][2] = {
    [PATTERN] = {"pattern beampattern", ""},
    [GAIN] = {"gaindbi gaindbd boresightgaindb boresightgaindbi", "gain gaindb"},
    [NAME] = {"name", "beamformingmodel"},
    [OTHER_NAME] = {"beamindex", "comments"},
    [TILT] = {"patternelectricaltilt° patternelectricaltilt patternelectricaltiltdeg",
              "electricaltilt° electricaltilt"},
    [FREQUENCY_AT] = {"frequency frequencymhz", ""},
    [FREQUENCY_LOW] = {"minfrequencymhz fmin", ""},
    [FREQUENCY_HIGH] = {"maxfrequencymhz fmax", ""},
};

// SIZE_MAX if there is none, which row_cell reads as an empty cell.
static size_t find_column(const Row *header, int field) {
  for (size_t rank = 0; rank < COUNT_OF(headers[field]); rank++)
    for (size_t i = 0; i < header->count; i++) {
      ShortText plain = plain_header(row_cell(header, i));
      if (has_word(headers[field][rank], plain.text, strlen(plain.text)))
        return i;
    }
  return SIZE_MAX;
}

static int score_header(const Row *row, const void *context) {
  (void)context;
  return row->count > 1 && find_column(row, PATTERN) != SIZE_MAX ? SURE_HEADER : 0;
}

bool is_atoll(const char *text) {
  Table table;
  bool found =
      table_open(&table, text, "", score_header, NULL, &(Error){0}) && score_header(&table.header, NULL);
  table_close(&table);
  return found;
}

static bool take_number(const char **at, double *number) {
  const char *start = *at + strspn(*at, " \n");
  size_t length = strcspn(start, " \n");
  *at = start + length;
  return parse_decimal(start, length, number);
}

static bool refuse_pattern(const Table *table, const char *cause, Error *error) {
  return refuse(error, "%s:%zu: the Atoll pattern %s.", table->path, table->row.line, cause);
}

static bool read_cut(const Table *table, const char **at, Measurement *measurement, Error *error) {
  double plane, plane_deg, count, angle_deg, attenuation_db;
  if (!take_number(at, &plane) || !take_number(at, &plane_deg) || !take_number(at, &count) ||
      (plane != 0 && plane != 1) || plane_deg != 0 || count < 1 || count != floor(count))
    return refuse_pattern(
        table,
        "must have \"0 0 n\" before its horizontal cut of n pairs, and \"1 0 n\" before its vertical one",
        error);
  Cut *cut = plane == 0 ? &measurement->horizontal : &measurement->vertical;
  if (cut->line)
    return refuse_pattern(table, textf("has a second %s cut", cut->name).text, error);
  cut->line = table->row.line;
  while ((double)cut->count < count) {
    if (!take_number(at, &angle_deg) || !take_number(at, &attenuation_db) || fabs(angle_deg) > 360 ||
        fabs(attenuation_db) > MAX_ATTENUATION_DB)
      return refuse_pattern(
          table,
          textf(
              "announces %g pairs of angle and attenuation in its %s cut, but pair %zu is missing or damaged",
              count, cut->name, cut->count + 1)
              .text,
          error);
    if (!add_cut_row(cut, (CutRow){angle_deg, attenuation_db, cut->line}, error))
      return false;
  }
  return true;
}

static bool read_cuts(const Table *table, const char *at, Measurement *measurement, Error *error) {
  double cuts, end = 0;
  if (!take_number(&at, &cuts) || cuts != 2)
    return refuse_pattern(table, "must start with 2, its number of cuts", error);
  for (int i = 0; i < 2; i++)
    if (!read_cut(table, &at, measurement, error))
      return false;
  return !*at || (take_number(&at, &end) && end == 0 && !*at) ||
         refuse_pattern(table, "goes on after its two cuts, where only a 0 may follow", error);
}

static double number_in(const Table *table, size_t column) {
  const char *cell = row_cell(&table->row, column);
  double number;
  return parse_decimal(cell, strlen(cell), &number) ? number : NAN;
}

static bool read_row(const Table *table, const size_t columns[FIELDS], AntennaFile *file, Error *error) {
  Measurement *measurement = add_measurement(file, error);
  if (!measurement)
    return false;
  snprintf(measurement->name, sizeof measurement->name, "%s", row_cell(&table->row, columns[NAME]));
  snprintf(measurement->other_name, sizeof measurement->other_name, "%s",
           row_cell(&table->row, columns[OTHER_NAME]));
  bool dbd = has_stem(plain_header(row_cell(&table->header, columns[GAIN])).text, "dbd");
  measurement->gain_dbi = number_in(table, columns[GAIN]) + (dbd ? DIPOLE_GAIN_DBI : 0);
  measurement->tilt_deg = number_in(table, columns[TILT]);
  measurement->frequency_mhz = number_in(table, columns[FREQUENCY_AT]);
  if (isnan(measurement->frequency_mhz))
    measurement->frequency_mhz =
        number_in(table, columns[FREQUENCY_LOW]) / 2 + number_in(table, columns[FREQUENCY_HIGH]) / 2;
  if (isnan(measurement->gain_dbi))
    return refuse(error,
                  "%s:%zu: the gain is \"%s\", but an Atoll table needs a number under \"Gain (dBi)\".",
                  table->path, table->row.line, printable(row_cell(&table->row, columns[GAIN]), 60).text);
  return read_cuts(table, row_cell(&table->row, columns[PATTERN]), measurement, error) &&
         finish_measurement(file, measurement, error);
}

bool read_atoll(const char *text, AntennaFile *file, Error *error) {
  Table table;
  size_t columns[FIELDS];
  bool read = table_open(&table, text, file->path, score_header, NULL, error);
  table.callbacks = file->callbacks;
  for (int field = 0; field < FIELDS; field++)
    columns[field] = find_column(&table.header, field);
  for (RowResult result; read && (result = table_next(&table, error)) != ROW_END;)
    read = result == ROW_READ && read_row(&table, columns, file, error);
  table_close(&table);
  return read && (file->count || refuse(error, "%s: the Atoll antenna table has no rows.", file->path));
}
