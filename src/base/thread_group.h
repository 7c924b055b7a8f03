// The threads that do one task together: a block on the GPU, a single thread on the CPU.
// Between two calls of sync_threads, no thread may read what another writes.
#pragma once

#include "base/portable.h"

typedef struct {
  uint32_t rank, size;
} ThreadGroup;

// NOLINTBEGIN(bugprone-macro-parentheses): `index` is declared here
#define FOR_STRIDED(index, count, threads)                                                                   \
  NOT_UNROLLED                                                                                               \
  for (uint32_t index = (threads).rank; index < (count); index += (threads).size)

// NOLINTEND(bugprone-macro-parentheses)

// Whether any thread gives true. It is a barrier too. A test defines its own, to run several threads on the
// CPU.
#ifdef __CUDA_ARCH__
#define any_thread(value) __syncthreads_or(value)
#elif !defined(any_thread)
#define any_thread(value) (value)
#endif
#define sync_threads() ((void)any_thread(false))

// For code that a GPU may also run on each thread of a block by itself.
#define sync_group(threads) ((threads).size > 1 ? sync_threads() : (void)0)

MODEL ThreadGroup one_thread(void) {
  ThreadGroup threads = {0, 1};
  return threads;
}

// For a short task beside a longer one, of which the first threads have more.
MODEL ThreadGroup reversed(ThreadGroup threads) {
  threads.rank = threads.size - 1 - threads.rank;
  return threads;
}

// Before a loop whose arrays do not overlap, so that the C compiler may use vector instructions.
#if defined(__CUDACC__) || defined(__clang__)
#define INDEPENDENT_ITERATIONS
#else
#define INDEPENDENT_ITERATIONS _Pragma("GCC ivdep")
#endif

MODEL void atomic_increment(uint64_t *counter) {
#ifdef __CUDA_ARCH__
  atomicAdd(reinterpret_cast<unsigned long long *>(counter), 1);
#else
  ++*counter;
#endif
}

MODEL void add_in_group(uint32_t *sum, uint32_t term) {
#ifdef __CUDA_ARCH__
  atomicAdd(sum, term);
#else
  *sum += term;
#endif
}

// These two are atomic among the host's threads too.
MODEL void atomic_add(uint64_t *sum, uint64_t term) {
#ifdef __CUDA_ARCH__
  atomicAdd(reinterpret_cast<unsigned long long *>(sum), term);
#else
  __atomic_fetch_add(sum, term, __ATOMIC_RELAXED);
#endif
}

MODEL uint32_t fetch_and_increment(uint32_t *counter) {
#ifdef __CUDA_ARCH__
  return atomicAdd(counter, 1);
#else
  return __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED);
#endif
}

MODEL void atomic_max(uint32_t *value, uint32_t at_least) {
#ifdef __CUDA_ARCH__
  atomicMax(value, at_least);
#else
  *value = *value > at_least ? *value : at_least;
#endif
}
