// What lets one header serve both the C compiler and nvcc.
#pragma once

#include <math.h>
#include <stdalign.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __CUDACC__
#define MODEL static __host__ __device__ __forceinline__
#define LARGE_MODEL MODEL
#else
#define MODEL static inline
// For long scalar code, of which a flattened caller should not get a copy.
#define LARGE_MODEL static __attribute__((noinline, unused))
#endif

// Before a loop, for a GPU. The first unrolls it if its length is known. The second is for loops
// that mostly run once or twice, where unrolled code would only be more to fetch.
#ifdef __CUDA_ARCH__
#define UNROLLED _Pragma("unroll")
#define NOT_UNROLLED _Pragma("unroll 1")
#else
#define UNROLLED
#define NOT_UNROLLED
#endif

MODEL uint32_t bits_of_float(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

MODEL float float_of_bits(uint32_t bits) {
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

// fminf and fmaxf may order -0 and +0 either way; a comparison cannot.
MODEL float min_float(float a, float b) {
  return a < b ? a : b;
}
MODEL float max_float(float a, float b) {
  return a > b ? a : b;
}
MODEL float clamp_float(float x, float low, float high) {
  return min_float(max_float(x, low), high);
}
MODEL uint32_t min_u32(uint32_t a, uint32_t b) {
  return a < b ? a : b;
}
MODEL uint32_t max_u32(uint32_t a, uint32_t b) {
  return a > b ? a : b;
}
MODEL uint32_t divide_up(uint32_t a, uint32_t b) {
  return a / b + (a % b != 0);
}
