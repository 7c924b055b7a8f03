// Small Hermitian matrices: Cholesky factors and eigenvectors. Steps are fixed in number and order, and each
// entry belongs to one thread, so the bits do not depend on the size of the thread group.
#pragma once

#include "base/complex.h"
#include "base/thread_group.h"

// A Hermitian or lower triangular matrix is stored as its lower triangle, row by row.
MODEL uint32_t triangle_size(uint32_t order) {
  return order * (order + 1) / 2;
}
MODEL uint32_t triangle_at(uint32_t row, uint32_t column) {
  return triangle_size(row) + column;
}
MODEL uint32_t triangle_row(uint32_t place) {
  return ((uint32_t)sqrtf((float)(8 * place + 1)) - 1) / 2;
}

// A factor's diagonal is real. Its imaginary parts hold the reciprocals.
MODEL Complex factor_diagonal(float squared) {
  float root = sqrtf(squared);
  return complex_of(root, 1.0f / root);
}

#define PIVOT_PRECISION 1e-6f // of the diagonal entry; a smaller pivot would be rounding error alone

// Replaces a positive semi-definite M with the lower L for which L L^H = M + loading I. Rounding can leave
// a singular M indefinite, and the factor would then grow without bound. So each entry's loading is at least
// its rounding error: 60 dB below it at order 4, and 54 dB at order 64.
MODEL void factorise(ThreadGroup threads, Complex *matrix, uint32_t order, float loading) {
  float precision = 0.5f * PIVOT_PRECISION * sqrtf((float)order);
  for (uint32_t column = 0; column < order; column++) {
    Complex *top = matrix + triangle_size(column);
    float entry = top[column].re;
    Complex diagonal = factor_diagonal(max_float(entry - vector_power(top, column), 0.0f) +
                                       max_float(loading, entry * precision));
    FOR_STRIDED (below, order - column - 1, threads) {
      Complex *row = matrix + triangle_size(column + 1 + below);
      row[column] = scaled(scale_add(inner_product(top, row, column), -1.0f, row[column]), diagonal.im);
    }
    sync_group(threads);
    if (threads.rank == 0)
      top[column] = diagonal;
  }
  sync_group(threads);
}

// x = L^-1 x
MODEL void solve_lower(const Complex *factor, uint32_t order, Complex *x) {
  for (uint32_t i = 0; i < order; i++) {
    const Complex *row = factor + triangle_size(i);
    Complex rest = x[i];
    for (uint32_t k = 0; k < i; k++)
      rest = multiply_add(negated(row[k]), x[k], rest);
    x[i] = scaled(rest, row[i].im);
  }
}

// x = L^-H x
MODEL void solve_upper(const Complex *factor, uint32_t order, Complex *x) {
  for (uint32_t i = order; i-- > 0;) {
    Complex rest = x[i];
    for (uint32_t k = order - 1; k > i; k--)
      rest = multiply_add(negated(conjugate(factor[triangle_at(k, i)])), x[k], rest);
    x[i] = scaled(rest, factor[triangle_at(i, i)].im);
  }
}

// x = L^H L x / L00^2. The divisor keeps it in range.
MODEL void multiply_by_factors(const Complex *factor, uint32_t order, Complex *x) {
  for (uint32_t i = order; i-- > 0;) {
    Complex sum = scaled(x[i], factor[triangle_at(i, i)].re);
    for (uint32_t k = 0; k < i; k++)
      sum = multiply_add(factor[triangle_at(i, k)], x[k], sum);
    x[i] = scaled(sum, factor[0].im);
  }
  for (uint32_t i = 0; i < order; i++) {
    Complex sum = scaled(x[i], factor[triangle_at(i, i)].re);
    for (uint32_t k = i + 1; k < order; k++)
      sum = multiply_add(conjugate(factor[triangle_at(k, i)]), x[k], sum);
    x[i] = scaled(sum, factor[0].im);
  }
}

MODEL void set_unit_vector(Complex *x, uint32_t order, uint32_t index) {
  for (uint32_t i = 0; i < order; i++)
    x[i] = complex_of(i == index ? 1.0f : 0.0f, 0.0f);
}

// x = a column of (L L^H)^-1
MODEL void inverse_column(const Complex *factor, uint32_t order, uint32_t column, Complex *x) {
  set_unit_vector(x, order, column);
  solve_lower(factor, order, x);
  solve_upper(factor, order, x);
}

