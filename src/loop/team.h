// The threads that serve one sector together: a block on the GPU, a single thread on the CPU.
// Between two calls of team_sync, no thread may read what another writes.
#ifndef SECTORSIM_LOOP_TEAM_H
#define SECTORSIM_LOOP_TEAM_H

#include "model/portable.h"

typedef struct {
  uint32_t rank, size;
} Team;

// NOLINTBEGIN(bugprone-macro-parentheses): `index` is declared here
#define FOR_SHARE(index, count, team)                                                                        \
  for (uint32_t index = (team).rank; index < (count); index += (team).size)

// NOLINTEND(bugprone-macro-parentheses)

// Also waits for the others.
MODEL bool team_any(bool value) {
#ifdef __CUDA_ARCH__
  return __syncthreads_or(value);
#else
  return value;
#endif
}

MODEL void team_sync(void) {
  (void)team_any(false);
}

MODEL void team_count(uint64_t *counter) {
#ifdef __CUDA_ARCH__
  atomicAdd(reinterpret_cast<unsigned long long *>(counter), 1);
#else
  ++*counter;
#endif
}

MODEL void team_raise(uint32_t *value, uint32_t at_least) {
#ifdef __CUDA_ARCH__
  atomicMax(value, at_least);
#else
  *value = *value > at_least ? *value : at_least;
#endif
}

#endif
