// All that a network is made from: its resolved config, and the text of each file that this names.
#pragma once

#include "base/error.h"

typedef struct {
  char *path; // absolute
  char *text; // NULL for a file that is named, but that no sector uses
  uint64_t path_hash;
} InputFile;

// Starts zeroed, and owns its texts.
typedef struct {
  char *config_text;
  char *config_path; // absolute, since a list's antennas may lie beside it; NULL without a list
  size_t file_count, text_count;
  InputFile *files; // first those with a text, in the order of their reading, which no spelling of the config
                    // changes
} InputBundle;

void bundle_free(InputBundle *inputs);

// NULL if it has no such file. `bundle` may be NULL.
const InputFile *bundle_find(const InputBundle *inputs, const char *path);

// Copies the path, and takes over `text` whatever the outcome. That may be NULL, and may come in a later
// call.
bool bundle_add(InputBundle *inputs, const char *path, char *text, Error *error);

// The same, but `text` is not NULL and replaces an earlier one.
bool bundle_replace(InputBundle *inputs, const char *path, char *text, Error *error);

// The path of a file whose text differs between the two, or NULL.
const char *bundle_changed_file(const InputBundle *a, const InputBundle *b);
