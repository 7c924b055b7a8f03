// The few vector operations that C has no operator for, in AVX-512, AVX2 and plain C.
// "Halves" are the two int16 in each 32-bit lane.
#pragma once

#include "interfere/fading.h"

#if defined(__AVX512BW__)
#include <immintrin.h>
#define WIDTH 16
#elif defined(__AVX2__)
#include <immintrin.h>
#define WIDTH 8
#else
#define WIDTH 4
#endif

typedef float Floats __attribute__((vector_size(4 * WIDTH)));
typedef int32_t Ints __attribute__((vector_size(4 * WIDTH)));
typedef uint32_t Unsigneds __attribute__((vector_size(4 * WIDTH)));

static inline Floats to_floats(Ints x) {
  return __builtin_convertvector(x, Floats);
}

static inline Ints to_ints(Floats x) {
  return __builtin_convertvector(x, Ints);
}

static inline Floats fma_floats(Floats a, Floats b, Floats c) {
#if WIDTH == 16
  return _mm512_fmadd_ps(a, b, c);
#elif WIDTH == 8
  return _mm256_fmadd_ps(a, b, c);
#else
  for (int i = 0; i < WIDTH; i++)
    c[i] = fmaf(a[i], b[i], c[i]);
  return c;
#endif
}

// The dot product of each lane's halves with those of `pair`: two taps in one instruction.
static inline Ints dot_halves(Unsigneds a, uint32_t pair) {
#if WIDTH == 16
  return (Ints)_mm512_madd_epi16((__m512i)a, _mm512_set1_epi32((int)pair));
#elif WIDTH == 8
  return (Ints)_mm256_madd_epi16((__m256i)a, _mm256_set1_epi32((int)pair));
#else
  return ((Ints)(a << 16) >> 16) * (int16_t)pair + ((Ints)a >> 16) * (int16_t)(pair >> 16);
#endif
}

// Adds dot_halves(). With `vnni` it is one instruction: in assembly, since the rest of this code must also
// run on processors without it.
static inline void add_dot_halves(Ints *sum, Unsigneds a, uint32_t pair, bool vnni) {
#if WIDTH == 16
  if (vnni) {
    __asm__("vpdpwssd %2, %1, %0" : "+v"(*sum) : "v"(a), "v"(_mm512_set1_epi32((int)pair)));
    return;
  }
#endif
  (void)vnni;
  *sum += dot_halves(a, pair);
}

typedef struct {
  Unsigneds even, odd;
} Unzipped;

// The even and the odd lanes of the two vectors, end to end.
static inline Unzipped unzip(Unsigneds first, Unsigneds second) {
#if WIDTH == 16
  const Unsigneds even = {0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30};
  return (Unzipped){
      (Unsigneds)_mm512_permutex2var_epi32((__m512i)first, (__m512i)even, (__m512i)second),
      (Unsigneds)_mm512_permutex2var_epi32((__m512i)first, (__m512i)(even + 1), (__m512i)second)};
#elif WIDTH == 8
  __m256 even = _mm256_shuffle_ps((__m256)first, (__m256)second, 0x88),
         odd = _mm256_shuffle_ps((__m256)first, (__m256)second, 0xdd);
  return (Unzipped){(Unsigneds)_mm256_permute4x64_epi64((__m256i)even, 0xd8),
                    (Unsigneds)_mm256_permute4x64_epi64((__m256i)odd, 0xd8)};
#else
  return (Unzipped){{first[0], first[2], second[0], second[2]}, {first[1], first[3], second[1], second[3]}};
#endif
}

static inline Unsigneds gather_words(const void *table, Unsigneds indices) {
#if WIDTH == 16
  return (Unsigneds)_mm512_i32gather_epi32((__m512i)indices, table, sizeof(uint32_t));
#else
  for (int i = 0; i < WIDTH; i++) {
    uint32_t word;
    memcpy(&word, (const char *)table + indices[i] * sizeof word, sizeof word);
    indices[i] = word;
  }
  return indices;
#endif
}

// Plain loads match the gather instruction at its best, and on many processors it is several times slower.
#if WIDTH == 16
static inline Unsigneds load_points(const ProcessPoint *process, const uint32_t *points) {
  __m512i all = _mm512_broadcastq_epi64(_mm_loadl_epi64((const void *)(process + points[0])));
#pragma GCC unroll 7
  for (int i = 1; i < 8; i++) {
    long long point;
    memcpy(&point, process + points[i], sizeof point);
    all = _mm512_mask_set1_epi64(all, (__mmask8)(1 << i), point);
  }
  return (Unsigneds)all;
}
#elif WIDTH == 8
static inline __m256i spread_point(const ProcessPoint *point) {
  return _mm256_broadcastq_epi64(_mm_loadl_epi64((const void *)point));
}

// Points 0, 1, 4 and 5. A blend can use any port, where an insertion would wait for the shuffles' one.
static inline __m256 load_points(const ProcessPoint *process, const uint32_t *points) {
  return (__m256)_mm256_blend_epi32(
      _mm256_blend_epi32(spread_point(process + points[0]), spread_point(process + points[1]), 0x0c),
      _mm256_blend_epi32(spread_point(process + points[4]), spread_point(process + points[5]), 0xc0), 0xf0);
}
#endif

// interpolate() for each lane, with the real part in the low half. A point is one load of 64 bits.
static inline Unsigneds interpolate_lanes(const ProcessPoint *process, const uint32_t points[WIDTH],
                                          Unsigneds fractions) {
#if WIDTH == 16
  Unzipped parts = unzip(load_points(process, points), load_points(process, points + 8));
  __m512i value = (__m512i)parts.even, slope = (__m512i)parts.odd;
  return (Unsigneds)_mm512_add_epi16(value, _mm512_mulhrs_epi16(slope, (__m512i)(fractions * 0x200020)));
#elif WIDTH == 8
  __m256 first = load_points(process, points), second = load_points(process, points + 2);
  __m256i value = (__m256i)_mm256_shuffle_ps(first, second, 0x88);
  __m256i slope = (__m256i)_mm256_shuffle_ps(first, second, 0xdd);
  return (Unsigneds)_mm256_add_epi16(value, _mm256_mulhrs_epi16(slope, (__m256i)(fractions * 0x200020)));
#else
  Unsigneds taps = {0};
  for (int i = 0; i < WIDTH; i++) {
    Tap tap = interpolate(process[points[i]], fractions[i]);
    taps[i] = (uint16_t)tap.re | (uint32_t)(uint16_t)tap.im << 16;
  }
  return taps;
#endif
}
