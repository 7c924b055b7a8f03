// A job is a sequence of tasks that do not depend on each other: its drops, and with aggressors the same
// drops again without them, as the baseline.
#pragma once

#include "results/output_spec.h"

// Consecutive tasks.
typedef struct {
  uint64_t first, count;
} TaskRange;

static inline uint64_t task_count(const OutputSpec *spec) {
  return (uint64_t)spec->drops * (has(spec, HAS_AGGRESSORS | HAS_SLOTS) ? 2 : 1);
}

static inline bool is_baseline(const OutputSpec *spec, uint64_t task) {
  return task >= spec->drops;
}

// Roughly its share of the job's time.
double range_share(const OutputSpec *spec, TaskRange range);

// Starts zeroed. Its ranges are in order, and do not touch.
typedef struct {
  size_t count;
  TaskRange *ranges;
} TaskSet;

// The range must not overlap the set.
bool task_set_add(TaskSet *set, TaskRange range, Error *error);
void task_set_free(TaskSet *set);

uint64_t task_set_size(const TaskSet *set);
double task_set_share(const TaskSet *set, const OutputSpec *spec);

// The first run of tasks in [from, end) that the set lacks. Its count is 0 if there is none.
TaskRange task_set_gap(const TaskSet *set, uint64_t from, uint64_t end);
