// Elementary functions made of correctly rounded operations alone, so that every processor gives the
// same bits; libm and CUDA promise no such thing. The polynomials are Chebyshev interpolants, and
// tests/unit/test_maths.c bounds their error.
#pragma once

#include "base/portable.h"

#define PI 3.14159265358979323846
#define LOG2_E 1.44269504f
#define LN_2 0.693147181f
#define LOG10_2 0.301029996f
#define DB_PER_OCTAVE 3.01029996f
#define OCTAVES_PER_DB 0.332192809f

// The nearest whole number, for |x| < 2^22.
MODEL float round_float(float x) {
  return (x + 12582912.0f) - 12582912.0f;
}

// log2(1 + t) for t from sqrt(1/2) - 1 to sqrt(2) - 1.
MODEL float log2_near_one(float t) {
  float p = 0.123109683f;
  p = fmaf(p, t, -0.205861881f);
  p = fmaf(p, t, 0.216078222f);
  p = fmaf(p, t, -0.239169881f);
  p = fmaf(p, t, 0.287903249f);
  p = fmaf(p, t, -0.360693276f);
  p = fmaf(p, t, 0.480910748f);
  p = fmaf(p, t, -0.721347451f);
  return fmaf(p, t, 1.44269502f) * t;
}

// Splits a positive normal x into 2^exponent times the result, which is within sqrt(2) of 1.
MODEL float split_octave(float x, int32_t *exponent) {
  const uint32_t sqrt_half = 0x3f3504f3;
  *exponent = (int32_t)(bits_of_float(x) - sqrt_half) >> 23;
  return float_of_bits(bits_of_float(x) - ((uint32_t)*exponent << 23));
}

// For positive normal x.
MODEL float strict_log2(float x) {
  int32_t exponent;
  float mantissa = split_octave(x, &exponent);
  return log2_near_one(mantissa - 1.0f) + (float)exponent;
}

// log2(1 + x) for x >= 0, accurate for tiny x too.
MODEL float strict_log2_1p(float x) {
  int32_t exponent;
  float mantissa = split_octave(1.0f + x, &exponent);
  return log2_near_one(exponent == 0 ? x : mantissa - 1.0f) + (float)exponent;
}

// 2^t - 1 for |t| <= 1/2.
MODEL float exp2m1_near_zero(float t) {
  float p = 0.000154531634f;
  p = fmaf(p, t, 0.00133908633f);
  p = fmaf(p, t, 0.00961808302f);
  p = fmaf(p, t, 0.0555035695f);
  p = fmaf(p, t, 0.240226507f);
  return fmaf(p, t, 0.693147182f) * t;
}

// Saturates at 2^-120 and 2^120, so the result is always a normal number.
MODEL float strict_exp2(float x) {
  x = clamp_float(x, -120.0f, 120.0f);
  float whole = round_float(x);
  return (1.0f + exp2m1_near_zero(x - whole)) * float_of_bits((uint32_t)((int32_t)whole + 127) << 23);
}

MODEL float strict_exp2m1(float x) {
  return fabsf(x) <= 0.5f ? exp2m1_near_zero(x) : strict_exp2(x) - 1.0f;
}
MODEL float strict_exp(float x) {
  return strict_exp2(x * LOG2_E);
}
MODEL float strict_log10(float x) {
  return strict_log2(x) * LOG10_2;
}
MODEL float strict_pow(float base, float exponent) {
  return strict_exp2(exponent * strict_log2(base));
}
MODEL float to_db(float ratio) {
  return strict_log2(ratio) * DB_PER_OCTAVE;
}
MODEL float from_db(float db) {
  return strict_exp2(db * OCTAVES_PER_DB);
}

// sin(2 pi t) for |t| <= 1/4.
MODEL float sin_quarter_turn(float t) {
  float s = t * t;
  float p = fmaf(39.7598267f, s, -76.5811691f);
  p = fmaf(p, s, 81.602478f);
  p = fmaf(p, s, -41.3416824f);
  return fmaf(p, s, 6.28318548f) * t;
}

// Angles are in turns, which reduce exactly. For |turns| < 2^22.
MODEL float sin_turns(float turns) {
  float t = turns - round_float(turns);
  return sin_quarter_turn(t > 0.25f ? 0.5f - t : t < -0.25f ? -0.5f - t : t);
}

MODEL float cos_turns(float turns) {
  return sin_quarter_turn(0.25f - fabsf(turns - round_float(turns)));
}

// In degrees from -180 to 180; 0 at the origin.
MODEL float atan2_deg(float y, float x) {
  float larger = max_float(fabsf(x), fabsf(y));
  float t = larger > 0.0f ? min_float(fabsf(x), fabsf(y)) / larger : 0.0f;
  float s = t * t;
  float p = 0.158496365f;
  p = fmaf(p, s, -0.901334167f);
  p = fmaf(p, s, 2.41430807f);
  p = fmaf(p, s, -4.27246332f);
  p = fmaf(p, s, 6.08387804f);
  p = fmaf(p, s, -8.13473892f);
  p = fmaf(p, s, 11.4544992f);
  p = fmaf(p, s, -19.098423f);
  float angle = fmaf(p, s, 57.2957802f) * t;
  angle = fabsf(y) > fabsf(x) ? 90.0f - angle : angle;
  angle = x < 0.0f ? 180.0f - angle : angle;
  return y < 0.0f ? -angle : angle;
}

MODEL float squared_norm(float a, float b) {
  return fmaf(a, a, b * b);
}
