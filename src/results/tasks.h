// A job is a row of tasks that do not depend on each other: its drops, and with aggressors the same drops
// again without them, as the baseline.
#ifndef SECTORSIM_RESULTS_TASKS_H
#define SECTORSIM_RESULTS_TASKS_H

#include "network/job.h"

// Consecutive tasks.
typedef struct {
  uint64_t first, count;
} Piece;

static inline uint64_t task_count(const Job *job) {
  return (uint64_t)job->drops * (job->has_aggressors && job->slots ? 2 : 1);
}

static inline bool is_baseline(const Job *job, uint64_t task) {
  return task >= job->drops;
}

// Roughly its share of the job's time.
double piece_share(const Job *job, Piece piece);

// Starts zeroed. Its pieces are in order, and do not touch.
typedef struct {
  size_t count;
  Piece *pieces;
} TaskSet;

// The piece must not overlap the set.
bool task_set_add(TaskSet *set, Piece piece, Error *error);
void task_set_free(TaskSet *set);

uint64_t task_set_size(const TaskSet *set);
double task_set_share(const TaskSet *set, const Job *job);

// The first run of tasks in [from, end) that the set lacks. Its count is 0 if there is none.
Piece task_set_gap(const TaskSet *set, uint64_t from, uint64_t end);

#endif
