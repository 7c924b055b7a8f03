// The cluster channel's products on tensor cores. Operands are whole numbers, or such over a power of two,
// that halves hold exactly, and sums need at most 24 bits, so nothing is rounded but where
// interfere/cluster_fading.h says.
//
// A complex product is a real one: one operand is (re, im) pairs as they are stored, and the other has a row
// or column of (re, -im) for each real part and one of (im, re) for each imaginary part. Thread 4g + c of a
// warp is (g, c).
#pragma once

#include "cuda/cluster_common.cuh"

namespace {

constexpr uint32_t WARPS = BLOCK_THREADS / 32;

struct Sums {
  float at[4];
};

DEVICE void multiply(Sums &sums, uint4 a, Whole first, Whole second) {
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
      "{%0,%1,%2,%3};"
      : "+f"(sums.at[0]), "+f"(sums.at[1]), "+f"(sums.at[2]), "+f"(sums.at[3])
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(first), "r"(second));
#else
  __trap(); // the host first checks what this was compiled for
#endif
}

DEVICE void multiply(Sums &sums, uint2 a, Whole b) {
  asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
      : "+f"(sums.at[0]), "+f"(sums.at[1]), "+f"(sums.at[2]), "+f"(sums.at[3])
      : "r"(a.x), "r"(a.y), "r"(b));
}

} // namespace
