// The main loop of every rank but the first.
#ifndef SECTORSIM_RUN_RANK_WORKER_H
#define SECTORSIM_RUN_RANK_WORKER_H

#include "run/context.h"

// Works on each job that rank 0 sends, until it says that there are no more. A failure is rank 0's to report.
void work_for_root(const Transport *transport, const Callbacks *callbacks);

#endif
