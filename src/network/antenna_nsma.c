// NSMA WG16.99.050 (.adf): lines of "KEY:,value". Each frequency has cuts, and each cut rows of "angle,gain".
// Vertical angles grow upward.
#include "network/antenna_readers.h"

#include "base/maths.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

typedef enum { ROWS_UNKNOWN, ROWS_DBR, ROWS_DBI, ROWS_DBD, ROWS_LINEAR } RowUnit;

typedef struct {
  AntennaFile *file;
  Error *error;
  size_t line;
  double gain, gain_offset_db; // MDGAIN, and from its unit to dBi
  RowUnit row_unit;
  double frequency_mhz, stated_frequencies, stated_cuts;
  size_t frequencies, cuts, first_of_frequency; // the last among the measurements
  // The current cut:
  size_t cut_line, rows;
  double stated_rows;
  ShortText plane, polarisation;
  Cut *cut; // NULL for one that is passed over
} Parser;

#define refuse_line(parser, ...)                                                                             \
  refuse((parser)->error, "%s:%zu: %s", (parser)->file->path, (parser)->line, textf(__VA_ARGS__).text)

static bool is_key(const char *line, const char *key) {
  return strncasecmp(line, key, 6) == 0 && line[6 + strspn(line + 6, " ")] == ':';
}

bool is_nsma(const char *text) {
  for (const char *at = text; *(at += strspn(at, " \t\n")); at += strcspn(at, "\n"))
    if (is_key(at, "REVNUM") || is_key(at, "PATCUT"))
      return true;
  return false;
}

// In capitals, without blanks and the commas at either end.
static ShortText squeeze(const char *text) {
  ShortText value = {""};
  size_t length = 0;
  for (text += strspn(text, " \t,"); *text && *text != '\n' && length + 1 < sizeof value.text; text++)
    if (*text != ' ' && *text != '\t')
      value.text[length++] = (char)toupper((unsigned char)*text);
  while (length && value.text[length - 1] == ',')
    value.text[--length] = '\0';
  return value;
}

static bool read_number(Parser *parser, const char *key, const char *value, double *number) {
  return (!strchr(value, ',') && parse_decimal(value, strlen(value), number)) ||
         refuse_line(parser, "%s is \"%s\", but must be one number.", key, printable(value, 60).text);
}

static bool read_units(Parser *parser, const char *value) {
  static const char *const rows[] = {
      [ROWS_DBR] = "/DBR", [ROWS_DBI] = "/DBI", [ROWS_DBD] = "/DBD", [ROWS_LINEAR] = "/LIN"};
  bool dbd = strncmp(value, "DBD", 3) == 0;
  parser->gain_offset_db = dbd ? DIPOLE_GAIN_DBI : 0;
  for (RowUnit unit = ROWS_DBR; (dbd || strncmp(value, "DBI", 3) == 0) && unit <= ROWS_LINEAR; unit++)
    if (strcmp(value + 3, rows[unit]) == 0) {
      parser->row_unit = unit;
      return true;
    }
  return refuse_line(parser, "GUNITS is \"%s\", but must be DBI or DBD, a slash, and DBR, DBI, DBD or LIN.",
                     printable(value, 60).text);
}

static bool check_count(Parser *parser, const char *key, double stated, size_t found) {
  return isnan(stated) || stated == (double)found ||
         refuse_line(parser, "the %s before this line announces %g, but there are %zu.", key, stated, found);
}

static bool end_cut(Parser *parser) {
  bool whole = check_count(parser, "NUPOIN", parser->stated_rows, parser->rows);
  parser->cut = NULL;
  parser->cut_line = parser->rows = 0;
  parser->stated_rows = NAN;
  parser->polarisation = (ShortText){""};
  return whole;
}

static bool end_frequency(Parser *parser) {
  bool whole = end_cut(parser) && check_count(parser, "NUMCUT", parser->stated_cuts, parser->cuts);
  parser->first_of_frequency = parser->file->count;
  parser->stated_cuts = NAN;
  parser->cuts = 0;
  return whole;
}

