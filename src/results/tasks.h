// A job is a row of tasks that do not depend on each other: its drops, and with aggressors the same drops
// again without them, as the baseline.
#ifndef SECTORSIM_RESULTS_TASKS_H
#define SECTORSIM_RESULTS_TASKS_H

#include "engine/job.h"

// Consecutive tasks.
typedef struct {
  uint64_t first, count;
} TaskRange;

static inline uint64_t task_count(const Job *job) {
  return (uint64_t)job->drops * (job->has_aggressors && job->slots ? 2 : 1);
}

static inline bool is_baseline(const Job *job, uint64_t task) {
  return task >= job->drops;
}

// Roughly its share of the job's time.
double range_share(const Job *job, TaskRange range);

// Starts zeroed. Its pieces are in order, and do not touch.
typedef struct {
  size_t count;
  TaskRange *ranges;
} TaskSet;

// The piece must not overlap the set.
bool task_set_add(TaskSet *set, TaskRange range, Error *error);
void task_set_free(TaskSet *set);

uint64_t task_set_size(const TaskSet *set);
double task_set_share(const TaskSet *set, const Job *job);

// The first run of tasks in [from, end) that the set lacks. Its count is 0 if there is none.
TaskRange task_set_gap(const TaskSet *set, uint64_t from, uint64_t end);

#endif
