// Means, percentiles and intervals of values whose answers are known in closed form.
#include "unit.h"

#include "base/random.h"
#include "results/statistics.h"

static SortedValues sort_values(float *values, size_t drops, size_t per_drop, int threads) {
  uint32_t *spare = test_malloc(drops * per_drop * sizeof *spare);
  SortedValues sorted = cut_in_sections(values, NULL, drops, per_drop);
  assert_true(sort_sections(&sorted, spare, threads, NULL, &(Error){0}));
  test_free(spare);
  return sorted;
}

static void intervals_use_students_t(void **state) {
  (void)state;
  // The 97.5th percentile by degrees of freedom.
  static const struct {
    size_t freedom;
    double t;
  } table[] = {{1, 12.70620}, {2, 4.30265},  {3, 3.18245},  {4, 2.77645},  {5, 2.57058},
               {6, 2.44691},  {7, 2.36462},  {8, 2.30600},  {9, 2.26216},  {10, 2.22814},
               {11, 2.20099}, {19, 2.09302}, {30, 2.04227}, {120, 1.97993}};
  double values[121];
  for (size_t i = 0; i < COUNT_OF(values); i++)
    values[i] = 1e9 + (double)i; // far from zero, where a sum of squares would cancel
  for (size_t i = 0; i < COUNT_OF(table); i++) {
    double n = (double)table[i].freedom + 1;
    Estimate estimate = estimate_mean(values, table[i].freedom + 1);
    assert_near(estimate.value, 1e9 + (n - 1) / 2, 0);
    assert_near(estimate.ci95 / sqrt((n + 1) / 12), table[i].t, 1e-4 * table[i].t);
  }
}

static void degenerate_intervals_are_defined_or_nan(void **state) {
  (void)state;
  assert_true(isnan(estimate_mean(NULL, 0).value));
  assert_true(isnan(estimate_mean((double[]){3}, 1).ci95));
  assert_near(estimate_mean((double[]){3, 3}, 2).ci95, 0, 0);
  assert_near(estimate_mean((double[]){INFINITY, INFINITY}, 2).ci95, 0, 0);
  assert_near(estimate_mean((double[]){3, INFINITY}, 2).ci95, INFINITY, 0);
}

// Consecutive whole numbers around zero, shuffled by a prime step.
static void check_ramp(size_t drops, size_t per_drop, int threads) {
  size_t count = drops * per_drop, negatives = count / 2;
  float *values = test_malloc(count * sizeof *values);
  for (size_t i = 0; i < count; i++)
    values[i] = (float)(i * 7919 % count) - (float)negatives;
  SortedValues sorted = sort_values(values, drops, per_drop, threads);
  for (int percent = 0; percent <= 100; percent++)
    assert_near(estimate_percentile(&sorted, percent).value,
                percent / 100.0 * (double)(count - 1) - (double)negatives, 1e-9);
  assert_int_equal(count_below(&sorted, 0), negatives);
  assert_int_equal(count_below(&sorted, 0.5f), negatives + 1);
  test_free(values);
}

static void percentiles_do_not_depend_on_sections_or_threads(void **state) {
  (void)state;
  check_ramp(1, 1, 1);
  check_ramp(1, 1000, 1);
  check_ramp(7, 13, 1);
  check_ramp(MAX_SECTIONS + 1, 1, 1);
  check_ramp(53, 2001, 3);
}

static void ties_zeros_and_infinities_keep_their_order(void **state) {
  (void)state;
  float values[] = {INFINITY, 0.0f, -1e30f, 2, INFINITY, -0.0f, 2, -1e-30f, INFINITY};
  const double ascending[] = {-1e30f, -1e-30f, 0, 0, 2, 2, INFINITY, INFINITY, INFINITY};
  SortedValues sorted = sort_values(values, 3, 3, 1);
  for (int rank = 0; rank < 9; rank++)
    assert_near(estimate_percentile(&sorted, 12.5 * rank).value, ascending[rank], 0);
  assert_near(estimate_percentile(&sorted, 70).value, INFINITY, 0);
  assert_int_equal(count_below(&sorted, 0.0f), 2);
  assert_int_equal(count_below(&sorted, -0.0f), 2);
  assert_int_equal(count_below(&sorted, INFINITY), 6);
}

static void a_percentiles_interval_is_from_its_spread_over_drops(void **state) {
  (void)state;
  // The medians are 1, 2 and 3.
  float values[3][11];
  for (int drop = 0; drop < 3; drop++)
    for (int i = 0; i < 11; i++)
      values[drop][i] = (float)(drop + i - 4);
  SortedValues sorted = sort_values((float *)values, 3, 11, 1);
  assert_near(estimate_percentile(&sorted, 50).value, 2, 0);
  assert_near(estimate_percentile(&sorted, 50).ci95, 4.30265 / sqrt(3), 1e-4);
  assert_true(isnan(estimate_percentile(&sorted, 5).ci95));
}

// Exponential values, whose tail is long at one end and absent at the other. Those below `cut` are 0.
static void check_coverage(size_t drops, size_t per_drop, double cut, int least_intervals) {
  enum { TRIALS = 1000 };
  static const int percents[] = {1, 2, 5, 10, 50, 90, 95, 98, 99};
  int given[COUNT_OF(percents)] = {0}, covering[COUNT_OF(percents)] = {0}, intervals = 0;
  float *values = test_malloc(drops * per_drop * sizeof *values);
  for (uint32_t trial = 0; trial < TRIALS; trial++) {
    for (uint32_t i = 0; i < drops * per_drop; i++)
      values[i] = fmaxf(-logf(uniform(draw(1, DRAW_POSITION, trial, i, 0).a)) - (float)cut, 0);
    SortedValues sorted = sort_values(values, drops, per_drop, 1);
    for (size_t i = 0; i < COUNT_OF(percents); i++) {
      Estimate estimate = estimate_percentile(&sorted, percents[i]);
      given[i] += !isnan(estimate.ci95);
      covering[i] += fabs(estimate.value - fmax(-log(1 - percents[i] / 100.0) - cut, 0)) <= estimate.ci95;
    }
  }
  test_free(values);
  for (size_t i = 0; i < COUNT_OF(percents); i++) {
    assert_true(covering[i] >= 0.9 * given[i]);
    intervals += given[i] == TRIALS;
  }
  assert_true(intervals >= least_intervals);
}

static void percentile_intervals_cover_nine_in_ten_or_are_not_given(void **state) {
  (void)state;
  check_coverage(20, 3, 0, 1);
  check_coverage(4, 60, 0, 5);
  check_coverage(20, 50, 0, 9);
  check_coverage(4, 250, 0.68, 9); // 49% are 0
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(intervals_use_students_t),
      cmocka_unit_test(degenerate_intervals_are_defined_or_nan),
      cmocka_unit_test(percentiles_do_not_depend_on_sections_or_threads),
      cmocka_unit_test(ties_zeros_and_infinities_keep_their_order),
      cmocka_unit_test(percentile_intervals_cover_nine_in_ten_or_are_not_given),
      cmocka_unit_test(a_percentiles_interval_is_from_its_spread_over_drops),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
