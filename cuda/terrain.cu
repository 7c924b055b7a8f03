// ITU-R P.1812: a thread for each path. A warp's paths start at one mast, so on a map they read the same
// ground.
#include "cuda/kernel.h"
#include "drop/terrain_step.h"

namespace {

constexpr uint32_t THREADS = 128;

__global__ void __launch_bounds__(THREADS, 4) locate(const __grid_constant__ DropStep step) {
  uint32_t at = blockIdx.x * THREADS + threadIdx.x;
  if (at < batch_ues(&step.batch))
    locate_ue(&step, at);
}

__global__ void __launch_bounds__(THREADS, 4)
    trace(const __grid_constant__ DropStep step, uint32_t blocks_per_mast) {
  uint32_t at = blockIdx.x % blocks_per_mast * THREADS + threadIdx.x;
  if (at < batch_ues(&step.batch))
    trace_to_ue(&step, blockIdx.x / blocks_per_mast, at);
}

} // namespace

cudaError_t launch_terrain(const DropStep *step, cudaStream_t stream) {
  uint32_t blocks = divide_up(batch_ues(&step->batch), THREADS);
  locate<<<blocks, THREADS, 0, stream>>>(*step);
  trace<<<blocks * step->large_scale.terrain.mast_count, THREADS, 0, stream>>>(*step, blocks);
  return cudaGetLastError();
}
