// The library through its public header alone.
#include "unit.h"

#include <sectorsim.h>

#include <dirent.h>
#include <libgen.h>
#include <locale.h>
#include <malloc.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SMALL "drops = 2; slots = 3; layout = { rings = 0; }; carrier = { frequency_ghz = 2.5; };"
#define THROUGHPUT "/ue/throughput_mbps"
enum { UES = 2 * 30 };

static sectorsim *loaded(const char *text) {
  sectorsim *simulator = sectorsim_new();
  if (simulator && !sectorsim_load_text(simulator, text) &&
      !sectorsim_set_option(simulator, "backend", "cpu") && !sectorsim_set_option(simulator, "threads", "1"))
    return simulator;
  abort(); // cmocka's assertions work on its own thread alone
}

typedef struct {
  const char *power_dbm;
  sectorsim_status status;
  float mbps[UES];
  char config[4096];
} Trial;

static void *run_trial(void *context) {
  Trial *trial = context;
  sectorsim *simulator = loaded(SMALL);
  sectorsim_result *result = NULL;
  sectorsim_set(simulator, "sector.power_dbm", trial->power_dbm);
  trial->status = sectorsim_run(simulator, NULL, &result);
  sectorsim_free(simulator);
  if (result) {
    trial->status = sectorsim_read(result, THROUGHPUT, trial->mbps, sizeof trial->mbps);
    snprintf(trial->config, sizeof trial->config, "%s", sectorsim_config(result));
  }
  sectorsim_result_free(result);
  return NULL;
}

static void check_two_at_once(const Trial alone[2]) {
  for (int round = 0; round < 20; round++) {
    Trial trials[2] = {{.power_dbm = alone[0].power_dbm}, {.power_dbm = alone[1].power_dbm}};
    pthread_t other;
    assert_int_equal(pthread_create(&other, NULL, run_trial, &trials[1]), 0);
    run_trial(&trials[0]);
    pthread_join(other, NULL);
    for (int i = 0; i < 2; i++) {
      assert_int_equal(trials[i].status, SECTORSIM_OK);
      assert_memory_equal(trials[i].mbps, alone[i].mbps, sizeof alone[i].mbps);
      assert_string_equal(trials[i].config, alone[i].config);
    }
  }
}

static void two_run_at_once_in_any_locale(void **state) {
  (void)state;
  Trial alone[2] = {{.power_dbm = "10.5"}, {.power_dbm = "30.25"}};
  run_trial(&alone[0]);
  run_trial(&alone[1]);
  assert_memory_not_equal(alone[0].mbps, alone[1].mbps, sizeof alone[0].mbps);
  assert_non_null(strstr(alone[1].config, "power_dbm = 30.25;"));
  check_two_at_once(alone);

  assert_non_null(setlocale(LC_ALL, "de_DE"));
  check_two_at_once(alone);
  assert_string_equal(localeconv()->decimal_point, ",");
  setlocale(LC_ALL, "C");
}

static size_t open_files(void) {
  size_t count = 0;
  DIR *folder = opendir("/proc/self/fd");
  assert_non_null(folder);
  while (readdir(folder))
    count++;
  closedir(folder);
  return count;
}

// A run in memory or to a file, a map, a check, or a refusal.
static void load_and_run(int turn) {
  sectorsim *simulator =
      loaded("drops = 1; layout = { rings = 0; }; ue = { per_sector = 1; }; map = { width_pixels = 4; };");
  sectorsim_result *result = NULL;
  sectorsim_set_option(simulator, "force", "true");
  sectorsim_set(simulator, "slots", turn % 10 ? "0" : "1");
  assert_int_equal(sectorsim_run(simulator, turn % 100 ? NULL : "out.h5", &result), SECTORSIM_OK);
  sectorsim_result_free(result);
  if (turn % 10 == 0) {
    assert_int_equal(sectorsim_map(simulator, NULL, NULL), SECTORSIM_OK);
    assert_int_equal(sectorsim_load_file(simulator, "out.h5"), SECTORSIM_OK);
    assert_int_equal(sectorsim_check(simulator, NULL), SECTORSIM_OK);
    sectorsim_set(simulator, "drops", "-1");
    assert_int_equal(sectorsim_run(simulator, NULL, &result), SECTORSIM_BAD_INPUT);
  }
  sectorsim_free(simulator);
}

// The smallest allocation is 32 bytes, so one lost in each run would show. Under the sanitizers, their own
// allocator is in use, and LeakSanitizer checks at exit.
static void a_thousand_loads_and_runs_leak_nothing(void **state) {
  (void)state;
#ifdef __SANITIZE_ADDRESS__
  enum { TURNS = 10 };
#else
  enum { TURNS = 1000 };
#endif
  for (int turn = 0; turn <= TURNS / 10; turn++) // HDF5 fills its free lists
    load_and_run(turn);
  size_t files = open_files(), bytes = mallinfo2().uordblks;
  for (int turn = 1; turn <= TURNS; turn++)
    load_and_run(turn);
  assert_int_equal(open_files(), files);
  assert_in_range(mallinfo2().uordblks, 0, bytes + 16000);
  unlink("out.h5");
}

