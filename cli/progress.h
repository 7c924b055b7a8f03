// Prints the library's messages and progress: on a terminal as one changing line, and in a log as a note now
// and then.
#pragma once

#include "sectorsim.h"

#include <stdbool.h>
#include <stdint.h>

// Starts zeroed, but for the first two.
typedef struct {
  bool quiet, skips_repeats, started, line_shown;
  double start_share, start_s, shown_s;
  size_t printed_count;
  uint64_t printed[16384]; // hashes
} Progress;

// `progress` is the Progress.
sectorsim_on_message print_message;
sectorsim_on_progress print_progress;

void clear_progress(Progress *progress);
