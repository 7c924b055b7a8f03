#include "run/sweep_values.h"

#include "base/hash.h"

#include <ctype.h>
#include <stdlib.h>

#define DIGITS "0123456789"
enum { MAX_DECIMALS = 18, MAX_NAME_LENGTH = 180 };

typedef struct {
  const char *start;
  size_t length;
} Span;

static Span trimmed(const char *start, size_t length) {
  while (length && isspace((unsigned char)start[length - 1]))
    length--;
  while (length && isspace((unsigned char)*start))
    start++, length--;
  return (Span){start, length};
}

static Span key_of(const char *option) {
  return trimmed(option, strcspn(option, "="));
}

static ShortText span_text(Span span) {
  return textf("%.*s", (int)span.length, span.start);
}

bool is_numeral(const char *text) {
  char *end;
  (void)strtod(text, &end);
  return *text && !*end && !text[strspn(text, DIGITS "+-.eE")];
}

// Ranges are stepped in whole units of their last decimal, so that no rounding error shows in a value.
typedef struct {
  int64_t units;
  long decimals;
} Decimal;

static bool widen(Decimal *number, long decimals) {
  for (; number->decimals < decimals; number->decimals++)
    if (__builtin_mul_overflow(number->units, 10, &number->units))
      return false;
  return true;
}

static bool parse_decimal(const char *text, Decimal *number) {
  *number = (Decimal){0};
  if (!is_numeral(text))
    return false;
  const char *c = text + strspn(text, "+-"), *point = strchr(c, '.');
  for (; *c && *c != 'e' && *c != 'E'; c++) {
    if (c == point)
      continue;
    if (__builtin_mul_overflow(number->units, 10, &number->units) ||
        __builtin_add_overflow(number->units, *text == '-' ? '0' - *c : *c - '0', &number->units))
      return false;
    number->decimals += point && c > point;
  }
  long exponent = *c ? strtol(c + 1, NULL, 10) : 0;
  if (exponent < -MAX_DECIMALS || exponent > MAX_DECIMALS)
    return false;
  number->decimals -= exponent;
  return number->decimals <= MAX_DECIMALS && widen(number, 0);
}

static ShortText spell_decimal(Decimal number) {
  for (; number.decimals && number.units % 10 == 0; number.decimals--)
    number.units /= 10;
  unsigned long long size = (unsigned long long)number.units;
  ShortText digits = textf("%0*llu", (int)number.decimals + 1, number.units < 0 ? -size : size);
  int whole = (int)strlen(digits.text) - (int)number.decimals;
  return textf("%s%.*s%s%s", number.units < 0 ? "-" : "", whole, digits.text, number.decimals ? "." : "",
               digits.text + whole);
}

// 0.50 and 0.5 are one value, and so are "uma" and uma.
static ShortText plain_spelling(const char *value) {
  Decimal number;
  if (parse_decimal(value, &number))
    return spell_decimal(number);
  size_t length = strlen(value);
  bool quoted = length > 2 && *value == '"' && strchr(value + 1, '"') == value + length - 1;
  return span_text(quoted ? (Span){value + 1, length - 2} : (Span){value, length});
}

static uint64_t value_hash(const char *value) {
  return hash_text(strlen(value) < sizeof(ShortText) ? plain_spelling(value).text : value);
}

static bool refuse_size(Error *error) {
  return refuse(error, "--vary makes more than %d combinations. Use fewer values, or several sweeps.",
                MAX_COMBINATIONS);
}

static bool add_value(Variation *variation, Span value, Error *error) {
  if (variation->count == MAX_COMBINATIONS)
    return refuse_size(error);
  size_t size = strlen(variation->key) + value.length + sizeof "=";
  char *override = allocate(size, 1, error);
  if (!override)
    return false;
  snprintf(override, size, "%s=%.*s", variation->key, (int)value.length, value.start);
  variation->overrides[variation->count++] = override;
  return true;
}

