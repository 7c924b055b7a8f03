// An MSI file has header lines, then HORIZONTAL n and VERTICAL n, each followed by n rows of an angle and an
// attenuation in dB below GAIN. Vertical angles grow downward from the horizon.
#include "network/antenna_readers.h"

#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MAX_FREQUENCY_MHZ 1e6
#define MAX_QUOTED_BYTES 60
#define BLANKS " \t\v\f"

typedef struct {
  const char *name;
  Error *error;
  size_t line, gain_line;
  double gain_dbi, frequency_mhz;
  bool gain_lacks_unit;
  Cut horizontal, vertical;
  Cut *open_cut; // the one that rows go to
  const Callbacks *callbacks;
} Parser;

#define refuse_at(parser, line, ...)                                                                         \
  refuse((parser)->error, "%s:%zu: %s", (parser)->name, line, textf(__VA_ARGS__).text)

// ---- Words and numbers. Each take_ function moves `at` on only if it succeeds.

static const char *skip_blanks(const char *at) {
  for (at += strspn(at, BLANKS); strncmp(at, "\u00a0", 2) == 0;) // a no-break space
    at += 2 + strspn(at + 2, BLANKS);
  return at;
}

static bool at_line_end(const char *at) {
  at = skip_blanks(at);
  return !*at || strchr("\n#!", *at) || strncmp(at, "//", 2) == 0;
}

static ShortText quote_line(const char *at) {
  size_t length = strcspn(at, "\n");
  length = length < MAX_QUOTED_BYTES ? length : MAX_QUOTED_BYTES;
  while (length && (at[length] & 0xc0) == 0x80) // inside a UTF-8 character
    length--;
  return textf("\"%.*s\"", (int)length, at);
}

static bool take_word(const char **at, const char *word) {
  const char *start = skip_blanks(*at);
  size_t length = strlen(word);
  if (strncasecmp(start, word, length) != 0 || isalpha((unsigned char)start[length]) || start[length] == '_')
    return false;
  *at = start + length;
  return true;
}

static bool take_mark(const char **at, const char *marks) {
  const char *start = skip_blanks(*at);
  if (!*start || !strchr(marks, *start))
    return false;
  *at = start + 1;
  return true;
}

static bool take_key(const char **at, const char *key) {
  if (!take_word(at, key))
    return false;
  take_mark(at, ":=");
  return true;
}

// Decimal only, with a point or a comma: strtod alone would also take "nan" and "0x10".
static bool take_number(const char **at, double *number) {
  const char *start = skip_blanks(*at);
  bool typeset_minus = strncmp(start, "\u2212", 3) == 0;
  start += typeset_minus ? 3 : 0;
  char digits[64], *end;
  size_t length = strspn(start, "+-0123456789.,eE");
  if (!length || length >= sizeof digits)
    return false;
  for (size_t i = 0; i < length; i++)
    digits[i] = (char)(start[i] == ',' ? '.' : start[i]);
  digits[length] = '\0';
  *number = (typeset_minus ? -1 : 1) * strtod(digits, &end) + 0.0; // no negative zero
  if (*end || !isfinite(*number))
    return false;
  *at = start + length;
  return true;
}

// ---- Lines

typedef enum { UNIT_NONE, UNIT_DBD, UNIT_DBI } GainUnit;

static GainUnit take_gain_unit(const char **at) {
  take_mark(at, "([");
  GainUnit unit = take_word(at, "dBi") ? UNIT_DBI : take_word(at, "dBd") ? UNIT_DBD : UNIT_NONE;
  if (unit == UNIT_NONE)
    take_word(at, "dB");
  take_mark(at, ")]");
  return unit;
}

