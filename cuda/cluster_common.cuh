// What the kernels of the cluster channel share.
#pragma once

#include "cuda/cluster_launch.h"

#define DEVICE __device__ __forceinline__

namespace {

constexpr uint32_t BLOCK_THREADS = 512, PLAIN_SHARED_LIMIT = 48 * 1024;

extern __shared__ uint4 shared_memory[];

template <class T> DEVICE T *shared_at(uint32_t offset) {
  return reinterpret_cast<T *>(reinterpret_cast<char *>(shared_memory) + offset);
}

struct FadeArgs {
  FadeStep step;
  FadeLayout layout;
};

// The attribute is the process's, so it gets a value that serves every session.
template <class... Parameters, class... Arguments>
cudaError_t launch_kernel(void (*kernel)(Parameters...), dim3 grid, dim3 block, uint32_t shared_bytes,
                          const Launch *launch, const Arguments &...arguments) {
  if (shared_bytes > launch->shared_limit)
    return LACKS_SHARED_MEMORY;
  if (shared_bytes > PLAIN_SHARED_LIMIT)
    cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                         int(launch->device_shared_limit));
  kernel<<<grid, block, shared_bytes, launch->stream>>>(arguments...);
  return cudaGetLastError();
}

// Each block takes a few links in turn, so that it loads its phasors once for them all.
inline cudaError_t launch_fading(void (*kernel)(FadeArgs), dim3 block, FadeNeeds needs, const FadeStep *step,
                                 const Launch *launch) {
  constexpr uint32_t LINKS_PER_BLOCK = 8;
  FadeLayout layout = lay_out_fading(needs, step->shape.columns, launch->shared_limit);
  return launch_kernel(kernel, divide_up(step->ues * step->shape.links, LINKS_PER_BLOCK), block, layout.bytes,
                       launch, FadeArgs{*step, layout});
}

// Phases have a block for each task, or a thread if that is all that a task can use.
template <class Step, class Phase, PhaseShape (*SHAPE)(const Step *, Phase), class Run>
DEVICE void run_tasks(const Step &step, Phase phase, Run run) {
  PhaseShape shape = SHAPE(&step, phase);
  size_t own_task = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (shape.threads > 1)
    run(blockIdx.x, ThreadGroup{threadIdx.x, shape.threads}, shared_memory);
  else if (own_task < shape.tasks)
    run(own_task, one_thread(), shared_at<char>(threadIdx.x * shape.scratch_bytes));
}

constexpr uint32_t PHASE_THREADS = 256; // at most

template <class Step>
cudaError_t launch_tasks(void (*kernel)(Step), const Step *step, PhaseShape shape, const Launch *launch) {
  if (shape.threads > 1)
    return launch_kernel(kernel, uint32_t(shape.tasks), shape.threads, shape.scratch_bytes, launch, *step);
  uint32_t threads = min_u32(64, PLAIN_SHARED_LIMIT / (shape.scratch_bytes + 1));
  return launch_kernel(kernel, uint32_t((shape.tasks + threads - 1) / threads), threads,
                       threads * shape.scratch_bytes, launch, *step);
}

// Adds the lanes of interfere/covariance.h in pairs. They lie `stride` threads apart.
DEVICE float add_layer_lanes(float sum, uint32_t mask, uint32_t stride) {
#pragma unroll
  for (uint32_t distance = 1; distance < LAYER_LANES; distance *= 2)
    sum += __shfl_xor_sync(mask, sum, distance * stride);
  return sum;
}

} // namespace
