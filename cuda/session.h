// A GPU as a device: its memory, its streams, and the kernel that it was opened for.
#pragma once

#include "cuda/kernel.h"
#include "engine/cluster_kernels.h"

enum { MAX_GPU_ALLOCATIONS = 80 };

typedef struct {
  Session base;
  const GpuKernel *kernel;
  BackendOptions options;
  KernelArgs args; // all but the step
  Launch launch;
  int blocks_per_sm;
  cudaStream_t compute, copy, aside; // the last is for a phase that the next ones do not need
  cudaEvent_t computed, forked, joined, copied[RESULT_BUFFERS];
  int allocation_count;
  struct {
    void *memory;
    bool pinned;
  } allocations[MAX_GPU_ALLOCATIONS];
} GpuSession;

extern const Device gpu_device;
extern const struct ClusterKernels gpu_cluster_kernels;

static inline GpuSession *gpu(Session *session) {
  return (GpuSession *)session;
}

bool cuda_ok(cudaError_t outcome, const char *doing, Error *error);
// Records a failure in the session, and says whether all is still well.
bool gpu_check(GpuSession *session, cudaError_t outcome, const char *doing);

// Lays out the kernel's shared memory for the current device, and asks CUDA how many blocks then fit.
bool configure_kernel(const GpuKernel *kernel, const BackendOptions *options, uint32_t rbs,
                      SharedLayout *layout, int *blocks_per_sm, Error *error);

// Configures the session's kernel for the band, and uploads the tables in its formats.
void load_fading_tables(Session *base, const Fading *fading, uint32_t rbs);