static bool read_gain(Parser *parser, const char *text) {
  const char *at = text;
  double gain;
  GainUnit before = take_gain_unit(&at); // as in GAIN (dBi) 17
  take_mark(&at, ":=");
  bool numeric = take_number(&at, &gain);
  GainUnit unit = before != UNIT_NONE ? before : take_gain_unit(&at);
  if (!numeric || !at_line_end(at))
    return refuse_at(parser, parser->line, "GAIN is %s, but must be a number and dBd or dBi.",
                     quote_line(skip_blanks(text)).text);
  double gain_dbi = unit == UNIT_DBI ? gain : gain + DIPOLE_GAIN_DBI;
  if (fabs(gain_dbi) > MAX_GAIN_DBI)
    return refuse_at(parser, parser->line, "GAIN is %g dBi, but must be from %g to %g dBi.", gain_dbi,
                     -MAX_GAIN_DBI, MAX_GAIN_DBI);
  if (parser->gain_line && fabs(gain_dbi - parser->gain_dbi) > SAME_ATTENUATION_DB)
    return refuse_at(parser, parser->line, "GAIN is %g dBi here, but %g dBi on line %zu.", gain_dbi,
                     parser->gain_dbi, parser->gain_line);
  if (!parser->gain_line) {
    parser->gain_line = parser->line;
    parser->gain_dbi = gain_dbi;
    parser->gain_lacks_unit = unit == UNIT_NONE;
  }
  return true;
}

// Only a warning depends on it, so anything but one frequency, such as a band, counts as none.
static double read_frequency_mhz(const char *at) {
  double frequency;
  if (!take_number(&at, &frequency) || frequency <= 0 || frequency > MAX_FREQUENCY_MHZ)
    return NAN;
  bool in_ghz = take_word(&at, "GHz") || (!take_word(&at, "MHz") && frequency < 10);
  return !at_line_end(at) ? NAN : in_ghz ? 1000 * frequency : frequency;
}

static bool read_heading(Parser *parser, Cut *cut, const char *text) {
  if (cut->line)
    return refuse_at(parser, parser->line,
                     "a second %s cut; the first is on line %zu. A file must hold one pattern.", cut->name,
                     cut->line);
  const char *at = text;
  cut->line = parser->line;
  parser->open_cut = cut;
  if (!at_line_end(at) && (!take_number(&at, &cut->stated_rows) || !at_line_end(at) || cut->stated_rows < 1 ||
                           cut->stated_rows != rint(cut->stated_rows)))
    return refuse_at(parser, parser->line, "%s is followed by %s, but needs its number of rows.", cut->name,
                     quote_line(skip_blanks(text)).text);
  return true;
}

static bool take_row(const char *at, double *angle_deg, double *attenuation_db) {
  if (!take_number(&at, angle_deg))
    return false;
  take_mark(&at, ";");
  if (!take_number(&at, attenuation_db))
    return false;
  take_word(&at, "dB");
  return at_line_end(at);
}

static bool read_row(Parser *parser, const char *at) {
  Cut *cut = parser->open_cut;
  double angle_deg, attenuation_db;
  if (!take_row(at, &angle_deg, &attenuation_db))
    return refuse_at(parser, parser->line,
                     "a row of the %s cut is %s, but must be two numbers with a space between: an angle and "
                     "an attenuation in dB.",
                     cut->name, quote_line(at).text);
  if (fabs(angle_deg) > 360)
    return refuse_at(parser, parser->line, "the angle is %g, but must be from -360 to 360 degrees.",
                     angle_deg);
  if (fabs(attenuation_db) > MAX_ATTENUATION_DB)
    return refuse_at(parser, parser->line, "the attenuation is %g, but must be from 0 to %g dB.",
                     attenuation_db, MAX_ATTENUATION_DB);
  return add_cut_row(cut, (CutRow){angle_deg, attenuation_db, parser->line}, parser->error);
}

// HORIZONTAL BEAMWIDTH 65 and its like are header lines.
static bool take_heading(const char **at, const Cut *cut) {
  const char *rest = *at;
  if (!take_key(&rest, cut->name) || isalpha((unsigned char)*skip_blanks(rest)))
    return false;
  *at = rest;
  return true;
}