static bool parse_range(const char *text, Decimal parts[3]) {
  long decimals = 0;
  for (int i = 0; i < 3; i++) {
    size_t length = strcspn(text, ":");
    if ((text[length] == ':') != (i < 2) || !parse_decimal(span_text(trimmed(text, length)).text, &parts[i]))
      return false;
    decimals = parts[i].decimals > decimals ? parts[i].decimals : decimals;
    text += length + 1;
  }
  return widen(&parts[0], decimals) && widen(&parts[1], decimals) && widen(&parts[2], decimals);
}

static bool add_range(Variation *variation, const char *text, Error *error) {
  Decimal parts[3];
  if (!parse_range(text, parts))
    return refuse(error, "--vary %s: %s is not a range. Write FIRST:LAST:STEP, as in 10:40:5.",
                  variation->key, text);
  int64_t last = parts[1].units, step = parts[2].units;
  Decimal value = parts[0];
  if (!step || (step > 0 ? value.units > last : value.units < last))
    return refuse(error, "--vary %s: the step of %s does not lead from FIRST to LAST.", variation->key, text);
  do {
    ShortText spelling = spell_decimal(value);
    if (!add_value(variation, (Span){spelling.text, strlen(spelling.text)}, error))
      return false;
  } while (!__builtin_add_overflow(value.units, step, &value.units) &&
           (step > 0 ? value.units <= last : value.units >= last));
  return true;
}

static bool add_item(Variation *variation, Span item, Error *error) {
  if (!item.length)
    return refuse(error, "--vary %s: a value is missing. Write KEY=A,B,C or KEY=FIRST:LAST:STEP.",
                  variation->key);
  ShortText text = span_text(item);
  bool is_range = strchr(text.text, ':') && !text.text[strspn(text.text, DIGITS "+-.eE: ")];
  return is_range ? add_range(variation, text.text, error) : add_value(variation, item, error);
}

// Up to the first comma outside brackets and quotes.
static size_t item_length(const char *text) {
  int depth = 0;
  bool quoted = false;
  const char *c = text;
  for (; *c && (*c != ',' || depth > 0 || quoted); c++)
    if (quoted && *c == '\\' && c[1])
      c++;
    else if (*c == '"')
      quoted = !quoted;
    else if (!quoted)
      depth += (strchr("([{", *c) != NULL) - (strchr(")]}", *c) != NULL);
  return (size_t)(c - text);
}

// Two equal values would share a file.
static bool values_differ(const Variation *variation, Error *error) {
  uint64_t *hashes = allocate(variation->count, sizeof *hashes, error);
  bool differ = hashes != NULL;
  for (size_t i = 0; differ && i < variation->count; i++) {
    const char *value = variation->overrides[i] + strlen(variation->key) + 1;
    hashes[i] = value_hash(value);
    for (size_t earlier = 0; differ && earlier < i; earlier++)
      differ = hashes[earlier] != hashes[i] ||
               refuse(error, "--vary %s: the value %s is given twice.", variation->key, value);
  }
  free(hashes);
  return differ;
}

static bool parse_variation(Variation *variation, const char *option, Error *error) {
  Span key = key_of(option);
  const char *at = strchr(option, '=');
  if (!key.length || !at)
    return refuse(error, "--vary %s: expected KEY=A,B,C or KEY=FIRST:LAST:STEP", option);
  variation->key = allocate(key.length + 1, 1, error);
  variation->overrides = allocate(MAX_COMBINATIONS, sizeof(char *), error);
  if (!variation->key || !variation->overrides)
    return false;
  memcpy(variation->key, key.start, key.length);
  while (*at++) {
    size_t length = item_length(at);
    if (!add_item(variation, trimmed(at, length), error))
      return false;
    at += length;
  }
  return values_differ(variation, error);
}

// A value for a group or list replaces all that is in it.
static bool covers(Span outer, Span inner) {
  return outer.length <= inner.length && memcmp(outer.start, inner.start, outer.length) == 0 &&
         (outer.length == inner.length || strchr(".[", inner.start[outer.length]));
}

