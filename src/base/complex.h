// Complex numbers whose every operation is spelt out, as C's own are not the same on all processors.
#pragma once

#include "base/random.h"

typedef struct {
  alignas(8) float re;
  float im;
} Complex;

MODEL Complex complex_of(float re, float im) {
  Complex z = {re, im};
  return z;
}
MODEL Complex complex_zero(void) {
  return complex_of(0.0f, 0.0f);
}
MODEL Complex conjugate(Complex z) {
  return complex_of(z.re, -z.im);
}
MODEL Complex negated(Complex z) {
  return complex_of(-z.re, -z.im);
}
MODEL Complex scaled(Complex z, float factor) {
  return complex_of(z.re * factor, z.im * factor);
}
MODEL float power_of(Complex z) {
  return squared_norm(z.re, z.im);
}

// a x b + sum
MODEL Complex multiply_add(Complex a, Complex b, Complex sum) {
  return complex_of(fmaf(a.re, b.re, fmaf(-a.im, b.im, sum.re)), fmaf(a.re, b.im, fmaf(a.im, b.re, sum.im)));
}
MODEL Complex scale_add(Complex z, float factor, Complex sum) {
  return complex_of(fmaf(z.re, factor, sum.re), fmaf(z.im, factor, sum.im));
}
MODEL Complex multiplied(Complex a, Complex b) {
  return complex_of(fmaf(a.re, b.re, -a.im * b.im), fmaf(a.re, b.im, a.im * b.re));
}

// exp(j 2 pi turns)
MODEL Complex phasor_of(float turns) {
  return complex_of(cos_turns(turns), sin_turns(turns));
}

// Of power 1.
MODEL Complex complex_normal(uint32_t radius_word, uint32_t angle_word) {
  return scaled(phasor_of(uniform(angle_word)), sqrtf(fabsf(LN_2 * strict_log2(uniform(radius_word)))));
}

// The sum of conj(a) b.
MODEL Complex inner_product(const Complex *a, const Complex *b, uint32_t count) {
  Complex sum = complex_zero();
  for (uint32_t i = 0; i < count; i++)
    sum = multiply_add(conjugate(a[i]), b[i], sum);
  return sum;
}

// In these two, the vectors do not overlap.
MODEL void copy_vector(Complex *__restrict to, const Complex *__restrict from, uint32_t count) {
  for (uint32_t i = 0; i < count; i++)
    to[i] = from[i];
}

MODEL void add_multiple(Complex *__restrict sum, Complex factor, const Complex *__restrict vector,
                        uint32_t count) {
  for (uint32_t i = 0; i < count; i++)
    sum[i] = multiply_add(factor, vector[i], sum[i]);
}

MODEL float vector_power(const Complex *vector, uint32_t count) {
  float sum = 0.0f;
  for (uint32_t i = 0; i < count; i++)
    sum += power_of(vector[i]);
  return sum;
}

// A vector that has vanished becomes the unit vector along `fallback`.
MODEL void normalise(Complex *vector, uint32_t count, uint32_t fallback) {
  float power = vector_power(vector, count), factor = power > 1e-30f ? 1.0f / sqrtf(power) : 0.0f;
  for (uint32_t i = 0; i < count; i++)
    vector[i] = factor == 0.0f && i == fallback ? complex_of(1.0f, 0.0f) : scaled(vector[i], factor);
}
