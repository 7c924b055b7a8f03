// Randomness as a pure function of the seed and of what is drawn: Philox4x32-10 (Salmon et al., 2011).
// No stream has state, so a change to one part of a scenario leaves every other draw alone.
#pragma once

#include "base/maths.h"

#ifdef __CUDACC__
#include <curand_philox4x32_x.h> // alone, as curand_kernel.h takes a second to compile
#endif

// These values are part of every result: append, never renumber.
typedef enum {
  DRAW_POSITION = 1,
  DRAW_BUILDING = 2,
  DRAW_UE_STATE = 3,
  DRAW_PATH = 4,
  DRAW_FADING_KEY = 5,
  DRAW_FADING_OFFSET = 6,
  DRAW_ARRIVALS = 7,
  DRAW_LOAD = 8,
  DRAW_BLOCK_ERROR = 9,
  DRAW_FIELD = 10,
  DRAW_COMMON_SHADOWING = 11,
  DRAW_CAR = 12,
  DRAW_UE_PANEL = 13,
  DRAW_LARGE_SCALE = 14,
  DRAW_CLUSTER = 15,
  DRAW_CLUSTER_ANGLE = 16,
  DRAW_RAY_COUPLING = 17,
  DRAW_RAY = 18,
  DRAW_REPORT_ERROR = 19,
  DRAW_CHANNEL_ERROR = 20,
  DRAW_COVARIANCE_ERROR = 21,
  DRAW_SEARCH = 23,
  DRAW_MAST_PATH = 24,
  DRAW_UE_PATH = 25,
  DRAW_VICTIM_PATH = 26,
  DRAW_SNAPSHOT = 27,
} DrawPurpose;

typedef struct {
  uint32_t a, b, c, d;
} Words;

// cuRAND's generator on the GPU, and its twin on the CPU.
MODEL Words philox(Words counter, uint64_t key) {
  uint32_t key_low = (uint32_t)key, key_high = (uint32_t)(key >> 32);
#ifdef __CUDA_ARCH__
  uint4 out = curand_Philox4x32_10(make_uint4(counter.a, counter.b, counter.c, counter.d),
                                   make_uint2(key_low, key_high));
  return Words{out.x, out.y, out.z, out.w};
#else
#ifndef __CUDACC__
#pragma GCC unroll 10
#endif
  for (int round = 0; round < 10; round++) {
    uint64_t first = (uint64_t)0xD2511F53 * counter.a, second = (uint64_t)0xCD9E8D57 * counter.c;
    Words next = {(uint32_t)(second >> 32) ^ counter.b ^ key_low, (uint32_t)second,
                  (uint32_t)(first >> 32) ^ counter.d ^ key_high, (uint32_t)first};
    counter = next;
    key_low += 0x9E3779B9;
    key_high += 0xBB67AE85;
  }
  return counter;
#endif
}

// `index` is the site, sector, slot or attempt, as the purpose needs. `part` is a further one, below 2^24.
MODEL Words draw_part(uint64_t seed, DrawPurpose purpose, uint32_t part, uint32_t drop, uint32_t ue,
                      uint32_t index) {
  Words counter = {(uint32_t)purpose | part << 8, drop, ue, index};
  return philox(counter, seed);
}

MODEL Words draw(uint64_t seed, DrawPurpose purpose, uint32_t drop, uint32_t ue, uint32_t index) {
  return draw_part(seed, purpose, 0, drop, ue, index);
}

MODEL uint32_t word_at(Words words, uint32_t index) {
  return index & 2 ? (index & 1 ? words.d : words.c) : (index & 1 ? words.b : words.a);
}

// In (0, 1], as curand_uniform.
MODEL float uniform(uint32_t word) {
  return fmaf((float)word, 0x1p-32f, 0x1p-33f);
}

// From 0 to count - 1.
MODEL uint32_t uniform_below(uint32_t word, uint32_t count) {
  return (uint32_t)((uint64_t)word * count >> 32);
}

// Box-Muller.
MODEL float standard_normal(uint32_t radius_word, uint32_t angle_word) {
  return sqrtf(fabsf(2.0f * LN_2 * strict_log2(uniform(radius_word)))) * cos_turns(uniform(angle_word));
}