static bool varied_once(const char *const *options, size_t count, const ConfigSource *source, size_t index,
                        Error *error) {
  Span key = key_of(options[index]);
  for (size_t i = 0; i < count; i++) {
    Span other = key_of(options[i]);
    if (i != index && covers(key, other))
      return refuse(error, "%s is varied twice. Give all its values in one --vary.", span_text(other).text);
  }
  for (size_t i = 0; i < source->override_count; i++) {
    Span other = key_of(source->overrides[i]);
    if (covers(key, other))
      return refuse(error, "%s is both varied and given with --set. Drop one.", span_text(other).text);
  }
  return true;
}

bool variations_parse(Variations *variations, const char *const *options, size_t count,
                      const ConfigSource *source, Error *error) {
  *variations = (Variations){.combinations = 1};
  if (!count)
    return refuse(error, "a sweep needs a key to vary, as in --vary sector.power_dbm=40,43,46");
  variations->items = allocate(count, sizeof(Variation), error);
  if (!variations->items)
    return false;
  variations->count = count;
  for (size_t i = variations->count; i--;) {
    Variation *variation = &variations->items[i];
    if (!parse_variation(variation, options[i], error) || !varied_once(options, count, source, i, error))
      return false;
    variation->stride = variations->combinations;
    variations->combinations *= variation->count;
    if (variations->combinations > MAX_COMBINATIONS)
      return refuse_size(error);
  }
  return true;
}

void variations_free(Variations *variations) {
  for (size_t v = 0; v < variations->count; v++) {
    Variation *variation = &variations->items[v];
    for (size_t i = 0; i < variation->count; i++)
      free(variation->overrides[i]);
    free(variation->overrides);
    free(variation->key);
  }
  free(variations->items);
}

const char *varied_override(const Variation *variation, size_t combination) {
  return variation->overrides[combination / variation->stride % variation->count];
}

const char *varied_value(const Variation *variation, size_t combination) {
  return varied_override(variation, combination) + strlen(variation->key) + 1;
}

ShortText combination_label(const Variations *variations, size_t combination) {
  ShortText label = {""};
  for (size_t i = 0; i < variations->count; i++)
    text_append(&label, "%s%s", i ? ", " : "", varied_override(&variations->items[i], combination));
  return label;
}

// In alphabetical order; the first if `previous` is NULL.
static const Variation *next_by_key(const Variations *variations, const Variation *previous) {
  const Variation *next = NULL;
  for (const Variation *item = variations->items; item < variations->items + variations->count; item++)
    if ((!previous || strcmp(item->key, previous->key) > 0) && (!next || strcmp(item->key, next->key) < 0))
      next = item;
  return next;
}

// False if the name no longer tells the text. Some file systems ignore case.
static bool append_safely(ShortText *name, const char *text) {
  for (const char *c = text; *c; c++)
    text_append(name, "%c", isalnum((unsigned char)*c) || strchr(".-", *c) ? *c : '_');
  return !text[strspn(text, "abcdefghijklmnopqrstuvwxyz" DIGITS "._-")];
}

ShortText combination_file(const Variations *variations, size_t combination) {
  ShortText name = {""};
  uint64_t hash = 0;
  bool faithful = true;
  for (const Variation *item = next_by_key(variations, NULL); item; item = next_by_key(variations, item)) {
    const char *value = varied_value(item, combination);
    text_append(&name, "%s", name.text[0] ? "+" : "");
    faithful &= append_safely(&name, item->key);
    text_append(&name, "=");
    faithful &= append_safely(&name, plain_spelling(value).text);
    hash = hash_text(
        textf("%llx %llx %s", (unsigned long long)hash, (unsigned long long)value_hash(value), item->key)
            .text);
  }
  if (faithful && strlen(name.text) <= MAX_NAME_LENGTH)
    return textf("%s.h5", name.text);
  return textf("%.*s-%016llx.h5", MAX_NAME_LENGTH, name.text, (unsigned long long)hash);
}
