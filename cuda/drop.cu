// The large-scale steps: a thread for each UE or pixel, and for each tile of UEs and sector of the matrix.
#include "cuda/kernel.h"
#include "drop/map.h"
#include "drop/matrix.h"

namespace {

constexpr uint32_t THREADS = 128;

__global__ void __launch_bounds__(THREADS, 4) drop(const __grid_constant__ TappedDropStep step) {
  uint32_t receiver = blockIdx.x * THREADS + threadIdx.x;
  if (receiver < batch_tiles(&step.drop.batch) * TILE_UES)
    drop_receiver(&step, receiver);
}

__global__ void __launch_bounds__(THREADS, 4) map(const __grid_constant__ DropStep step) {
  uint32_t pixel = blockIdx.x * THREADS + threadIdx.x;
  if (pixel < step.batch.ues)
    map_pixel(&step, pixel);
}

// Neighbouring threads add to neighbouring sums.
__global__ void __launch_bounds__(THREADS, 8) matrix(const __grid_constant__ DropStep step, size_t count) {
  size_t at = size_t(blockIdx.x) * THREADS + threadIdx.x;
  if (at < count)
    add_to_matrix(&step, uint32_t(at / step.large_scale.sector_count),
                  uint32_t(at % step.large_scale.sector_count));
}

} // namespace

cudaError_t launch_drop(const TappedDropStep *step, cudaStream_t stream) {
  drop<<<divide_up(batch_tiles(&step->drop.batch) * TILE_UES, THREADS), THREADS, 0, stream>>>(*step);
  return cudaGetLastError();
}

cudaError_t launch_map(const DropStep *step, cudaStream_t stream) {
  map<<<divide_up(step->batch.ues, THREADS), THREADS, 0, stream>>>(*step);
  return cudaGetLastError();
}

cudaError_t launch_matrix(const DropStep *step, cudaStream_t stream) {
  size_t count = size_t(batch_tiles(&step->batch)) * step->large_scale.sector_count;
  matrix<<<uint32_t((count + THREADS - 1) / THREADS), THREADS, 0, stream>>>(*step, count);
  return cudaGetLastError();
}
