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

static inline Unsigneds gather_words(const uint32_t *table, Unsigneds indices) {
#if WIDTH == 16
  return (Unsigneds)_mm512_i32gather_epi32((__m512i)indices, table, sizeof *table);
#else
  for (int i = 0; i < WIDTH; i++)
    indices[i] = table[indices[i]];
  return indices;
#endif
}

// interpolate() for each lane, with the real part in the low half.
static inline Unsigneds interpolate_lanes(const ProcessPoint *process, Unsigneds points,
                                          Unsigneds fractions) {
#if WIDTH == 16
  __m512i value = _mm512_i32gather_epi32((__m512i)points, &process->value, sizeof *process);
  __m512i slope = _mm512_i32gather_epi32((__m512i)points, &process->slope, sizeof *process);
  return (Unsigneds)_mm512_add_epi16(value, _mm512_mulhrs_epi16(slope, (__m512i)(fractions * 0x200020)));
#elif WIDTH == 8
  // Plain loads beat the gather instruction on many AVX2 processors.
  long long at[WIDTH];
  for (int i = 0; i < WIDTH; i++)
    memcpy(&at[i], &process[points[i]], sizeof *process);
  __m256 first = (__m256)_mm256_setr_epi64x(at[0], at[1], at[4], at[5]);
  __m256 second = (__m256)_mm256_setr_epi64x(at[2], at[3], at[6], at[7]);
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
