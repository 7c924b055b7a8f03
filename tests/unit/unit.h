// cmocka, the headers that it needs first, and a comparison of doubles that every version of it has.
#pragma once

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

// base/error.h has a macro of this name, so include this header first.
#undef fail

#define assert_near(actual, expected, tolerance) check_near(actual, expected, tolerance, __FILE__, __LINE__)

static inline void check_near(double actual, double expected, double tolerance, const char *file, int line) {
  if (actual == expected || fabs(actual - expected) <= tolerance)
    return;
  print_error("%.17g is not within %g of %.17g\n", actual, tolerance, expected);
  _fail(file, line);
}
