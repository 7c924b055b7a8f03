// The fading tables in the forms that the kernels read.
#pragma once

#include "cuda/layout.h"

// Between 1024 and 2048 a half holds whole numbers only, so one half-precision fma both interpolates
// and rounds a tap that has this added.
enum { TAP_BIAS = 1536 };

// A tensor-core product yields a group of 4 pairs; each thread holds 3 words of its phasors.
enum { GROUP_PAIRS = 4, GROUP_WORDS = MAX_TAPS / 8 };

// One tensor-core product, as each thread of a warp holds its operands and its sums.
typedef struct {
  struct {
    PairSums sums;
    uint32_t re[GROUP_WORDS], im[GROUP_WORDS], phasors[GROUP_WORDS];
  } threads[32];
} ProductCase;

enum { PRODUCT_CASES = 64 };

#ifndef __cplusplus
// A product whose sums reach the limit of 2^24, or cancel near it, and its answer from whole-number
// arithmetic.
void make_product_case(uint32_t index, ProductCase *question, ProductCase *answer);

// Fills PROCESS_BYTES.
void pack_process(const Fading *fading, uint32_t *words);

// Fills layout->phasor_bytes for each column tile. `packed` must come zeroed.
void pack_phasors(const Fading *fading, uint32_t rbs, PhasorFormat format, const SharedLayout *layout,
                  void *packed);
#endif
