// Batches cover each drop, UE and slot of a job once, within the memory limit.
#include "unit.h"

#include "base/text.h"
#include "engine/batching.h"

typedef struct {
  Network network;
  Job job;
} Loaded;

static void unload(Loaded *loaded) {
  job_free(&loaded->job);
  network_free(&loaded->network);
}

static const RunPlan *load(Loaded *loaded, uint32_t drops, uint32_t per_sector, uint32_t slots,
                           bool store_all) {
  ShortText texts[] = {textf("drops=%u", drops),
                       textf("ue.per_sector=%u", per_sector),
                       textf("slots=%u", slots),
                       textf("output.links=%s", store_all ? "true" : "false"),
                       textf("output.samples=%s", store_all && slots ? "true" : "false"),
                       textf("layout.rings=0")};
  const char *overrides[COUNT_OF(texts)];
  for (size_t i = 0; i < COUNT_OF(texts); i++)
    overrides[i] = texts[i].text;
  assert_true(network_load(&loaded->network,
                           &(ConfigSource){.overrides = overrides, .override_count = COUNT_OF(overrides)},
                           NULL, &(Error){0}));
  assert_true(plan_run(&loaded->job, &loaded->network, NULL, &(Error){0}));
  return &loaded->job.plan;
}

static Batch largest_batch(const RunPlan *plan, size_t limit, double samples) {
  Batch largest;
  assert_true(plan_batches(plan, &(Backend){.batch_samples = samples},
                           &(BackendOptions){.memory_limit = limit}, &largest, &(Error){0}));
  return largest;
}

static void check_tiling(const RunPlan *plan, size_t limit, double samples) {
  const OutputSpec *spec = &plan->spec;
  Batch largest = largest_batch(plan, limit, samples);
  // For each drop and UE, the slots done so far. A job without slots visits each once.
  uint32_t *done = test_calloc((size_t)spec->drops * spec->ues, sizeof *done),
           steps = spec->slots ? spec->slots : 1;
  double covered = 0, total = (double)spec->drops * spec->ues * steps;
  Drops all = {0, spec->drops};
  for (Batch batch = first_batch(spec, &largest, all); batch.drops;
       batch = next_batch(spec, &largest, all, &batch)) {
    assert_true(batch.first_drop + batch.drops <= spec->drops);
    assert_true(batch.ues > 0 && batch.first_ue + batch.ues <= spec->ues && batch.ues <= batch.stride);
    assert_true(batch.slots <= MAX_BATCH_SLOTS && (batch.slots > 0) == (spec->slots > 0));
    assert_true(working_bytes(plan, &batch) <= limit);
    assert_true(link_bytes(plan, &batch) <= link_bytes(plan, &largest));
    assert_true(result_bytes(spec, &batch) <= result_bytes(spec, &largest));
    uint32_t batch_steps = spec->slots ? batch.slots : 1;
    for (size_t drop = batch.first_drop; drop < batch.first_drop + batch.drops; drop++)
      for (size_t ue = batch.first_ue; ue < batch.first_ue + batch.ues; ue++) {
        assert_int_equal(done[drop * spec->ues + ue], batch.first_slot);
        done[drop * spec->ues + ue] += batch_steps;
        covered += batch_steps;
      }
    assert_near(share_done(spec, all, &batch), covered / total, 1e-12);
    assert_int_equal(ends_drops(spec, &batch),
                     covered == (double)(batch.first_drop + batch.drops) * spec->ues * steps);
  }
  for (size_t i = 0; i < (size_t)spec->drops * spec->ues; i++)
    assert_int_equal(done[i], steps);
  test_free(done);
}

static void batches_tile_the_job(void **state) {
  (void)state;
  static const uint32_t shapes[][3] = {{1, 1, 0},   {1, 1, 1},   {101, 1, 3},  {7, 11, 13},
                                       {3, 32, 64}, {5, 211, 0}, {2, 211, 37}, {2, 3, MAX_BATCH_SLOTS + 1}};
  static const size_t limits[] = {64 << 10, 300007, 1 << 30};
  static const double samples[] = {1, 3e6, 1e12};
  for (size_t shape = 0; shape < COUNT_OF(shapes); shape++)
    for (int store_all = 0; store_all < 2; store_all++) {
      Loaded loaded;
      const RunPlan *plan = load(&loaded, shapes[shape][0], shapes[shape][1], shapes[shape][2], store_all);
      for (size_t i = 0; i < COUNT_OF(limits); i++)
        for (size_t j = 0; j < COUNT_OF(samples); j++)
          check_tiling(plan, limits[i], samples[j]);
      unload(&loaded);
    }
}

static void a_job_that_fits_is_one_batch(void **state) {
  (void)state;
  Loaded loaded;
  const RunPlan *plan = load(&loaded, 7, 11, 13, true);
  Batch batch = largest_batch(plan, 1 << 30, 1e12);
  assert_true(batch.drops == 7 && batch.ues == 33 && batch.slots == 13);
  unload(&loaded);
}

static void the_limit_holds_to_the_byte(void **state) {
  (void)state;
  Loaded loaded;
  const RunPlan *plan = load(&loaded, 2, 100, 5, true);
  Batch smallest = {.drops = 1, .ues = TILE_UES, .stride = TILE_UES, .slots = 1};
  size_t needed = working_bytes(plan, &smallest);
  check_tiling(plan, needed, 1e12);
  Error error = {0};
  assert_false(plan_batches(plan, &(Backend){.batch_samples = 1e12},
                            &(BackendOptions){.memory_limit = needed - 1}, &smallest, &error));
  assert_int_equal(error.status, STATUS_BAD_INPUT);
  unload(&loaded);
}

static void memory_does_not_grow_with_drops_or_slots(void **state) {
  (void)state;
  size_t bytes[2];
  for (int i = 0; i < 2; i++) {
    Loaded loaded;
    const RunPlan *plan = load(&loaded, i ? 10000000 : 100000, 10, i ? 1000000 : 100000, true);
    Batch batch = largest_batch(plan, 1 << 30, 1e10);
    bytes[i] = working_bytes(plan, &batch);
    unload(&loaded);
  }
  assert_int_equal(bytes[0], bytes[1]);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(batches_tile_the_job),
      cmocka_unit_test(a_job_that_fits_is_one_batch),
      cmocka_unit_test(the_limit_holds_to_the_byte),
      cmocka_unit_test(memory_does_not_grow_with_drops_or_slots),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
