// Philox against its published answers, and the distributions made from its words.
#include "unit.h"

#include "base/random.h"

// Random123, tests/kat_vectors. The first key word is the low half.
static const struct {
  Words counter;
  uint64_t key;
  Words output;
} answers[] = {
    {{0, 0, 0, 0}, 0, {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}},
    {{UINT32_MAX, UINT32_MAX, UINT32_MAX, UINT32_MAX},
     UINT64_MAX,
     {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}},
    {{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344},
     0x299f31d0a4093822,
     {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}},
};

static void philox_gives_the_known_answers(void **state) {
  (void)state;
  for (size_t i = 0; i < sizeof answers / sizeof *answers; i++) {
    Words output = philox(answers[i].counter, answers[i].key);
    assert_memory_equal(&output, &answers[i].output, sizeof output);
  }
}

static void a_draw_counts_by_purpose_drop_ue_and_index(void **state) {
  (void)state;
  Words drawn = draw(0x500000006, DRAW_PATH, 7, 8, 9), expected = philox((Words){4, 7, 8, 9}, 0x500000006);
  assert_memory_equal(&drawn, &expected, sizeof drawn);
  for (uint32_t index = 0; index < 8; index++)
    assert_int_equal(word_at((Words){0, 1, 2, 3}, index), index % 4);
}

static void uniform_excludes_zero_and_includes_one(void **state) {
  (void)state;
  assert_near(uniform(0), 0x1p-33, 0);
  assert_near(uniform(0x80000000), 0.5, 0);
  assert_near(uniform(UINT32_MAX), 1, 0);
  // Floats below 2^32 are 256 apart, so the last 128 words round up.
  assert_near(uniform(UINT32_MAX - 127), 1, 0);
  assert_near(uniform(UINT32_MAX - 128), 1 - 0x1p-24, 0);
}

static void uniform_below_gives_each_value_an_equal_share(void **state) {
  (void)state;
  for (uint32_t count = 1; count <= 300; count++) {
    assert_int_equal(uniform_below(0, count), 0);
    assert_int_equal(uniform_below(UINT32_MAX, count), count - 1);
    for (uint32_t value = 1; value < count; value++) {
      uint32_t first = (uint32_t)ceil(0x1p32 * value / count);
      assert_int_equal(uniform_below(first - 1, count), value - 1);
      assert_int_equal(uniform_below(first, count), value);
    }
  }
}

static void normal_values_follow_the_normal_distribution(void **state) {
  (void)state;
  enum { DRAWS = 200000 };
  for (int limit = -3; limit <= 3; limit++) {
    double below = 0, expected = erfc(-limit / sqrt(2)) / 2;
    for (uint32_t ue = 0; ue < DRAWS; ue++) {
      Words words = draw(1, DRAW_PATH, 0, ue, 0);
      below += standard_normal(words.a, words.b) < (float)limit;
    }
    assert_near(below / DRAWS, expected, 4 * sqrt(expected * (1 - expected) / DRAWS));
  }
}

static void normal_values_are_finite_at_the_end_points(void **state) {
  (void)state;
  assert_near(standard_normal(0, 0), sqrt(2 * 33 * log(2)), 1e-5);
  assert_near(standard_normal(UINT32_MAX, 0), 0, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(philox_gives_the_known_answers),
      cmocka_unit_test(a_draw_counts_by_purpose_drop_ue_and_index),
      cmocka_unit_test(uniform_excludes_zero_and_includes_one),
      cmocka_unit_test(uniform_below_gives_each_value_an_equal_share),
      cmocka_unit_test(normal_values_follow_the_normal_distribution),
      cmocka_unit_test(normal_values_are_finite_at_the_end_points),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
