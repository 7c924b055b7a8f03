// Where and how a session's kernels are launched.
#pragma once

#include <cuda_runtime_api.h>
#include <stdbool.h>
#include <stdint.h>

enum { EARLY_START_ARCHITECTURE = 90, PLAIN_SHARED_LIMIT = 48 * 1024 };

// What a launch returns if its kernel does not fit `shared_limit`.
#define LACKS_SHARED_MEMORY cudaErrorInvalidConfiguration

typedef struct {
  cudaStream_t stream;
  uint32_t multiprocessors;
  uint32_t shared_limit, device_shared_limit; // of a block
  bool starts_early;                          // see cuda/launch.cuh
} Launch;
