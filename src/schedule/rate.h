// From SINR to bits: a truncated Shannon bound of the form in TR 36.942 Annex A.1.
#pragma once

#include "base/maths.h"

// Sums of log2(1 + SINR) are whole numbers of 2^-36 bit, so their order cannot matter.
// Each term is below 2^43, and 64 bits hold MAX_RBS x MAX_BATCH_SLOTS of them.
#define BIT_UNITS 0x1p36f
#define MAX_BATCH_SLOTS 4096
#define MIN_EFFECTIVE_SINR 1e-11f // one unit

typedef struct {
  float min_sinr, max_bits;
} ShannonLimits;

typedef struct {
  uint64_t capacity; // log2(1 + SINR)
  uint64_t usable;   // the same within the limits
} BitSums;

MODEL uint64_t to_bit_units(float bits) {
  return (uint64_t)(bits * BIT_UNITS);
}

MODEL float usable_bits(const ShannonLimits *limits, float sinr, float capacity_bits) {
  return sinr < limits->min_sinr ? 0.0f : min_float(capacity_bits, limits->max_bits);
}

MODEL void add_sample(BitSums *sums, const ShannonLimits *limits, float sinr) {
  float bits = strict_log2_1p(sinr);
  sums->capacity += to_bit_units(bits);
  sums->usable += to_bit_units(usable_bits(limits, sinr, bits));
}

// The constant SINR with the same mean log2(1 + SINR).
MODEL float effective_sinr_db(float mean_bits) {
  return to_db(max_float(strict_exp2m1(mean_bits), MIN_EFFECTIVE_SINR));
}
