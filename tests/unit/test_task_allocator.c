// Tasks are allocated once each, in any order of asking and finishing; ranks spread over a node.
#include "unit.h"

#include "run/ranks.h"
#include "run/task_allocator.h"

#include <stdlib.h>

enum { MOST_TASKS = 400, MOST_RANKS = 9 };

static uint64_t below(uint64_t *state, uint64_t bound) {
  *state = *state * 6364136223846793005u + 1442695040888963407u;
  return (*state >> 33) % bound;
}

static void finish(TaskSet *set, bool *done, TaskRange range) {
  for (uint64_t task = range.first; task < range.first + range.count; task++) {
    assert_false(done[task]);
    done[task] = true;
  }
  assert_true(!range.count || task_set_add(set, range, &(Error){0}));
  for (size_t i = 1; i < set->count; i++)
    assert_true(set->ranges[i - 1].first + set->ranges[i - 1].count < set->ranges[i].first);
}

static void allocate_one_job(uint64_t seed) {
  OutputSpec spec = {.drops = 1 + (uint32_t)below(&seed, MOST_TASKS / 2),
                     .contents = HAS_SLOTS | (below(&seed, 2) ? HAS_AGGRESSORS : 0)};
  uint64_t tasks = task_count(&spec), ranks = 1 + below(&seed, MOST_RANKS), holes = below(&seed, 4);
  TaskSet finished = {0};
  bool done[MOST_TASKS] = {0}, asked[MOST_RANKS] = {0}, left[MOST_RANKS] = {0};
  for (uint64_t task = tasks; task-- > 0;)
    if (below(&seed, 4) < holes)
      finish(&finished, done, (TaskRange){task, 1});
  bool enough = tasks - task_set_size(&finished) >= ranks;

  TaskAllocator allocator = task_allocator_create(&spec, &finished, (int)ranks);
  TaskRange current[MOST_RANKS] = {0};
  for (uint64_t working = ranks; working;) {
    uint64_t rank = below(&seed, ranks), least = 1 + below(&seed, 30);
    if (left[rank])
      continue;
    finish(&finished, done, current[rank]);
    TaskRange range = current[rank] =
        allocate_tasks(&allocator, (RequestSize){least + below(&seed, 50), least}, !asked[rank]);
    assert_true(range.count || asked[rank] || !enough);
    assert_true(!range.count ||
                (range.first + range.count <= tasks &&
                 is_baseline(&spec, range.first) == is_baseline(&spec, range.first + range.count - 1)));
    asked[rank] = true;
    left[rank] = !range.count;
    working -= left[rank];
  }
  assert_int_equal(finished.count, 1);
  assert_int_equal(task_set_size(&finished), tasks);
  assert_near(task_set_share(&finished, &spec), 1, 1e-12);
  task_set_free(&finished);
}

static void every_task_is_allocated_once(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < 5000; seed++)
    allocate_one_job(seed);
}

static void devices_that_want_more_than_there_is_get_even_shares(void **state) {
  (void)state;
  OutputSpec spec = {.drops = 100};
  TaskSet none = {0};
  TaskAllocator allocator = task_allocator_create(&spec, &none, 4);
  for (int rank = 0; rank < 4; rank++)
    assert_int_equal(allocate_tasks(&allocator, (RequestSize){500, 200}, true).count, 25);
}

static void ranks_take_gpus_in_turn_and_split_shared_cores(void **state) {
  (void)state;
  unsetenv("OMP_NUM_THREADS");
  BackendOptions unset = {0};
  static const int gpus[] = {0, 1, 2, 3, 0, 1};
  for (int rank = 0; rank < 6; rank++) {
    BackendOptions options = place_rank(unset, (RankAddress){6 + rank, 12, rank, 6, 6}, 4, 32);
    assert_int_equal(options.device, gpus[rank]);
    assert_int_equal(options.threads, 5);
  }
  assert_int_equal(place_rank(unset, (RankAddress){3, 4, 3, 4, 4}, 0, 2).device, 0);
  assert_int_equal(place_rank(unset, (RankAddress){3, 4, 3, 4, 4}, 0, 2).threads, 1);
  BackendOptions given = {.device = 0, .threads = 7, .device_given = true};
  assert_int_equal(place_rank(given, (RankAddress){3, 4, 3, 4, 4}, 4, 32).device, 0);
  assert_int_equal(place_rank(given, (RankAddress){3, 4, 3, 4, 4}, 4, 32).threads, 7);
  BackendOptions all = {.device_given = true, .all_devices = true},
                 listed = {.device = 5, .device_given = true, .listed_devices = 2, .devices = {5, 2}};
  for (int rank = 0; rank < 6; rank++) {
    assert_int_equal(place_rank(all, (RankAddress){rank, 6, rank, 6, 6}, 4, 32).device, gpus[rank]);
    assert_int_equal(place_rank(listed, (RankAddress){rank, 6, rank, 6, 6}, 8, 32).device, rank % 2 ? 2 : 5);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_task_is_allocated_once),
      cmocka_unit_test(devices_that_want_more_than_there_is_get_even_shares),
      cmocka_unit_test(ranks_take_gpus_in_turn_and_split_shared_cores),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
