// Numbers as people write them: 12.5, 12,5, 1 234,5, 1,234.5, 1.2E+03 and 13°01'10.7"N.
#pragma once

#include <stdbool.h>

// What a numeral shows of its writer's habits.
enum { DECIMAL_POINT = 1, DECIMAL_COMMA = 2, GROUPING_POINT = 4, GROUPING_COMMA = 8 };

typedef struct {
  double value;
  char doubtful_mark;   // of 1,234 or 1.234, or 0; `value` takes it as the decimal mark
  double grouped_value; // and this as a thousands separator
  unsigned habits;
  const char *rest; // what follows, such as a unit
} Numeral;

bool parse_numeral(const char *text, Numeral *numeral);

// Degrees with minutes, seconds or a hemisphere. `hemispheres` is "NS" or "EW".
bool parse_sexagesimal(const char *text, const char *hemispheres, double *angle_deg);

// Rounds to ten decimals, so that a converted value has the bits of the same value written out.
double round_converted(double value);