static void memory_holds_what_a_file_holds(void **state) {
  (void)state;
  sectorsim *simulator = loaded(SMALL);
  sectorsim_result *results[2];
  assert_int_equal(sectorsim_run(simulator, NULL, &results[0]), SECTORSIM_OK);
  assert_int_equal(sectorsim_run(simulator, "kept.h5", &results[1]), SECTORSIM_OK);
  assert_int_equal(sectorsim_run(simulator, "kept.h5", NULL), SECTORSIM_BAD_INPUT);
  sectorsim_free(simulator);
  size_t index = 0;
  for (const char *name; (name = sectorsim_dataset_name(results[1], index)); index++) {
    sectorsim_dataset dataset;
    assert_int_equal(sectorsim_describe(results[0], name, &dataset), SECTORSIM_OK);
    size_t bytes = dataset.count * dataset.value_bytes;
    char *values = test_malloc(2 * bytes);
    for (size_t i = 0; i < 2; i++)
      assert_int_equal(sectorsim_read(results[i], name, values + i * bytes, bytes), SECTORSIM_OK);
    if (strncmp(name, "/run/", 5) != 0)
      assert_memory_equal(values, values + bytes, bytes);
    test_free(values);
  }
  assert_true(index > 40);
  sectorsim_result_free(results[0]);
  sectorsim_result_free(results[1]);
  unlink("kept.h5");
}

static void a_metric_is_that_of_its_dataset(void **state) {
  (void)state;
  sectorsim *simulator = loaded(SMALL);
  sectorsim_result *result;
  assert_int_equal(sectorsim_run(simulator, NULL, &result), SECTORSIM_OK);
  sectorsim_dataset dataset;
  assert_int_equal(sectorsim_describe(result, THROUGHPUT, &dataset), SECTORSIM_OK);
  assert_true(dataset.type == SECTORSIM_FLOAT32 && dataset.rank == 2 && dataset.shape[1] == 30);
  float mbps[UES];
  assert_int_equal(sectorsim_read(result, THROUGHPUT, mbps, sizeof mbps - 1), SECTORSIM_BAD_INPUT);
  assert_int_equal(sectorsim_read(result, "/ue/nothing", mbps, sizeof mbps), SECTORSIM_BAD_INPUT);
  assert_non_null(strstr(sectorsim_result_error(result), "/ue/nothing"));
  assert_int_equal(sectorsim_read(result, THROUGHPUT, mbps, sizeof mbps), SECTORSIM_OK);
  double sum = 0, mean;
  for (int ue = 0; ue < UES; ue++)
    sum += mbps[ue];
  assert_int_equal(sectorsim_metric(result, "throughput_mbps_mean", &mean, NULL), SECTORSIM_OK);
  assert_near(mean, sum / UES, 1e-5);
  assert_int_equal(sectorsim_metric(result, "nothing", &mean, NULL), SECTORSIM_BAD_INPUT);
  sectorsim_result_free(result);
  sectorsim_free(simulator);
}

static void a_refusal_leaves_the_simulator_usable(void **state) {
  (void)state;
  sectorsim *simulator = loaded(SMALL);
  sectorsim_result *result;
  assert_int_equal(sectorsim_load_file(simulator, "absent.cfg"), SECTORSIM_BAD_INPUT);
  assert_int_equal(sectorsim_set_option(simulator, "threads", "many"), SECTORSIM_BAD_INPUT);
  assert_int_equal(sectorsim_set(simulator, "ue.per_sectro", "3"), SECTORSIM_OK);
  assert_int_equal(sectorsim_check(simulator, &result), SECTORSIM_BAD_INPUT);
  assert_null(result);
  assert_non_null(strstr(sectorsim_error(simulator), "per_sector"));
  assert_int_equal(sectorsim_set(simulator, "ue.per_sectro", NULL), SECTORSIM_OK);
  assert_int_equal(sectorsim_check(simulator, &result), SECTORSIM_OK);
  assert_string_equal(sectorsim_error(simulator), "");
  assert_non_null(strstr(sectorsim_config(result), "frequency_ghz = 2.5;"));
  sectorsim_result_free(result);
  sectorsim_free(simulator);
}

typedef struct {
  int warnings;
  double share_done;
} Seen;

static void count_warning(void *user, sectorsim_severity severity, const char *text) {
  ((Seen *)user)->warnings += severity == SECTORSIM_WARNING && strstr(text, "exponent");
}

static void keep_progress(void *user, double share_done) {
  ((Seen *)user)->share_done = share_done;
}

