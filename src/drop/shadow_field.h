// A Gaussian field over the plane with the correlation exp(-distance / d) of TR 38.901 clause 7.4.4.
// It is a sum of plane waves, so it is a pure function of the position, at the same cost for every UE.
#pragma once

#include "base/random.h"

enum { FIELD_WAVES = 128 };

// Wave vectors are in 2^-16 turns for each d, and positions in 2^-16 d: their product is an exact phase
// in 2^-32 turns, however far the position is from the origin.
#define FIELD_UNITS 65536.0f

typedef struct {
  alignas(16) uint32_t along, across;
  uint32_t first_multiplier, second_multiplier; // from the field's words to this wave's phase
} FieldWave;

// `words` are random, and choose the field: they turn the plane and set each wave's phase.
MODEL float field_value(const FieldWave *waves, Words words, float x_m, float y_m, float correlation_m) {
  float turn = uniform(words.a), scale = FIELD_UNITS / correlation_m;
  float cos = scale * cos_turns(turn), sin = scale * sin_turns(turn);
  uint32_t along = (uint32_t)(int64_t)fmaf(x_m, cos, y_m * sin),
           across = (uint32_t)(int64_t)fmaf(y_m, cos, -x_m * sin);
  float sum = 0.0f;
  for (int i = 0; i < FIELD_WAVES; i++) {
    FieldWave wave = waves[i];
    uint32_t phase = wave.along * along + wave.across * across + wave.first_multiplier * words.b +
                     wave.second_multiplier * words.c;
    sum += sin_quarter_turn(0.25f - fabsf((float)(int32_t)phase * 0x1p-32f));
  }
  return sum * sqrtf(2.0f / FIELD_WAVES);
}

// The normal distribution function, to 1e-7: Abramowitz and Stegun 26.2.17. The result is in (0, 1].
MODEL float normal_cdf(float z) {
  float t = 1.0f / fmaf(0.2316419f, fabsf(z), 1.0f);
  float p = fmaf(fmaf(fmaf(fmaf(1.330274429f, t, -1.821255978f), t, 1.781477937f), t, -0.356563782f), t,
                 0.319381530f);
  float tail = max_float(0.398942280f * strict_exp(-0.5f * z * z) * p * t, 0x1p-33f);
  return z < 0.0f ? tail : 1.0f - tail;
}
