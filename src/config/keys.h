// The one table of config keys, which drives defaults, ranges, --set and the resolved text.
#pragma once

#include "config/scenario.h"

typedef enum {
  KEY_WHOLE,   // int64_t
  KEY_NUMBER,  // double
  KEY_FLAG,    // bool
  KEY_CHOICE,  // Choice
  KEY_TEXT,    // const char *
  KEY_PATH,    // the same, made absolute
  KEY_ANTENNA, // a path, or a built-in antenna's name
  KEY_NUMBERS, // List of double
  KEY_GROUP,   // a struct of `members`
  KEY_LIST,    // List of such structs
} KeyType;

typedef struct Key Key;
struct Key {
  const char *name; // NULL ends a table
  KeyType type;
  bool clashes;  // giving it when it has no effect is an error, not just a warning
  bool sparse;   // a list whose items have no defaults
  bool required; // in a list's item
  bool names_sector;
  bool of_receiver;   // an antenna that may be a dish, and not a sector's built-in one
  bool names_tiles;   // a path that may have a wildcard
  bool lists_sectors; // a text that may also be given as a list of names and indices
  size_t offset;
  double fallback;            // the default; NAN for none
  const char *text;           // the default of a text
  double low, high;           // of a value; for KEY_LIST, of the count
  const char *const *choices; // ends with NULL; a KEY_WHOLE may have them too
  // When the key has an effect, as "key=this|that & key!=other". A key is sought among its siblings first.
  // A clause that ends in " /" and holds settles the whole; if it does not hold, the rest decides.
  // Clauses joined by " +" count as one before it.
  const char *when;
  size_t count; // of a KEY_NUMBERS, if fixed
  const Key *members;
  size_t item_size;
  const char *inherits; // the group whose keys of the same name are a list item's defaults
};

extern const Key root_keys[];

// A default that follows the scenario. Later rows win.
typedef struct Preset {
  const char *when, *key;
  double value;
} Preset;

extern const Preset presets[];