static const char *stop_once_started(void *user) {
  return ((Seen *)user)->share_done > 0 ? "seen enough" : NULL;
}

static void callbacks_warn_report_and_stop(void **state) {
  (void)state;
  sectorsim *simulator = loaded("drops = 1; slots = 1000000000; propagation = { exponent = 3; };");
  Seen seen = {0};
  sectorsim_set_callbacks(simulator, count_warning, keep_progress, stop_once_started, &seen);
  assert_int_equal(sectorsim_run(simulator, NULL, NULL), SECTORSIM_FAILED);
  assert_non_null(strstr(sectorsim_error(simulator), "seen enough"));
  assert_int_equal(seen.warnings, 1);
  assert_true(seen.share_done < 0.01);
  sectorsim_free(simulator);
}

typedef struct {
  pthread_t caller;
  double share_done, stop_at;
  _Atomic bool elsewhere, backwards;
} Followed;

static void follow_progress(void *user, double share_done) {
  Followed *it = user;
  it->elsewhere |= !pthread_equal(it->caller, pthread_self());
  it->backwards |= share_done < it->share_done - 1e-12;
  it->share_done = share_done;
}

static const char *stop_at_share(void *user) {
  Followed *it = user;
  it->elsewhere |= !pthread_equal(it->caller, pthread_self());
  return it->share_done > it->stop_at ? "seen enough" : NULL;
}

static void several_devices_call_back_on_the_calling_thread(void **state) {
  (void)state;
  for (int endless = 0; endless < 2; endless++) {
    sectorsim *simulator = loaded("drops = 30; slots = 3; layout = { rings = 0; };");
    Followed it = {.caller = pthread_self(), .stop_at = endless ? 0 : 2};
    sectorsim_set(simulator, "slots", endless ? "1000000000" : NULL);
    assert_int_equal(sectorsim_set_option(simulator, "device", "0,0,0"), SECTORSIM_OK);
    sectorsim_set_callbacks(simulator, NULL, follow_progress, stop_at_share, &it);
    assert_int_equal(sectorsim_run(simulator, NULL, NULL), endless ? SECTORSIM_FAILED : SECTORSIM_OK);
    assert_true(endless ? strstr(sectorsim_error(simulator), "seen enough") != NULL : it.share_done == 1);
    assert_false(it.elsewhere || it.backwards);
    sectorsim_free(simulator);
  }
}

static void a_list_in_memory_outlasts_a_config_and_can_be_replaced(void **state) {
  (void)state;
  sectorsim *simulator = loaded(SMALL);
  assert_int_equal(sectorsim_add_file(simulator, "ues.csv", "x_m,y_m\n50,0\n"), SECTORSIM_OK);
  assert_int_equal(sectorsim_add_file(simulator, "ues.csv", "x_m,y_m\n50,0\n0,70\n"), SECTORSIM_OK);
  assert_int_equal(sectorsim_load_text(simulator, "ue = { file = \"ues.csv\"; };"), SECTORSIM_OK);
  sectorsim_result *result;
  double ues = 0;
  assert_int_equal(sectorsim_check(simulator, &result), SECTORSIM_OK);
  sectorsim_free(simulator);
  assert_int_equal(sectorsim_size(result, "ues", &ues), SECTORSIM_OK);
  assert_true(ues == 2);
  assert_string_equal(sectorsim_backend(result), "cpu");
  assert_int_equal(sectorsim_size(result, "cells", &ues), SECTORSIM_BAD_INPUT);
  assert_int_equal(sectorsim_file_image(result, &(const void *){0}, &(size_t){0}), SECTORSIM_BAD_INPUT);
  sectorsim_result_free(result);
}

// main fails if the folder is not left empty.
static void a_sweep_has_a_table_and_a_run_an_image(void **state) {
  (void)state;
  sectorsim *simulator = loaded(SMALL);
  sectorsim_result *sweep, *run;
  const void *image;
  size_t size;
  assert_int_equal(sectorsim_sweep(simulator, (const char *[]){"seed=4,5"}, 1, NULL, &sweep), SECTORSIM_OK);
  assert_int_equal(sectorsim_run(simulator, NULL, &run), SECTORSIM_OK);
  sectorsim_free(simulator);
  assert_non_null(strstr(sectorsim_table(sweep), "\nseed=5.h5,5,3,"));
  assert_string_equal(sectorsim_config(sweep), "");
  assert_int_equal(sectorsim_describe(sweep, THROUGHPUT, &(sectorsim_dataset){0}), SECTORSIM_BAD_INPUT);
  assert_string_equal(sectorsim_table(run), "");
  assert_int_equal(sectorsim_file_image(run, &image, &size), SECTORSIM_OK);
  assert_true(size > UES * sizeof(float));
  assert_memory_equal(image, "\x89HDF", 4);
  sectorsim_result_free(sweep);
  sectorsim_result_free(run);
}

