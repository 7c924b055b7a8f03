// The drop step, a thread for each UE.
#include "cuda/kernel.h"

namespace {

constexpr uint32_t THREADS = 128;

__global__ void __launch_bounds__(THREADS) drop(const __grid_constant__ DropStep step) {
  uint32_t receiver = blockIdx.x * THREADS + threadIdx.x;
  if (receiver < batch_tiles(&step.batch) * TILE_UES)
    drop_receiver(&step, receiver);
}

} // namespace

cudaError_t launch_drop(const DropStep *step, cudaStream_t stream) {
  drop<<<divide_up(batch_tiles(&step->batch) * TILE_UES, THREADS), THREADS, 0, stream>>>(*step);
  return cudaGetLastError();
}
