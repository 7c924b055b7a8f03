// Small helpers for messages and printed numbers.
#pragma once

#include "base/error.h"

#include <stdio.h>

// A short string by value, for use within one expression. Anything longer is cut.
typedef struct {
  char text[512];
} ShortText;

ShortText textf(const char *format, ...) PRINTF_LIKE(1);
void text_append(ShortText *target, const char *format, ...) PRINTF_LIKE(2);

ShortText number_text(double value); // the shortest form that reads back exactly
ShortText bytes_text(double bytes);
ShortText count_text(double count); // 1.5 G
ShortText duration_text(double seconds);

// Of the UTF-8 character at `c`, or 0 if it is malformed (RFC 3629, section 4).
size_t utf8_length(const unsigned char *c);

// The bytes of the C0 or C1 control character at `c`, or 0.
size_t control_length(const char *c);
// Whole characters up to `most` bytes, with a space for each control character and "..." for the rest.
ShortText printable(const char *text, size_t most);

// All that `print` writes, which the caller frees; NULL on failure.
char *print_to_text(void (*print)(FILE *out, const void *context), const void *context, Error *error);

// False if the texts are equal. The lines are without their indent.
bool first_different_lines(const char *a, const char *b, ShortText lines[2]);

// Finds the candidate that a misspelt word most likely meant.
typedef struct {
  const char *word;
  ShortText best;
  size_t distance; // in half edits
} Nearest;

Nearest nearest_to(const char *word);
// `shown` is what to suggest if `candidate` wins.
void nearest_consider(Nearest *nearest, const char *candidate, const char *shown);
// ` Did you mean X?`, or nothing if no candidate came close.
ShortText nearest_hint(const Nearest *nearest);
