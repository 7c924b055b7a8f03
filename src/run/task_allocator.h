// Decides which tasks a rank gets next. No result depends on it.
#pragma once

#include "run/work_source.h"

typedef struct {
  const OutputSpec *spec;
  const TaskSet *finished;
  uint64_t ranks, unserved; // those that have yet to ask
  uint64_t next, unallocated, even_share;
  const TaskSet *counted; // no range lies partly in it; may be NULL
} TaskAllocator;

TaskAllocator task_allocator_create(const OutputSpec *spec, const TaskSet *finished, int ranks);

// `first` if the rank has not asked before.
TaskRange allocate_tasks(TaskAllocator *allocator, RequestSize request, bool first);
