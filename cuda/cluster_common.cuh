// What the kernels of the cluster channel share.
#pragma once

#include "cuda/cluster_launch.h"
#include "cuda/launch.cuh"
#include "cuda/thread_index.cuh"

namespace {

constexpr uint32_t BLOCK_THREADS = 512;

// The tight limits on registers are met on sm_90. Other architectures would spill under them, and get half
// the blocks.
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ == 900
[[maybe_unused]] constexpr int TIGHT_BLOCKS = 2;
#else
[[maybe_unused]] constexpr int TIGHT_BLOCKS = 1;
#endif

extern __shared__ uint4 shared_memory[];

template <class T> DEVICE T *shared_at(uint32_t offset) {
  return reinterpret_cast<T *>(reinterpret_cast<char *>(shared_memory) + offset);
}

struct FadeArgs {
  FadeStep step;
  FadeLayout layout;
  // Worked out on the host, so that they take no registers:
  size_t slot_words;
  uint32_t entries, column_passes;
  uint16_t places[MAX_SECTOR_PORTS];
  struct {
    uint8_t first_column, first_position;
  } passes[MAX_UE_PORTS * MAX_SECTOR_PORTS / TILE_POSITIONS];
};

inline FadeArgs fade_args(FadeNeeds needs, const FadeStep *step, const Launch *launch) {
  FadeLayout layout = lay_out_fading(needs, step->shape.columns, launch->shared_limit);
  FadeArgs args = {*step,
                   layout,
                   slot_words(step),
                   channel_entries(&step->shape),
                   divide_up(step->shape.columns, layout.columns),
                   {},
                   {}};
  for (uint32_t position = 0; position < MAX_SECTOR_PORTS; position++)
    args.places[position] = uint16_t(panel_place(&step->shape, position));
  for (uint32_t pass = 0; pass < sizeof args.passes / sizeof *args.passes; pass++)
    args.passes[pass] = {uint8_t(pass % args.column_passes * layout.columns),
                         uint8_t(pass / args.column_passes * TILE_POSITIONS)};
  return args;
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
