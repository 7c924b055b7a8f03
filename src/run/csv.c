#include "run/csv.h"

#include "run/sweep_values.h"

#include <math.h>
#include <string.h>

void write_csv_text(FILE *out, const char *text) {
  const char *quote = strpbrk(text, ",\"\r\n") ? "\"" : "";
  fprintf(out, "%s%s", quote, *text && strchr("=+-@", *text) && !is_numeral(text) ? "'" : "");
  for (const char *c = text; *c; c++)
    fprintf(out, *c == '"' ? "\"%c" : "%c", *c);
  fputs(quote, out);
}

void write_csv_number(FILE *out, double number) {
  fputc(',', out);
  if (!isnan(number))
    fputs(isinf(number) ? (number > 0 ? "inf" : "-inf") : number_text(number).text, out);
}
