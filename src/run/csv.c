#include "run/csv.h"

#include "run/sweep_values.h"

#include <math.h>
#include <string.h>

static void write_cell(FILE *out, const char *text, bool has_apostrophe) {
  const char *quote = strpbrk(text, ",\"\r\n") ? "\"" : "";
  fprintf(out, "%s%s", quote, has_apostrophe ? "'" : "");
  for (const char *c = text; *c; c++)
    fprintf(out, *c == '"' ? "\"%c" : "%c", *c);
  fputs(quote, out);
}

static bool is_formula(const char *text) {
  return *text && strchr("=+-@", *text) && !is_numeral(text);
}

// A spreadsheet would make a date of 1-2, and 7 of 007.
static bool is_converted(const char *text) {
  size_t digits = strspn(text, "0123456789");
  return digits && !text[strspn(text, "0123456789-/.:eE")] && (text[digits] || (*text == '0' && digits > 1));
}

void write_csv_text(FILE *out, const char *text) {
  write_cell(out, text, is_formula(text));
}

void write_csv_name(FILE *out, const char *name) {
  write_cell(out, name, is_formula(name) || is_converted(name));
}

void write_csv_number(FILE *out, double number) {
  fputc(',', out);
  if (!isnan(number))
    fputs(isinf(number) ? (number > 0 ? "inf" : "-inf") : number_text(number).text, out);
}
