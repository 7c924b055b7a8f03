// The life of every rank but the first.
#ifndef SECTORSIM_RANKS_WORKER_H
#define SECTORSIM_RANKS_WORKER_H

// Works on each job that rank 0 sends, until it says that there are no more. A failure is rank 0's to report.
void work_for_leader(void);

#endif
