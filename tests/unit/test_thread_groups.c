// The MAC layer gives the same results with several threads to a sector, as on a GPU. Here each thread runs
// alone up to its next barrier, so one that reads too early or writes too late does so every time.
#include "unit.h"

#include <stdbool.h>

static bool barrier(bool value, bool has_value, const char *file, int line);
#define any_thread(value)                                                                                    \
  barrier(value, strcmp(#value, "false") != 0 && strcmp(#value, "0") != 0, __FILE__, __LINE__)

#include "base/hash.h"
#include "engine/engine.h"
#include "schedule/phases.h"

#include <pthread.h>
#include <semaphore.h>

enum { THREADS = 3, MAX_SITES = 32 };

static struct {
  pthread_t threads[THREADS];
  sem_t turns[THREADS], paused;
  bool descending, finished[THREADS], any_so_far, any;
  const MacStep *step; // NULL ends the threads
  Phase phase;
  size_t cell;
  Scratch scratch;
  struct {
    const char *file;
    int line;
  } sites[MAX_SITES]; // of the barriers met so far
  int site_count, omitted;
} group;

static _Thread_local uint32_t own_rank;

static int site_index(const char *file, int line) {
  int site = 0;
  while (site < group.site_count &&
         (group.sites[site].line != line || strcmp(group.sites[site].file, file) != 0))
    site++;
  group.sites[site].file = file;
  group.sites[site].line = line;
  group.site_count += site == group.site_count;
  return site;
}

static void pause_thread(void) {
  sem_post(&group.paused);
  sem_wait(&group.turns[own_rank]);
}

static bool barrier(bool value, bool has_value, const char *file, int line) {
  if (!has_value && site_index(file, line) == group.omitted)
    return false;
  group.any_so_far |= value;
  pause_thread();
  return group.any;
}

static void *serve(void *turn) {
  own_rank = (uint32_t)((sem_t *)turn - group.turns);
  for (sem_wait(turn); group.step; pause_thread()) {
    run_phase(group.step, group.phase, group.cell, (ThreadGroup){own_rank, THREADS}, &group.scratch);
    group.finished[own_rank] = true;
  }
  return NULL;
}

static void run_cell(void) {
  memset(group.finished, 0, sizeof group.finished);
  for (bool running = true; running; group.any = group.any_so_far) {
    running = group.any_so_far = false;
    for (int i = 0; i < THREADS; i++) {
      int rank = group.descending ? THREADS - 1 - i : i;
      if (group.finished[rank])
        continue;
      sem_post(&group.turns[rank]);
      sem_wait(&group.paused);
      running |= !group.finished[rank];
    }
  }
}

static void phase_in_groups(Session *session, const MacStep *step, Phase phase) {
  if (phase == PHASE_START) {
    reference_backend.kernels()->run_mac_phase(session, step, phase);
    return;
  }
  group.step = step;
  group.phase = phase;
  for (group.cell = 0; group.cell < cell_count(step); group.cell++) {
    memset(&group.scratch, 0, sizeof group.scratch);
    run_cell();
  }
}

static const Kernels *kernels_in_groups(void) {
  static Kernels kernels;
  kernels = *reference_backend.kernels();
  kernels.run_mac_phase = phase_in_groups;
  return &kernels;
}

static bool add_to_hash(void *hash, const Field *field, const Slab *slab, const void *values, Error *error) {
  (void)error;
  *(uint64_t *)hash = hash_more(*(uint64_t *)hash, values, slab->values * type_size(field->type));
  return true;
}

#define SMALL                                                                                                \
  "drops = 1; slots = 12; warmup_slots = 2; layout = { rings = 0; }; carrier = { resource_blocks = 11; };"   \
  "ue = { per_sector = 5; }; output = { samples = true; histograms = true; };"
#define MCS "link = { model = \"mcs\"; };"
#define FILES "traffic = { model = \"ftp\"; files_per_s = 900; file_size_bytes = 60; };"

static const char *const configs[] = {
    SMALL MCS FILES "scheduler = { type = \"proportional_fair\"; };",
    SMALL MCS "scheduler = { type = \"max_rate\"; }; traffic = { model = \"partial\"; };",
    SMALL FILES "direction = \"uplink\"; reuse = { scheme = \"fractional\"; };",
    SMALL MCS "direction = \"uplink\"; interferers = ( { x_m = 90; y_m = 40; duty_cycle = 0.5; } );",
    SMALL "reuse = { scheme = \"soft\"; }; traffic = { model = \"partial\"; };",
};

static uint64_t hash_of_results(const char *config, const Backend *backend) {
  Network network;
  Job job;
  Engine engine;
  Error error = {0};
  uint64_t hash = EMPTY_HASH;
  assert_true(network_load(&network, &(ConfigSource){.path = "test", .text = config}, NULL, &error));
  assert_true(plan_run(&job, &network, NULL, &error));
  assert_true(engine_open(&engine, &job, backend, &(BackendOptions){.threads = 1}, &error));
  assert_true(engine_run(&engine, (TaskRange){0, 1}, &(Sink){.context = &hash, .write = add_to_hash}, NULL,
                         &(JobTotals){0}, &error));
  engine_close(&engine);
  job_free(&job);
  network_free(&network);
  return hash;
}

static bool matches_one_thread(int omitted) {
  Backend in_groups = reference_backend;
  in_groups.kernels = kernels_in_groups;
  group.omitted = omitted;
  for (size_t i = 0; i < 2 * COUNT_OF(configs); i++) {
    group.descending = i % 2;
    if (hash_of_results(configs[i / 2], &in_groups) != hash_of_results(configs[i / 2], &reference_backend))
      return false;
  }
  return true;
}

static void several_threads_give_the_results_of_one(void **state) {
  (void)state;
  assert_true(matches_one_thread(-1));
}

static void leaving_out_any_barrier_shows(void **state) {
  (void)state;
  assert_true(group.site_count >= 10);
  int unnoticed = 0;
  for (int site = 0; site < group.site_count; site++)
    if (matches_one_thread(site)) {
      print_error("nothing changes without %s:%d\n", group.sites[site].file, group.sites[site].line);
      unnoticed++;
    }
  assert_int_equal(unnoticed, 0);
}

int main(void) {
  sem_init(&group.paused, 0, 0);
  for (int rank = 0; rank < THREADS; rank++)
    if (sem_init(&group.turns[rank], 0, 0) ||
        pthread_create(&group.threads[rank], NULL, serve, &group.turns[rank]))
      return 1;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(several_threads_give_the_results_of_one),
      cmocka_unit_test(leaving_out_any_barrier_shows),
  };
  int failed = cmocka_run_group_tests(tests, NULL, NULL);
  group.step = NULL;
  for (int rank = 0; rank < THREADS; rank++) {
    sem_post(&group.turns[rank]);
    pthread_join(group.threads[rank], NULL);
  }
  return failed;
}
