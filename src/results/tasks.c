#include "results/tasks.h"

#include <stdlib.h>

#define BASELINE_SHARE 0.25

static uint64_t end_of(TaskRange range) {
  return range.first + range.count;
}

double range_share(const OutputSpec *spec, TaskRange range) {
  double baseline_share = task_count(spec) > spec->drops ? BASELINE_SHARE : 0;
  double baselines = fmin(fmax((double)end_of(range) - spec->drops, 0), (double)range.count);
  return (((double)range.count - baselines) * (1 - baseline_share) + baselines * baseline_share) /
         spec->drops;
}

bool task_set_add(TaskSet *set, TaskRange range, Error *error) {
  TaskRange *ranges = realloc(set->ranges, (set->count + 1) * sizeof *ranges);
  if (!ranges)
    return fail(error, "out of host memory");
  set->ranges = ranges;
  size_t place = set->count, kept = 0;
  for (; place > 0 && ranges[place - 1].first > range.first; place--)
    ranges[place] = ranges[place - 1];
  ranges[place] = range;
  for (size_t i = 1; i <= set->count; i++)
    if (end_of(ranges[kept]) == ranges[i].first)
      ranges[kept].count += ranges[i].count;
    else
      ranges[++kept] = ranges[i];
  set->count = kept + 1;
  return true;
}

void task_set_free(TaskSet *set) {
  free(set->ranges);
  *set = (TaskSet){0};
}

uint64_t task_set_size(const TaskSet *set) {
  uint64_t size = 0;
  for (size_t i = 0; i < set->count; i++)
    size += set->ranges[i].count;
  return size;
}

double task_set_share(const TaskSet *set, const OutputSpec *spec) {
  double share = 0;
  for (size_t i = 0; i < set->count; i++)
    share += range_share(spec, set->ranges[i]);
  return share;
}

TaskRange task_set_gap(const TaskSet *set, uint64_t from, uint64_t end) {
  for (size_t i = 0; i < set->count && set->ranges[i].first < end; i++)
    if (set->ranges[i].first > from)
      end = set->ranges[i].first;
    else if (end_of(set->ranges[i]) > from)
      from = end_of(set->ranges[i]);
  return (TaskRange){from, from < end ? end - from : 0};
}
