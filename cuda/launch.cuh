// Launching a kernel, in turn or early.
//
// With one antenna a slot is a chain of short kernels. From sm_90 on, each is launched and loads its tables
// while the one before it still runs, which CUDA calls programmatic dependent launch. The cluster channel's
// kernels are slower that way.
#pragma once

#include "cuda/launch.h"

#define DEVICE __device__ __forceinline__

// Before this, a kernel that starts early may touch nothing but its arguments, the constant tables and shared
// memory.
DEVICE void await_earlier_kernels() {
#ifdef __CUDA_ARCH__
  if constexpr (__CUDA_ARCH__ >= 10 * EARLY_START_ARCHITECTURE)
    asm volatile("griddepcontrol.wait; griddepcontrol.launch_dependents;" ::: "memory");
#endif
}

// The limit on shared memory is the process's, so it gets a value that serves every session.
template <bool EARLY = false, class... Arguments>
cudaError_t launch_kernel(void (*kernel)(Arguments...), dim3 grid, dim3 block, uint32_t shared_bytes,
                          const Launch *launch, const Arguments &...arguments) {
  if (shared_bytes > launch->shared_limit)
    return LACKS_SHARED_MEMORY;
  if (shared_bytes > PLAIN_SHARED_LIMIT)
    cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                         int(launch->device_shared_limit));
  cudaLaunchAttribute early = {};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;
  cudaLaunchConfig_t config = {grid,           block,  shared_bytes,
                               launch->stream, &early, EARLY && launch->starts_early};
  return cudaLaunchKernelEx(&config, kernel, arguments...);
}

// For a kernel that calls await_earlier_kernels.
template <class... Arguments>
cudaError_t launch_early(void (*kernel)(Arguments...), dim3 grid, dim3 block, uint32_t shared_bytes,
                         const Launch *launch, const Arguments &...arguments) {
  return launch_kernel<true>(kernel, grid, block, shared_bytes, launch, arguments...);
}