#define STEPPED SMALL "warmup_slots = 1; scheduler = { type = \"max_rate\"; };"

static void a_simulation_outlives_its_simulator_and_a_result_both(void **state) {
  (void)state;
  sectorsim *simulator = loaded(STEPPED);
  sectorsim_simulation *simulation;
  sectorsim_result *run, *stepped;
  assert_int_equal(sectorsim_run(simulator, NULL, &run), SECTORSIM_OK);
  assert_int_equal(sectorsim_start(simulator, &simulation), SECTORSIM_OK);
  sectorsim_free(simulator);
  float weights[UES] = {[UES - 1] = -0.5f}, expected[UES], mbps[UES];
  assert_int_equal(sectorsim_step(simulation, weights, NULL, NULL), SECTORSIM_BAD_INPUT);
  assert_non_null(strstr(sectorsim_simulation_error(simulation), "weights[1, 29] is -0.5"));
  assert_int_equal(sectorsim_channels(simulation, &(sectorsim_dataset){0}, NULL, 0), SECTORSIM_BAD_INPUT);
  assert_int_equal(sectorsim_finish(simulation, &stepped), SECTORSIM_BAD_INPUT);
  assert_int_equal(sectorsim_restart(simulation, 0), SECTORSIM_OK);
  for (int slot = -1; slot < 3; slot++) {
    assert_true(sectorsim_simulation_state(simulation).slot == slot);
    assert_int_equal(sectorsim_step(simulation, NULL, NULL, NULL), SECTORSIM_OK);
  }
  assert_int_equal(sectorsim_finish(simulation, &stepped), SECTORSIM_OK);
  sectorsim_simulation_free(simulation);
  assert_int_equal(sectorsim_read(run, THROUGHPUT, expected, sizeof expected), SECTORSIM_OK);
  assert_int_equal(sectorsim_read(stepped, THROUGHPUT, mbps, sizeof mbps), SECTORSIM_OK);
  assert_memory_equal(mbps, expected, sizeof mbps);
  assert_string_equal(sectorsim_config(stepped), sectorsim_config(run));
  sectorsim_result_free(stepped);
  sectorsim_result_free(run);
}

static void channels_fill_an_array_of_their_own_size(void **state) {
  (void)state;
  sectorsim *simulator = loaded(SMALL "fading = { profile = \"clusters\"; };");
  sectorsim_simulation *simulation;
  sectorsim_dataset dataset;
  assert_int_equal(sectorsim_start_channels(simulator, &simulation), SECTORSIM_OK);
  assert_int_equal(sectorsim_channels(simulation, &dataset, NULL, 0), SECTORSIM_OK);
  assert_int_equal(dataset.count, UES * 3 * 3 * 51);
  float *values = calloc(dataset.count, dataset.value_bytes);
  assert_int_equal(sectorsim_channels(simulation, &dataset, values, dataset.count), SECTORSIM_BAD_INPUT);
  assert_int_equal(sectorsim_channels(simulation, &dataset, values, dataset.count * dataset.value_bytes),
                   SECTORSIM_OK);
  assert_true(values[0] != 0 && values[2 * dataset.count - 1] != 0);
  assert_int_equal(sectorsim_step(simulation, NULL, NULL, NULL), SECTORSIM_BAD_INPUT);
  free(values);
  sectorsim_simulation_free(simulation);
  sectorsim_free(simulator);
}

// make puts the German locale beside this program.
int main(int argc, char **argv) {
  char folder[] = "/tmp/sectorsim-XXXXXX", locales[4096];
  if (argc < 1 || chdir(dirname(argv[0])) || !getcwd(locales, sizeof locales) ||
      setenv("LOCPATH", locales, 1) || !mkdtemp(folder) || chdir(folder))
    return 1;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(memory_holds_what_a_file_holds),
      cmocka_unit_test(a_metric_is_that_of_its_dataset),
      cmocka_unit_test(a_refusal_leaves_the_simulator_usable),
      cmocka_unit_test(callbacks_warn_report_and_stop),
      cmocka_unit_test(several_devices_call_back_on_the_calling_thread),
      cmocka_unit_test(a_list_in_memory_outlasts_a_config_and_can_be_replaced),
      cmocka_unit_test(a_sweep_has_a_table_and_a_run_an_image),
      cmocka_unit_test(a_simulation_outlives_its_simulator_and_a_result_both),
      cmocka_unit_test(channels_fill_an_array_of_their_own_size),
      cmocka_unit_test(two_run_at_once_in_any_locale),
      cmocka_unit_test(a_thousand_loads_and_runs_leak_nothing),
  };
  int failed = cmocka_run_group_tests(tests, NULL, NULL);
  return rmdir(folder) || failed;
}
