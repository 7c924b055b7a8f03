// Shows progress and time left: on a terminal as one changing line, and in a log as a note now and then.
#ifndef SECTORSIM_CLI_PROGRESS_H
#define SECTORSIM_CLI_PROGRESS_H

#include "engine/engine.h"

typedef struct {
  bool on_terminal, shown;
  double start_share, start_s, shown_s;
} Progress;

Observer progress_begin(Progress *progress, double start_share, bool quiet);
void progress_end(const Progress *progress);

#endif