// Cross-polar cuts and the slices of a 3D pattern are passed over.
static bool open_cut(Parser *parser) {
  const char *plane = parser->plane.text, *sent = parser->polarisation.text, *slash = strchr(sent, '/');
  bool level = strcmp(plane, "H") == 0 || strcmp(plane, "AZ") == 0;
  size_t length = slash ? (size_t)(slash - sent) : 0;
  if (!parser->row_unit || isnan(parser->gain))
    return refuse_line(parser, "the NSMA header has no %s.", parser->row_unit ? "MDGAIN" : "GUNITS");
  if ((!level && strcmp(plane, "V") != 0 && strcmp(plane, "EL") != 0) ||
      (slash && (strlen(slash + 1) != length || strncmp(sent, slash + 1, length) != 0)))
    return true;
  AntennaFile *file = parser->file;
  size_t i = parser->first_of_frequency;
  while (i < file->count && strcmp(file->measurements[i].name, sent) != 0)
    i++;
  Measurement *measurement = i < file->count ? &file->measurements[i] : add_measurement(file, parser->error);
  if (!measurement)
    return false;
  snprintf(measurement->name, sizeof measurement->name, "%.100s", sent);
  measurement->frequency_mhz = parser->frequency_mhz;
  measurement->gain_dbi = parser->gain + parser->gain_offset_db;
  parser->cut = level ? &measurement->horizontal : &measurement->vertical;
  if (parser->cut->line)
    return refuse_line(parser,
                       "a second %s cut for this frequency and polarisation; the first is on line %zu.",
                       parser->cut->name, parser->cut->line);
  parser->cut->line = parser->cut_line;
  return true;
}

static double relative_gain_db(const Parser *parser, double value) {
  double peak_dbi = parser->gain + parser->gain_offset_db;
  switch (parser->row_unit) {
  case ROWS_DBI:
    return value - peak_dbi;
  case ROWS_DBD:
    return value + DIPOLE_GAIN_DBI - peak_dbi;
  case ROWS_LINEAR: // a field ratio, whose nulls are put at -100 dB
    return 2 * to_db((float)fmin(fmax(value, 1e-5), 1e5));
  default:
    return value;
  }
}

static bool read_row(Parser *parser, const char *line) {
  size_t length = strcspn(line, "\n"), first = strcspn(line, ",\n");
  const char *second = line + first + (first < length);
  size_t second_length = strcspn(second, ",\n");
  double angle_deg, value;
  if (!parser->cut_line || !parse_decimal(line, first, &angle_deg) ||
      !parse_decimal(second, second_length, &value) || *squeeze(second + second_length).text ||
      (parser->row_unit == ROWS_LINEAR && value < 0))
    return refuse_line(parser,
                       "the line is \"%s\", but must be \"KEY:,value\", or \"angle,gain\" within a cut.",
                       printable(textf("%.*s", (int)length, line).text, 60).text);
  if (!parser->rows++ && !open_cut(parser))
    return false;
  Cut *cut = parser->cut;
  return !cut ||
         add_gain_row(cut, *cut->name == 'v' ? 0 - angle_deg : angle_deg, relative_gain_db(parser, value),
                      parser->file->path, parser->line, parser->error);
}

static bool read_line(Parser *parser, const char *line) {
  size_t key_length = strcspn(line, ":\n");
  if (!*squeeze(line).text || strchr("#!\x1a", *line))
    return true;
  if (line[key_length] != ':')
    return (!parser->cut_line && isalpha((unsigned char)*line)) || read_row(parser, line);
  ShortText value = squeeze(line + key_length + 1);
  if (is_key(line, "GUNITS"))
    return read_units(parser, value.text);
  if (is_key(line, "PATFRE")) {
    parser->frequencies++;
    if (!parse_decimal(value.text, strlen(value.text), &parser->frequency_mhz))
      parser->frequency_mhz = NAN;
    return end_frequency(parser);
  }
  if (is_key(line, "PATCUT")) {
    bool whole = end_cut(parser);
    parser->cuts++;
    parser->cut_line = parser->line;
    parser->plane = value;
    return whole;
  }
  if (is_key(line, "POLARI"))
    parser->polarisation = value;
  const struct {
    const char *key;
    double *number;
  } numbers[] = {{"MDGAIN", &parser->gain},
                 {"NOFREQ", &parser->stated_frequencies},
                 {"NUMCUT", &parser->stated_cuts},
                 {"NUPOIN", &parser->stated_rows}};
  for (size_t i = 0; i < COUNT_OF(numbers); i++)
    if (is_key(line, numbers[i].key))
      return read_number(parser, numbers[i].key, value.text, numbers[i].number);
  return true;
}

bool read_nsma(const char *text, AntennaFile *file, Error *error) {
  Parser parser = {.file = file,
                   .error = error,
                   .gain = NAN,
                   .frequency_mhz = NAN,
                   .stated_frequencies = NAN,
                   .stated_cuts = NAN,
                   .stated_rows = NAN};
  for (const char *at = text; *at; at += strcspn(at, "\n"), at += *at == '\n') {
    parser.line++;
    if (!read_line(&parser, at + strspn(at, " \t")))
      return false;
  }
  if (!end_frequency(&parser) ||
      !check_count(&parser, "NOFREQ", parser.stated_frequencies, parser.frequencies))
    return false;
  if (!file->count)
    return refuse(error,
                  "%s: the NSMA file has no co-polar cut named H, AZ, V or EL. The slices of a 3D pattern "
                  "are not read.",
                  file->path);
  for (size_t i = 0; i < file->count; i++)
    if (!finish_measurement(file, &file->measurements[i], error))
      return false;
  return true;
}
