// Visits the few entries of an array that concern one thread. Marking 32 at once takes no branch, and the
// threads of a warp then work on their marked ones together.
#pragma once

#include "base/portable.h"

MODEL uint32_t lowest_bit(uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __ffs(int(bits)) - 1;
#else
  return (uint32_t)__builtin_ctz(bits);
#endif
}

// In ascending order. `mark(..., first, count)` gives a bit for each of the entries from `first` on, of which
// `count` exist.
// NOLINTBEGIN(bugprone-macro-parentheses): `index` is declared here
#define FOR_MARKED(index, entries, mark, ...)                                                                \
  NOT_UNROLLED                                                                                               \
  for (uint32_t first_ = 0, count_ = (entries); first_ < count_; first_ += 32)                               \
    NOT_UNROLLED                                                                                             \
  for (uint32_t index, marks_ = mark(__VA_ARGS__, first_, min_u32(count_ - first_, 32));                     \
       marks_ && (index = first_ + lowest_bit(marks_), true); marks_ &= marks_ - 1)
// NOLINTEND(bugprone-macro-parentheses)

// The array must be padded to a multiple of 32.
MODEL uint32_t mark_equal(const int32_t *values, uint32_t wanted, uint32_t first, uint32_t count) {
  uint32_t marks = 0;
#ifdef __CUDA_ARCH__
#pragma unroll
  for (uint32_t i = 0; i < 32; i += 4) {
    uint4 four = *reinterpret_cast<const uint4 *>(values + first + i);
    marks |=
        ((four.x == wanted) | (four.y == wanted) << 1 | (four.z == wanted) << 2 | (four.w == wanted) << 3)
        << i;
  }
  return marks & ~0u >> (32 - count);
#else
  for (uint32_t i = 0; i < count; i++)
    marks |= (uint32_t)(values[first + i] == (int32_t)wanted) << i;
  return marks;
#endif
}
