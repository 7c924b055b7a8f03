// The error of each elementary function, against libm in double.
#include "unit.h"

#include "base/maths.h"

#define ROUNDING 0x1p-24 // the relative error of one float operation
#define SMALLEST 0x1p-126f
#define LARGEST 0x1.fffffep127f

enum { POINTS = 200003 };

// The error allowed is absolute + relative * |exact value|.
typedef struct {
  float (*function)(float);
  double (*exact)(double);
  double absolute, relative; // in roundings
} Bound;

static void check_at(Bound bound, float x) {
  double exact = bound.exact(x);
  assert_near(bound.function(x), exact, ROUNDING * (bound.absolute + bound.relative * fabs(exact)));
}

static void sweep(Bound bound, double low, double high) {
  for (int i = 0; i <= POINTS; i++)
    check_at(bound, (float)(low + (high - low) * i / POINTS));
}

// Evenly over the floats between two positive ones.
static void sweep_floats(Bound bound, float low, float high) {
  uint64_t first = bits_of_float(low), span = bits_of_float(high) - first;
  for (uint64_t i = 0; i <= POINTS; i++)
    check_at(bound, float_of_bits((uint32_t)(first + span * i / POINTS)));
}

static double exact_log2_1p(double x) {
  return log1p(x) / log(2);
}
static double exact_exp2m1(double x) {
  return expm1(x * log(2));
}
static double exact_to_db(double x) {
  return 10 * log10(x);
}
static double exact_from_db(double x) {
  return pow(10, x / 10);
}
static double exact_sin(double turns) {
  return sin(2 * PI * remainder(turns, 1));
}
static double exact_cos(double turns) {
  return cos(2 * PI * remainder(turns, 1));
}

static void rounding_is_to_nearest_even(void **state) {
  (void)state;
  Bound bound = {round_float, rint, 0, 0};
  sweep(bound, 1 - 0x1p22, 0x1p22 - 1);
  for (int quarters = -40; quarters <= 40; quarters++)
    check_at(bound, (float)quarters / 4);
}

static void octaves_split_exactly(void **state) {
  (void)state;
  for (uint32_t bits = bits_of_float(SMALLEST); bits <= bits_of_float(LARGEST); bits += 10007) {
    int32_t exponent;
    double mantissa = split_octave(float_of_bits(bits), &exponent);
    assert_near(ldexp(mantissa, exponent), float_of_bits(bits), 0);
    assert_near(log2(mantissa), 0, 0.5 + ROUNDING);
  }
}

static void logarithms(void **state) {
  (void)state;
  const Bound bounds[] = {{strict_log2, log2, 0, 4}, {strict_log10, log10, 0, 6}, {to_db, exact_to_db, 0, 6}};
  for (size_t i = 0; i < sizeof bounds / sizeof *bounds; i++) {
    sweep_floats(bounds[i], SMALLEST, LARGEST);
    sweep(bounds[i], 0.5, 2);
    check_at(bounds[i], 1);
  }
  sweep((Bound){log2_near_one, exact_log2_1p, 0, 4}, sqrt(0.5) - 1, sqrt(2) - 1);
  Bound one_plus = {strict_log2_1p, exact_log2_1p, 0, 6};
  sweep_floats(one_plus, SMALLEST, LARGEST);
  sweep(one_plus, 0, 3);
}

// Scaling the argument rounds it, which costs exp(x) about |x| roundings more.
static void exponentials(void **state) {
  (void)state;
  sweep((Bound){strict_exp2, exp2, 0, 3}, -120, 120);
  sweep((Bound){exp2m1_near_zero, exact_exp2m1, 0, 4}, -0.5, 0.5);
  sweep((Bound){strict_exp2m1, exact_exp2m1, 0, 8}, -30, 30);
  sweep_floats((Bound){strict_exp2m1, exact_exp2m1, 0, 8}, 1e-30f, 120);
  sweep((Bound){strict_exp, exp, 0, 4}, -1, 1);
  sweep((Bound){strict_exp, exp, 0, 100}, -80, 80);
  sweep((Bound){from_db, exact_from_db, 0, 16}, -30, 30);
  sweep((Bound){from_db, exact_from_db, 0, 120}, -350, 350);
}

static void powers_of_two_are_exact_and_saturate(void **state) {
  (void)state;
  for (int n = -120; n <= 120; n++) {
    assert_near(strict_exp2((float)n), ldexp(1, n), 0);
    assert_near(strict_log2(ldexpf(1, n)), n, 0);
  }
  assert_near(strict_exp2(121), 0x1p120, 0);
  assert_near(strict_exp2(INFINITY), 0x1p120, 0);
  assert_near(strict_exp2(-INFINITY), 0x1p-120, 0);
}

static void powers(void **state) {
  (void)state;
  for (int i = -300; i <= 500; i++)
    for (int j = -100; j <= 100; j++) {
      float base = (float)pow(10, i / 100.0), exponent = (float)j / 20;
      double exact = pow((double)base, (double)exponent);
      assert_near(strict_pow(base, exponent), exact, exact * ROUNDING * (3 + 5 * fabs(log(exact))));
    }
}

static void sines_and_cosines(void **state) {
  (void)state;
  const Bound bounds[] = {{sin_turns, exact_sin, 4, 0}, {cos_turns, exact_cos, 4, 0}};
  for (int i = 0; i < 2; i++) {
    sweep(bounds[i], -1, 1);
    sweep(bounds[i], -1000, 1000);
    sweep_floats(bounds[i], 1e-30f, 0x1p22f - 1);
  }
  sweep((Bound){sin_quarter_turn, exact_sin, 0, 4}, -0.25, 0.25);
  assert_near(sin_turns(0.5f), 0, 0);
  assert_near(cos_turns(0.25f), 0, 0);
}

static void angles_and_norms(void **state) {
  (void)state;
  for (int i = 0; i < POINTS; i++) {
    double radius = pow(10, i % 13 - 5), angle = 2 * PI * i / POINTS;
    float x = (float)(radius * cos(angle)), y = (float)(radius * sin(angle));
    assert_near(atan2_deg(y, x), atan2((double)y, (double)x) * 180 / PI, 2e-5);
    double norm = (double)x * x + (double)y * y;
    assert_near(squared_norm(x, y), norm, 2 * ROUNDING * norm);
  }
  assert_near(atan2_deg(0, 0), 0, 0);
  assert_near(atan2_deg(1, 0), 90, 0);
  assert_near(atan2_deg(0, -1), 180, 0);
  assert_near(atan2_deg(-1, 0), -90, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(rounding_is_to_nearest_even),
      cmocka_unit_test(octaves_split_exactly),
      cmocka_unit_test(logarithms),
      cmocka_unit_test(exponentials),
      cmocka_unit_test(powers_of_two_are_exact_and_saturate),
      cmocka_unit_test(powers),
      cmocka_unit_test(sines_and_cosines),
      cmocka_unit_test(angles_and_norms),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
