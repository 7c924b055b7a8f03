// The state of a run on rank 0: it allocates the tasks, stores the results, saves checkpoints and keeps the
// first failure. Between run_state_open and run_state_end, any thread may call. Only run_state_poll,
// run_state_report and the work of device 0 call back.
#pragma once

#include "run/task_allocator.h"
#include "store/output.h"

#include <pthread.h>

typedef struct {
  Output *output;
  const Callbacks *callbacks;
  TaskAllocator allocator;
  pthread_mutex_t lock;
  double checkpoint_s, start_s, saved_s, earlier_s;
  double own_shares[MAX_DEVICES]; // of the job, done within the current range of each of this rank's devices
  uint64_t tried_tasks;           // finished when a checkpoint was last tried
  Error failure;
} RunState;

void run_state_open(RunState *state, Output *output, int ranks, double checkpoint_s,
                    const Callbacks *callbacks);
// False, with the first failure, unless every task is finished.
bool run_state_end(RunState *state, Error *error);

// `first` if the rank has not asked before. After a failure the range is empty.
TaskRange run_state_allocate(RunState *state, RequestSize request, bool first);
Sink run_state_sink(RunState *state);
bool run_state_complete(RunState *state, TaskRange range, const JobTotals *totals, Error *error);

// Saves a checkpoint when one is due, and asks the caller whether to stop. False once the run has failed or
// been stopped.
bool run_state_poll(RunState *state, Error *error);
// The same, after telling the caller of the progress.
bool run_state_report(RunState *state, Error *error);
// Ends the run for all ranks, and saves what is finished.
void run_state_fail(RunState *state, const Error *cause);

// Works on one of this rank's devices, and counts its tasks. A failure is for run_state_fail.
bool run_state_work(RunState *state, Engine *engine, int device, uint64_t *tasks, Error *error);
