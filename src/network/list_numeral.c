#include "network/list_numeral.h"

#include "base/error.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DIGITS = 64, EXACT_DIGITS = 15 };

static bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

static size_t count_digits(const char *text) {
  size_t count = 0;
  while (is_digit(text[count]))
    count++;
  return count;
}

static bool take(const char **text, const char *prefix) {
  if (**text != *prefix || strncmp(*text, prefix, strlen(prefix)) != 0)
    return false;
  *text += strlen(prefix);
  return true;
}

static void skip_spaces(const char **text) {
  while (**text == ' ')
    ++*text;
}

// Word processors turn a hyphen into a minus sign or a dash.
static bool take_minus(const char **text) {
  return take(text, "-") || take(text, "−") || take(text, "–");
}

// Takes a separator that stands before exactly three digits. `*mark` is the numeral's, or 0 until it has one.
static bool take_group_mark(const char **text, char *mark) {
  const char *after = *text;
  char found = *after;
  if (take(&after, "’"))
    found = '\'';
  else if (found == ',' || found == '.' || found == ' ' || found == '\'')
    after++;
  if (after == *text || count_digits(after) != 3 || (*mark && found != *mark))
    return false;
  *text = after;
  *mark = found;
  return true;
}

typedef struct {
  char text[MAX_DIGITS + 24];
  size_t count, decimals;
} Digits;

static bool take_digits(const char **text, Digits *digits) {
  for (; is_digit(**text); ++*text) {
    if (digits->count == MAX_DIGITS)
      return false;
    digits->text[digits->count++] = **text;
  }
  return true;
}

// Correctly rounded. Most numerals are a quotient of two exact doubles, which is quicker than strtod.
static double value_of(Digits *digits, long exponent) {
  if (digits->count <= EXACT_DIGITS && !exponent) {
    double whole = 0, scale = 1;
    for (size_t i = 0; i < digits->count; i++)
      whole = 10 * whole + (digits->text[i] - '0');
    for (size_t i = 0; i < digits->decimals; i++)
      scale *= 10;
    return whole / scale;
  }
  exponent -= (long)digits->decimals;
  char *at = digits->text + digits->count;
  *at++ = 'e';
  *at++ = exponent < 0 ? '-' : '+';
  for (long place = 1000; place; place /= 10)
    *at++ = (char)('0' + labs(exponent) / place % 10);
  *at = '\0';
  return strtod(digits->text, NULL);
}

static bool take_fraction(const char **text, Digits *digits) {
  size_t whole_count = digits->count;
  ++*text;
  bool fits = take_digits(text, digits);
  digits->decimals = digits->count - whole_count;
  return fits;
}

static bool take_exponent(const char **text, long *exponent) {
  if (**text != 'e' && **text != 'E')
    return false;
  size_t count = count_digits(*text + 1 + ((*text)[1] == '+' || (*text)[1] == '-'));
  if (count < 1 || count > 3)
    return false;
  char *end;
  *exponent = strtol(*text + 1, &end, 10);
  *text = end;
  return true;
}

static unsigned habit_of(char mark, unsigned point, unsigned comma) {
  return mark == '.' ? point : mark == ',' ? comma : 0;
}

bool parse_numeral(const char *text, Numeral *numeral) {
  take(&text, "'"); // a spreadsheet's mark for a number kept as text
  double sign = !take(&text, "+") && take_minus(&text) ? -1 : 1;
  Digits digits = {.count = 0};
  if (!take_digits(&text, &digits))
    return false;
  char group_mark = 0, decimal_mark = 0;
  size_t groups = 0;
  if (digits.count >= 1 && digits.count <= 3 && digits.text[0] != '0')
    for (; take_group_mark(&text, &group_mark); groups++)
      if (!take_digits(&text, &digits))
        return false;
  if ((*text == '.' || *text == ',') && *text != group_mark) {
    decimal_mark = *text;
    if (!take_fraction(&text, &digits))
      return false;
  }
  long exponent = 0;
  bool scientific = take_exponent(&text, &exponent);
  if (!digits.count)
    return false;
  *numeral = (Numeral){.rest = text};
  skip_spaces(&numeral->rest);
  if (groups == 1 && !decimal_mark && (group_mark == '.' || group_mark == ',')) {
    numeral->grouped_value = sign * value_of(&digits, exponent);
    numeral->doubtful_mark = (char)(scientific ? 0 : group_mark);
    digits.decimals = 3;
  } else {
    numeral->habits = habit_of(group_mark, GROUPING_POINT, GROUPING_COMMA) |
                      habit_of(decimal_mark, DECIMAL_POINT, DECIMAL_COMMA);
  }
  numeral->value = sign * value_of(&digits, exponent) + 0.0; // no negative zero
  return true;
}

double round_converted(double value) {
  return fabs(value) < 1e5 ? round(value * 1e10) / 1e10 + 0.0 : value;
}

// 1 or -1, or 0 if there is no such letter.
static int take_hemisphere(const char **text, const char *hemispheres) {
  for (int i = 0; i < 2; i++)
    if (**text == hemispheres[i] || **text == hemispheres[i] - 'A' + 'a') {
      ++*text;
      skip_spaces(text);
      return 1 - 2 * i;
    }
  return 0;
}

// A final s is south unless the minutes were marked with m.
static void take_part_mark(const char **text, int part, bool *lettered) {
  static const char *const marks[3][6] = {
      {"°", "º", "˚", "deg", "d", ":"}, {"'", "′", "’", "´", "m", ":"}, {"\"", "″", "”", "''", "′′", "’’"}};
  skip_spaces(text);
  *lettered |= part == 1 && **text == 'm';
  bool taken = (part == 2 && *lettered && take(text, "s")) ||
               (part < 2 && **text == '-' && is_digit((*text)[1]) && take(text, "-"));
  for (size_t i = 0; !taken && i < COUNT_OF(marks[part]); i++)
    taken = take(text, marks[part][i]);
  skip_spaces(text);
}

bool parse_sexagesimal(const char *text, const char *hemispheres, double *angle_deg) {
  static const double seconds_in[] = {3600, 60, 1};
  int hemisphere = take_hemisphere(&text, hemispheres), part = 0;
  bool negative = !take(&text, "+") && take_minus(&text), fraction = false, lettered = false;
  double seconds = 0, value = 0;
  for (; part < 3 && !fraction && is_digit(*text); part++) {
    Digits digits = {.count = 0};
    if (!take_digits(&text, &digits) || digits.count > (part ? 2u : 3u))
      return false;
    fraction = *text == '.' || *text == ',';
    if (fraction && !take_fraction(&text, &digits))
      return false;
    value = value_of(&digits, 0);
    // Rounding leaves 60.0 seconds in real lists.
    if ((part == 1 && value >= 60) || (part == 2 && value > 60))
      return false;
    seconds += value * seconds_in[part];
    take_part_mark(&text, part, &lettered);
    if (!part && !hemisphere) // as in 52N12'18"
      hemisphere = take_hemisphere(&text, hemispheres);
  }
  if (!hemisphere)
    hemisphere = take_hemisphere(&text, hemispheres);
  if (!part || *text || (negative && hemisphere))
    return false;
  *angle_deg =
      (negative || hemisphere < 0 ? -1 : 1) * (part == 1 ? value : round_converted(seconds / 3600)) + 0.0;
  return true;
}
