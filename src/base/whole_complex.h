// A complex number of two whole parts within +-2047, in one word: two halves on a GPU, for its tensor cores,
// and two int16 on a CPU. Words never pass from one to the other.
#pragma once

#include "base/complex.h"

#ifdef __CUDACC__
#include <cuda_fp16.h>
#endif

typedef uint32_t Whole;

MODEL Complex rounded(Complex z) {
  return complex_of(round_float(z.re), round_float(z.im));
}

MODEL Whole pack_whole(Complex z) {
#ifdef __CUDA_ARCH__
  __half2 halves = __floats2half2_rn(z.re, z.im);
  return *reinterpret_cast<const Whole *>(&halves);
#else
  return ((uint32_t)(int32_t)z.re & 0xffff) | (uint32_t)(int32_t)z.im << 16;
#endif
}

MODEL Complex unpack_whole(Whole word) {
#ifdef __CUDA_ARCH__
  return complex_of(__half2float(__ushort_as_half((unsigned short)word)),
                    __half2float(__ushort_as_half((unsigned short)(word >> 16))));
#else
  return complex_of((float)((int32_t)(word << 16) >> 16), (float)((int32_t)word >> 16));
#endif
}
