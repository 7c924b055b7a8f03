// The interference matrix.
#include "cuda/kernel.h"
#include "drop/matrix.h"

namespace {

constexpr uint32_t THREADS = 128, SMALL_THREADS = 1024, SMALL_SECTORS = 110, TASK_SECTORS = 16;

// A thread for each tile of UEs and sector, so that neighbouring threads add to neighbouring sums.
__global__ void __launch_bounds__(THREADS, 8) matrix(const __grid_constant__ DropStep step, size_t count) {
  size_t at = size_t(blockIdx.x) * THREADS + threadIdx.x;
  if (at < count)
    add_to_matrix(&step, uint32_t(at / step.large_scale.sector_count),
                  uint32_t(at % step.large_scale.sector_count));
}

// With few sectors, all threads would meet on the same sums. So a block first adds up their low 32 bits in
// shared memory. A warp's task is a tile of UEs and a few interferers.
__global__ void __launch_bounds__(SMALL_THREADS, 1)
    small_matrix(const __grid_constant__ DropStep step, uint32_t sectors, uint32_t tasks) {
  extern __shared__ uint32_t sums[];
  const uint32_t tile_ue = threadIdx.x % TILE_UES, parts = divide_up(sectors, TASK_SECTORS);
  for (uint32_t at = threadIdx.x; at < sectors * sectors; at += SMALL_THREADS)
    sums[at] = 0;
  __syncthreads();
  for (uint32_t task = threadIdx.x / TILE_UES * gridDim.x + blockIdx.x; task < tasks;
       task += gridDim.x * (SMALL_THREADS / TILE_UES)) {
    uint32_t tile = task / parts, first = task % parts * TASK_SECTORS,
             victim = matrix_victim(&step, tile, tile_ue);
    if (victim >= sectors)
      continue;
    float signal = *received_snr(&step, tile, victim, tile_ue), heard[TASK_SECTORS];
#pragma unroll
    for (uint32_t i = 0; i < TASK_SECTORS; i++)
      heard[i] = *received_snr(&step, tile, min_u32(first + i, sectors - 1), tile_ue);
#pragma unroll
    for (uint32_t i = 0; i < TASK_SECTORS; i++) {
      uint32_t units = matrix_units(heard[i], signal), at = victim * sectors + first + i;
      if (first + i < sectors && first + i != victim && atomicAdd(&sums[at], units) > ~units)
        atomic_add(&step.matrix[at], uint64_t(1) << 32);
    }
  }
  __syncthreads();
  for (uint32_t at = threadIdx.x; at < sectors * sectors; at += SMALL_THREADS)
    if (sums[at])
      atomic_add(&step.matrix[at], sums[at]);
}

} // namespace

cudaError_t launch_matrix(const DropStep *step, const Launch *launch) {
  uint32_t sectors = step->large_scale.aggressors.first_sector, tiles = batch_tiles(&step->batch);
  size_t count = size_t(tiles) * step->large_scale.sector_count;
  if (sectors <= SMALL_SECTORS) {
    uint32_t tasks = tiles * divide_up(sectors, TASK_SECTORS);
    small_matrix<<<min_u32(tasks, launch->multiprocessors), SMALL_THREADS,
                   sectors * sectors * sizeof(uint32_t), launch->stream>>>(*step, sectors, tasks);
  } else {
    matrix<<<uint32_t((count + THREADS - 1) / THREADS), THREADS, 0, launch->stream>>>(*step, count);
  }
  return cudaGetLastError();
}