// The Gram matrix of `count` vectors that lie `stride` apart.
MODEL void gram_matrix(ThreadGroup threads, const Complex *vectors, uint32_t count, uint32_t length,
                       uint32_t stride, Complex *gram) {
  FOR_STRIDED (place, triangle_size(count), threads) {
    uint32_t row = triangle_row(place), column = place - triangle_size(row);
    gram[place] = inner_product(vectors + row * stride, vectors + column * stride, length);
  }
  sync_group(threads);
}

MODEL void rotate_pair(Complex *a, Complex *b, float cos, Complex sin) {
  Complex first = *a, second = *b;
  *a = multiply_add(negated(conjugate(sin)), second, scaled(first, cos));
  *b = multiply_add(sin, first, scaled(second, cos));
}

// One Jacobi rotation, which zeroes entry (q, p), for p < q.
MODEL void rotate_plane(Complex *matrix, Complex *vectors, uint32_t order, uint32_t p, uint32_t q) {
  Complex *coupling = &matrix[triangle_at(q, p)];
  float *first = &matrix[triangle_at(p, p)].re, *second = &matrix[triangle_at(q, q)].re;
  if (power_of(*coupling) < 1e-18f)
    return;
  float size = sqrtf(power_of(*coupling)), gap = 0.5f * (*second - *first);
  float tangent = (gap < 0.0f ? -size : size) / (fabsf(gap) + sqrtf(squared_norm(gap, size)));
  float cos = 1.0f / sqrtf(fmaf(tangent, tangent, 1.0f));
  Complex sin = scaled(conjugate(*coupling), tangent * cos / size);
  *first -= tangent * size;
  *second += tangent * size;
  *coupling = complex_zero();
  UNROLLED
  for (uint32_t k = 0; k < order; k++) {
    rotate_pair(&vectors[p * order + k], &vectors[q * order + k], cos, sin);
    if (k == p || k == q)
      continue;
    Complex *at_p = &matrix[k > p ? triangle_at(k, p) : triangle_at(p, k)],
            *at_q = &matrix[k > q ? triangle_at(k, q) : triangle_at(q, k)];
    Complex a = k > p ? *at_p : conjugate(*at_p), b = k > q ? *at_q : conjugate(*at_q);
    rotate_pair(&a, &b, cos, sin);
    *at_p = k > p ? a : conjugate(a);
    *at_q = k > q ? b : conjugate(b);
  }
}

MODEL void swap_complex(Complex *a, Complex *b) {
  Complex kept = *a;
  *a = *b;
  *b = kept;
}

enum { JACOBI_SWEEPS = 7 }; // tests/test_linear_algebra.py shows that they suffice up to order 8

MODEL void sweep_planes(Complex *matrix, Complex *vectors, uint32_t order) {
  NOT_UNROLLED
  for (uint32_t sweep = 0; sweep < JACOBI_SWEEPS; sweep++) {
    UNROLLED
    for (uint32_t q = 1; q < order; q++) {
      UNROLLED
      for (uint32_t p = 0; p < q; p++)
        rotate_plane(matrix, vectors, order, p, q);
    }
  }
}

enum { COMMON_ORDER = 4 }; // most UEs have four ports

// For a positive semi-definite matrix, on one thread. The eigenvalues are left on its diagonal, largest
// first, and eigenvector k at vectors[k x order]. Of equal ones, the first stays ahead.
MODEL void diagonalise(Complex *matrix, Complex *vectors, uint32_t order) {
  float trace = 1e-30f;
  for (uint32_t i = 0; i < order; i++) {
    trace += matrix[triangle_at(i, i)].re;
    set_unit_vector(vectors + i * order, order, i);
  }
  for (uint32_t place = 0; place < triangle_size(order); place++)
    matrix[place] = scaled(matrix[place], 1.0f / trace);
  if (order == COMMON_ORDER) // so that the compiler knows every entry's place
    sweep_planes(matrix, vectors, COMMON_ORDER);
  else
    sweep_planes(matrix, vectors, order);
  for (uint32_t i = 0; i < order; i++) {
    uint32_t largest = i;
    for (uint32_t k = i + 1; k < order; k++)
      largest = matrix[triangle_at(k, k)].re > matrix[triangle_at(largest, largest)].re ? k : largest;
    swap_complex(&matrix[triangle_at(i, i)], &matrix[triangle_at(largest, largest)]);
    for (uint32_t k = 0; k < order; k++)
      swap_complex(&vectors[i * order + k], &vectors[largest * order + k]);
    matrix[triangle_at(i, i)].re *= trace;
  }
}
