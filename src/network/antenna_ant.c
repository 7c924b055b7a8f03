// Radio Mobile's .ant, version 3: 720 lines of gains in dB relative to the peak, a degree apart. The
// horizontal cut comes first. The vertical one starts straight up, and turns down through the front.
#include "network/antenna_readers.h"

#include "base/text.h"

#include <string.h>

enum { CUT_ROWS = 360 };

// To the next line that is neither blank nor a comment.
static const char *next_value(const char *at, size_t *line) {
  for (; *(at += strspn(at, " \t\x1a")) && strchr("\n#!", *at); ++*line) {
    at += strcspn(at, "\n");
    at += *at == '\n';
  }
  return at;
}

bool is_ant(const char *text) {
  text = next_value(text, &(size_t){0});
  return parse_decimal(text, strcspn(text, "\n"), &(double){0});
}

bool read_ant(const char *text, AntennaFile *file, Error *error) {
  Measurement *measurement = add_measurement(file, error);
  if (!measurement)
    return false;
  size_t line = 1;
  int count = 0;
  for (const char *at = text; *(at = next_value(at, &line)); at += strcspn(at, "\n"), count++) {
    double gain_db;
    if (count == 2 * CUT_ROWS)
      return refuse(error, "%s:%zu: a 720-line .ant file has no more than 720 numbers.", file->path, line);
    if (!parse_decimal(at, strcspn(at, "\n"), &gain_db))
      return refuse(error,
                    "%s:%zu: the line is \"%s\", but each line of a 720-line .ant file must be one number.",
                    file->path, line, printable(textf("%.*s", (int)strcspn(at, "\n"), at).text, 60).text);
    bool level = count < CUT_ROWS;
    if (!add_gain_row(level ? &measurement->horizontal : &measurement->vertical,
                      level ? count : count - CUT_ROWS - 90, gain_db, file->path, line, error))
      return false;
  }
  if (count < 2 * CUT_ROWS)
    return refuse(error, "%s has %d numbers, but a 720-line .ant file has 360 for each of its two cuts.",
                  file->path, count);
  return finish_measurement(file, measurement, error);
}
