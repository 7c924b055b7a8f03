#include "run/task_allocator.h"

static uint64_t lesser(uint64_t a, uint64_t b) {
  return a < b ? a : b;
}

static uint64_t one_part(uint64_t tasks, uint64_t parts) {
  return (tasks + parts - 1) / parts;
}

TaskAllocator task_allocator_create(const OutputSpec *spec, const TaskSet *finished, int ranks) {
  uint64_t count = (uint64_t)ranks, unallocated = task_count(spec) - task_set_size(finished);
  return (TaskAllocator){
      spec, finished, count, count, 0, unallocated, one_part(lesser(unallocated, spec->drops), count), NULL};
}

// Ranges shrink towards the end, so that the ranks finish together, but not so far that a device idles.
static uint64_t range_size(const TaskAllocator *allocator, RequestSize request, uint64_t room) {
  uint64_t least = lesser(request.least, allocator->even_share);
  uint64_t fair = allocator->ranks > 1 ? one_part(allocator->unallocated, 2 * allocator->ranks) : room;
  uint64_t size = lesser(request.wanted, fair > least ? fair : least);
  return room < size + least / 2 ? room : size;
}

TaskRange allocate_tasks(TaskAllocator *allocator, RequestSize request, bool first) {
  const OutputSpec *spec = allocator->spec;
  TaskRange range = task_set_gap(allocator->finished, allocator->next, task_count(spec));
  if (!is_baseline(spec, range.first))
    range.count = lesser(range.count, spec->drops - range.first);
  if (allocator->counted) {
    TaskRange fresh = task_set_gap(allocator->counted, range.first, range.first + range.count);
    if (fresh.count)
      range.count = fresh.first > range.first ? fresh.first - range.first : fresh.count;
  }
  // A task is kept back for each rank that is still starting.
  allocator->unserved -= first;
  uint64_t spare =
      allocator->unallocated > allocator->unserved ? allocator->unallocated - allocator->unserved : first;
  range.count = lesser(range_size(allocator, request, range.count), spare);
  allocator->next = range.first + range.count;
  allocator->unallocated -= range.count;
  return range;
}
