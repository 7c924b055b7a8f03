// The combinations that the --vary options span.
#pragma once

#include "config/scenario.h"

enum { MAX_COMBINATIONS = 10000 };

typedef struct {
  char *key;
  size_t count;
  char **overrides; // KEY=VALUE for each value
  size_t stride;    // combinations from one value to the next
} Variation;

// The last key changes fastest.
typedef struct {
  size_t count, combinations;
  Variation *items;
} Variations;

// `options` are KEY=VALUES. Free the variations whatever the outcome.
bool variations_parse(Variations *variations, const char *const *options, size_t count,
                      const ConfigSource *source, Error *error);
void variations_free(Variations *variations);

const char *varied_override(const Variation *variation, size_t combination);
const char *varied_value(const Variation *variation, size_t combination);

// For messages.
ShortText combination_label(const Variations *variations, size_t combination);
// Safe on any file system, and the same in whatever order the keys and values were given.
ShortText combination_file(const Variations *variations, size_t combination);

bool is_numeral(const char *text);
