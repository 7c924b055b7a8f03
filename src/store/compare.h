// Bit-for-bit comparison of two outputs: every dataset outside /run.
#pragma once

#include "base/callbacks.h"
#include "base/text.h"

enum { MAX_NAMED_DIFFERENCES = 20 };

typedef struct {
  size_t datasets, differing;
  struct {
    ShortText dataset, detail;
  } differences[MAX_NAMED_DIFFERENCES];
  size_t note_count;
  ShortText notes[3]; // on the version, the config text and the input files, which may differ
} Comparison;

bool compare_files(const char *first, const char *second, Comparison *comparison, const Callbacks *callbacks,
                   Error *error);
