#include "base/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

ShortText textf(const char *format, ...) {
  ShortText result;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(result.text, sizeof result.text, format, arguments);
  va_end(arguments);
  return result;
}

void text_append(ShortText *target, const char *format, ...) {
  size_t used = strlen(target->text);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(target->text + used, sizeof target->text - used, format, arguments);
  va_end(arguments);
}

ShortText number_text(double value) {
  ShortText result = textf("%.15g", value);
  for (int digits = 16; digits <= 17 && strtod(result.text, NULL) != value; digits++)
    result = textf("%.*g", digits, value);
  return result;
}

size_t utf8_length(const unsigned char *c) {
  size_t length = *c < 0x80 ? 1 : *c < 0xc2 ? 0 : *c < 0xe0 ? 2 : *c < 0xf0 ? 3 : *c < 0xf5 ? 4 : 0;
  int low = *c == 0xe0 ? 0xa0 : *c == 0xf0 ? 0x90 : 0x80, high = *c == 0xed ? 0x9f : *c == 0xf4 ? 0x8f : 0xbf;
  for (size_t i = 1; i < length; i++, low = 0x80, high = 0xbf)
    if (c[i] < low || c[i] > high)
      return 0;
  return length;
}

size_t control_length(const char *c) {
  if (*c == '\xC2')
    return (c[1] & 0xE0) == 0x80 ? 2 : 0;
  return (unsigned char)*c < ' ' || *c == '\x7F';
}

ShortText printable(const char *text, size_t most) {
  size_t length = strnlen(text, most);
  while (length && (text[length] & 0xC0) == 0x80)
    length--;
  ShortText shown = textf("%.*s%s", (int)length, text, text[length] ? "..." : "");
  for (char *c = shown.text; *c; c++)
    memset(c, ' ', control_length(c));
  return shown;
}

static ShortText with_prefix(double value, double base, const char *const units[7]) {
  int unit = 0;
  for (; value >= base && unit < 6; unit++)
    value /= base;
  return textf(unit == 0 || value >= 100 ? "%.0f%s" : "%.3g%s", value, units[unit]);
}

ShortText bytes_text(double bytes) {
  static const char *const units[] = {" bytes", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB"};
  return with_prefix(bytes, 1024, units);
}

ShortText count_text(double count) {
  static const char *const units[] = {"", " k", " M", " G", " T", " P", " E"};
  return with_prefix(count, 1000, units);
}

ShortText duration_text(double seconds) {
  if (seconds < 100)
    return textf(seconds < 10 ? "%.2f s" : "%.0f s", seconds);
  return seconds < 6000 ? textf("%.0f min", seconds / 60) : textf("%.1f h", seconds / 3600);
}

// Levenshtein distance without regard to case, over the first characters of each word.
static size_t edit_distance(const char *a, const char *b) {
  enum { LONGEST = 64 };
  size_t a_length = strnlen(a, LONGEST), b_length = strnlen(b, LONGEST), row[LONGEST + 1];
  for (size_t j = 0; j <= b_length; j++)
    row[j] = j;
  for (size_t i = 0; i < a_length; i++) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b_length; j++) {
      size_t replace = diagonal + (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j]));
      size_t skip = 1 + (row[j] < row[j + 1] ? row[j] : row[j + 1]);
      diagonal = row[j + 1];
      row[j + 1] = replace < skip ? replace : skip;
    }
  }
  return row[b_length];
}

char *print_to_text(void (*print)(FILE *out, const void *context), const void *context, Error *error) {
  char *text = NULL;
  size_t size;
  FILE *stream = open_memstream(&text, &size);
  if (stream) {
    print(stream, context);
    bool whole = !ferror(stream);
    if (fclose(stream) == 0 && whole && text)
      return text;
  }
  free(text);
  error_set(error, STATUS_FAILED, "out of host memory");
  return NULL;
}

static ShortText line_at(const char *text) {
  text += strspn(text, " ");
  return textf("%.*s", (int)strcspn(text, "\n"), text);
}

bool first_different_lines(const char *a, const char *b, ShortText lines[2]) {
  size_t line_start = 0, at = 0;
  for (; a[at] && a[at] == b[at]; at++)
    line_start = a[at] == '\n' ? at + 1 : line_start;
  lines[0] = line_at(a + line_start);
  lines[1] = line_at(b + line_start);
  return a[at] != b[at];
}

Nearest nearest_to(const char *word) {
  return (Nearest){.word = word, .distance = SIZE_MAX};
}

void nearest_consider(Nearest *nearest, const char *candidate, const char *shown) {
  size_t distance = 2 * edit_distance(nearest->word, candidate), length = strlen(nearest->word);
  // A name without its unit, such as "power" or "tilt", counts as one and a half edits.
  if (distance > 3 && length >= 4 && strstr(candidate, nearest->word))
    distance = 3;
  if (distance < nearest->distance && distance <= 2 * (1 + length / 3)) {
    nearest->distance = distance;
    nearest->best = textf("%s", shown);
  }
}

ShortText nearest_hint(const Nearest *nearest) {
  return nearest->distance == SIZE_MAX ? (ShortText){""} : textf(" Did you mean %s?", nearest->best.text);
}
