// Prints the library's messages and progress: on a terminal as one changing line, and in a log as a note now
// and then.
#ifndef SECTORSIM_CLI_PROGRESS_H
#define SECTORSIM_CLI_PROGRESS_H

#include "sectorsim.h"

#include <stdbool.h>

// Starts zeroed, but for `quiet`.
typedef struct {
  bool quiet, started, line_shown;
  double start_share, start_s, shown_s;
} Progress;

// `progress` is the Progress.
sectorsim_on_message print_message;
sectorsim_on_progress print_progress;

void clear_progress(Progress *progress);

#endif