static bool read_line(Parser *parser, const char *at) {
  if (at_line_end(at) || *at == ';' || *at == '\x1a') // DOS ends a file with Ctrl-Z
    return true;
  if (take_heading(&at, &parser->horizontal))
    return read_heading(parser, &parser->horizontal, at);
  if (take_heading(&at, &parser->vertical))
    return read_heading(parser, &parser->vertical, at);
  if (take_key(&at, "GAIN"))
    return read_gain(parser, at);
  if (take_key(&at, "FREQUENCY")) {
    parser->frequency_mhz = read_frequency_mhz(at);
    return true;
  }
  // Other keys, TILT among them, add nothing to the cuts. Among rows, though, a word is a damaged row.
  const Cut *cut = parser->open_cut;
  bool is_key = isalpha((unsigned char)*at);
  if (!cut || take_word(&at, "COMMENT") || (is_key && (double)cut->count >= cut->stated_rows))
    return true;
  return read_row(parser, at);
}

static bool read_lines(Parser *parser, const char *text) {
  for (const char *at = text; *at; at += *at == '\n') {
    parser->line++;
    if (!read_line(parser, skip_blanks(at)))
      return false;
    at += strcspn(at, "\n");
  }
  return true;
}

// ---- The whole file

static bool check_row_count(const Parser *parser, const Cut *cut) {
  if (!cut->line)
    return refuse_at(parser, parser->line,
                     "the file ends without a %s cut. An MSI file has a line such as \"%s 360\", then rows "
                     "of angle and attenuation.",
                     cut->name, cut->name);
  if (!cut->count)
    return refuse_at(parser, cut->line, "the %s cut has no rows.", cut->name);
  if (!isnan(cut->stated_rows) && cut->stated_rows != (double)cut->count)
    return refuse_at(parser, cut->line, "%s announces %g rows, but has %zu.", cut->name, cut->stated_rows,
                     cut->count);
  return true;
}

static bool check_cut(const Parser *parser, Cut *cut) {
  return check_row_count(parser, cut) && finish_cut(cut, parser->name, parser->callbacks, parser->error);
}

static bool finish_file(Parser *parser, AntennaFile *file) {
  if (!check_cut(parser, &parser->horizontal) || !check_cut(parser, &parser->vertical))
    return false;
  if (!parser->gain_line)
    return refuse_at(parser, parser->horizontal.line,
                     "the header has no GAIN. It needs a line such as \"GAIN 17.5 dBi\".");
  if (parser->gain_lacks_unit)
    warn(parser->callbacks,
         "%s:%zu: GAIN does not say dBd or dBi: taking dBd, the format's default, which makes it %g dBi.",
         parser->name, parser->gain_line, parser->gain_dbi);
  Measurement *measurement = add_measurement(file, parser->error);
  if (!measurement)
    return false;
  measurement->gain_dbi = parser->gain_dbi;
  measurement->frequency_mhz = parser->frequency_mhz;
  measurement->horizontal = parser->horizontal;
  measurement->vertical = parser->vertical;
  return true;
}

bool read_msi(const char *text, AntennaFile *file, Error *error) {
  Parser parser = {.name = file->path,
                   .error = error,
                   .callbacks = file->callbacks,
                   .frequency_mhz = NAN,
                   .horizontal = {.name = "HORIZONTAL", .stated_rows = NAN},
                   .vertical = {.name = "VERTICAL", .stated_rows = NAN}};
  if (read_lines(&parser, text) && finish_file(&parser, file))
    return true;
  free(parser.horizontal.rows);
  free(parser.vertical.rows);
  return false;
}

bool is_msi(const char *text) {
  for (const char *at = text; *at; at += strcspn(at, "\n"), at += *at == '\n')
    if (take_heading(&at, &(Cut){.name = "HORIZONTAL"}))
      return true;
  return false;
}

bool parse_decimal(const char *text, size_t length, double *number) {
  char copy[80];
  const char *at = copy;
  if (length >= sizeof copy)
    return false;
  memcpy(copy, text, length);
  copy[length] = '\0';
  return take_number(&at, number) && !*skip_blanks(at);
}
