// The MAC layer and the cluster channel give the same results with several threads to a task, as on a GPU.
// Here each thread runs alone up to its next barrier, so one that reads too early or writes too late does so
// every time.
#include "unit.h"

#include <stdbool.h>

static bool barrier(bool value, bool has_value, const char *file, int line);
#define any_thread(value)                                                                                    \
  barrier(value, strcmp(#value, "false") != 0 && strcmp(#value, "0") != 0, __FILE__, __LINE__)

#include "base/hash.h"
#include "engine/cluster_kernels.h"
#include "engine/stepper.h"
#include "schedule/phases.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 3, MAX_SITES = 128 };

static struct {
  pthread_t threads[THREADS];
  sem_t turns[THREADS], paused;
  bool descending, finished[THREADS], any_so_far, any;
  void (*run)(ThreadGroup threads); // NULL ends the threads
  const void *step;
  int phase;
  size_t task;
  alignas(8) char scratch[48 * 1024];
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
  for (sem_wait(turn); group.run; pause_thread()) {
    group.run((ThreadGroup){own_rank, THREADS});
    group.finished[own_rank] = true;
  }
  return NULL;
}

static bool start_threads(void) {
  sem_init(&group.paused, 0, 0);
  for (int rank = 0; rank < THREADS; rank++)
    if (sem_init(&group.turns[rank], 0, 0) ||
        pthread_create(&group.threads[rank], NULL, serve, &group.turns[rank]))
      return false;
  return true;
}

static void run_task(void) {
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

static void run_tasks(void (*run)(ThreadGroup), const void *step, int phase, PhaseShape shape) {
  group.run = run;
  group.step = step;
  group.phase = phase;
  for (group.task = 0; group.task < shape.tasks; group.task++) {
    memset(group.scratch, 0, shape.scratch_bytes);
    if (shape.threads == 1)
      run(one_thread());
    else
      run_task();
  }
}

static void mac_task(ThreadGroup threads) {
  run_phase(group.step, (Phase)group.phase, group.task, threads, (Scratch *)group.scratch);
}
static void drop_task(ThreadGroup threads) {
  run_drop_phase(group.step, (DropPhase)group.phase, group.task, threads, group.scratch);
}
static void slot_task(ThreadGroup threads) {
  run_slot_phase(group.step, (SlotPhase)group.phase, group.task, threads, group.scratch);
}

static void drop_in_groups(Session *session, const ClusterDropStep *step, DropPhase phase) {
  (void)session;
  run_tasks(drop_task, step, phase, drop_phase_shape(step, phase));
}

static void slot_in_groups(Session *session, const ClusterStep *step, SlotPhase phase) {
  (void)session;
  run_tasks(slot_task, step, phase, slot_phase_shape(step, phase));
}

static void phase_in_groups(Session *session, const MacStep *step, Phase phase) {
  if (phase == PHASE_START)
    reference_backend.kernels()->run_mac_phase(session, step, phase);
  else
    run_tasks(mac_task, step, phase, phase_shape(cell_count(step), THREADS, sizeof(Scratch)));
}

static const Kernels *kernels_in_groups(void) {
  static Kernels kernels;
  kernels = *reference_backend.kernels();
  static struct ClusterKernels clusters;
  clusters = *kernels.clusters;
  clusters.run_drop_phase = drop_in_groups;
  clusters.run_slot_phase = slot_in_groups;
  kernels.run_mac_phase = phase_in_groups;
  kernels.clusters = &clusters;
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

#define CLUSTERS(mimo)                                                                                       \
  "drops = 1; slots = 5; warmup_slots = 0; layout = { rings = 0; }; carrier = { resource_blocks = 5; };"     \
  "fading = { profile = \"clusters\"; }; sector = { panel = { columns = 4; polarisations = 2; }; };"         \
  "ue = { per_sector = 4; panel = { polarisations = 2; }; }; output = { channels = true; };"                 \
  "scheduler = { feedback_period_slots = 4; }; mimo = { " mimo " };" MCS

static const char *const cluster_configs[] = {
    CLUSTERS(""),
    CLUSTERS("precoding = \"type2\";") FILES,
    CLUSTERS("precoding = \"beams\"; receiver = \"mrc\";") "traffic = { model = \"partial\"; };",
    CLUSTERS("precoding = \"type1\";") "direction = \"uplink\";",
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

static void hash_arrays(const Stepper *stepper, uint64_t *hash) {
  SharedArray array;
  for (size_t i = 0; (array = stepper_array(stepper, i)).field; i++) {
    Slab slab = stepper_slab(stepper, array.field);
    add_to_hash(hash, array.field, &slab, array.values, NULL);
  }
}

// It tries the last slot's owners, which are sometimes illegal, and then weights.
static uint64_t hash_of_steps(const char *config, const Backend *backend) {
  Network network;
  Job job;
  Stepper stepper;
  Error error = {0};
  uint64_t hash = EMPTY_HASH;
  assert_true(network_load(&network, &(ConfigSource){.path = "test", .text = config}, NULL, &error));
  assert_true(plan_steps(&job, &network, NULL, &error));
  assert_true(
      stepper_open(&stepper, &job, backend, &(BackendOptions){.threads = 1, .stepped = true}, &error));
  assert_true(stepper_restart(&stepper, 4, &error));
  const Observation *seen = &stepper.observation;
  Sink sink = {&hash, add_to_hash};
  while (!stepper_is_done(&stepper)) {
    Error illegal = {0};
    if (!seen->owners || stepper.step.slot % 2 ||
        !stepper_step(&stepper, (Actions){.owners = seen->owners}, &sink, &illegal))
      assert_true(stepper_step(&stepper,
                               (Actions){stepper.dropped.drop.coupling_loss_db, NULL, seen->relative_power},
                               &sink, &error));
    hash = hash_more(hash, illegal.message, strlen(illegal.message));
    hash_arrays(&stepper, &hash);
  }
  stepper_close(&stepper);
  job_free(&job);
  network_free(&network);
  return hash;
}

static void the_same_when_stepped(void **state) {
  (void)state;
  Backend in_groups = reference_backend;
  in_groups.kernels = kernels_in_groups;
  group.omitted = -1;
  const char *const cases[] = {configs[0], configs[1], cluster_configs[0]};
  for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
    group.descending = i % 2;
    assert_int_equal(hash_of_steps(cases[i / 2], &in_groups),
                     hash_of_steps(cases[i / 2], &reference_backend));
  }
}

static bool matches_one_thread(const char *const *cases, size_t count, int omitted) {
  Backend in_groups = reference_backend;
  in_groups.kernels = kernels_in_groups;
  group.omitted = omitted;
  for (size_t i = 0; i < 2 * count; i++) {
    group.descending = i % 2;
    if (hash_of_results(cases[i / 2], &in_groups) != hash_of_results(cases[i / 2], &reference_backend))
      return false;
  }
  return true;
}

static void several_threads_give_the_results_of_one(void **state) {
  (void)state;
  assert_true(matches_one_thread(configs, COUNT_OF(configs), -1));
}

static void the_same_with_clusters(void **state) {
  (void)state;
  assert_true(matches_one_thread(cluster_configs, COUNT_OF(cluster_configs), -1));
}

// In a process of its own, since a thread that reads too early may take any value for an index, and crash.
static bool matches_without(int site) {
  pid_t child = fork();
  if (child == 0) {
    signal(SIGSEGV, SIG_DFL);
    close(STDERR_FILENO);
    _exit(!start_threads() || !matches_one_thread(configs, COUNT_OF(configs), site));
  }
  int status = 0;
  assert_int_equal(waitpid(child, &status, 0), child);
  return status == 0;
}

static void leaving_out_any_barrier_shows(void **state) {
  (void)state;
  assert_true(group.site_count >= 10);
  assert_true(matches_without(-1));
  int unnoticed = 0;
  for (int site = 0; site < group.site_count; site++)
    if (matches_without(site)) {
      print_error("nothing changes without %s:%d\n", group.sites[site].file, group.sites[site].line);
      unnoticed++;
    }
  assert_int_equal(unnoticed, 0);
}

int main(void) {
  if (!start_threads())
    return 1;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(several_threads_give_the_results_of_one),
      cmocka_unit_test(leaving_out_any_barrier_shows),
      cmocka_unit_test(the_same_with_clusters),
      cmocka_unit_test(the_same_when_stepped),
  };
  int failed = cmocka_run_group_tests(tests, NULL, NULL);
  group.run = NULL;
  for (int rank = 0; rank < THREADS; rank++) {
    sem_post(&group.turns[rank]);
    pthread_join(group.threads[rank], NULL);
  }
  return failed;
}
