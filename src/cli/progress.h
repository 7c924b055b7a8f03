// Shows progress and time left on a terminal, and stops the run in good order on Ctrl-C or SIGTERM.
#ifndef SECTORSIM_CLI_PROGRESS_H
#define SECTORSIM_CLI_PROGRESS_H

#include "engine/engine.h"

typedef struct {
  bool visible, shown;
  double start_s, shown_s;
} Progress;

Observer progress_begin(Progress *progress, bool quiet);
void progress_end(const Progress *progress);

#endif
