// The MAC layer's phases, a block for each sector of each drop.
#include "cuda/kernel.h"
#include "cuda/launch.cuh"
#include "schedule/phases.h"

namespace {

// Small groups waste fewer threads; large ones finish sooner, which counts when sectors are too few to fill a
// GPU.
constexpr uint32_t SMALL_GROUP = 96, MIDDLE_GROUP = 256, LARGE_GROUP = 640;
constexpr uint32_t STAGED_UES = 32;

struct BlockMemory {
  Scratch scratch;
  UeState ues[STAGED_UES];
};

DEVICE void copy_ues(UeState *to, const UeState *from, uint32_t count) {
#pragma unroll 2
  for (uint32_t i = threadIdx.x; i < count * (sizeof(UeState) / sizeof(uint4)); i += blockDim.x)
    reinterpret_cast<uint4 *>(to)[i] = reinterpret_cast<const uint4 *>(from)[i];
}

// Runs `work` on the block's cell. Its UEs are read and written many times, so they move to shared memory if
// they fit.
template <class Work> DEVICE void with_cell(const MacStep &step, Work work) {
  __shared__ BlockMemory memory;
  await_earlier_kernels();
  Cell cell = open_cell(&step, blockIdx.x, ThreadGroup{threadIdx.x, blockDim.x}, &memory.scratch);
  UeState *home = cell.ues;
  uint32_t staged = cell.ue_count <= STAGED_UES ? cell.ue_count : 0;
  copy_ues(memory.ues, home, staged);
  __syncthreads();
  cell.ues = staged ? memory.ues : home;
  work(cell);
  __syncthreads();
  copy_ues(home, memory.ues, staged);
}

template <Phase PHASE>
__global__ void __launch_bounds__(LARGE_GROUP, 1) mac_phase(const __grid_constant__ MacStep step) {
  with_cell(step, [](const Cell &cell) { run_in_cell(&cell, PHASE); });
}

// Brings what the scheduler will read to the L2 cache, which many drops overflow.
DEVICE void prefetch_reports(const Cell &cell) {
  auto prefetch = [](const void *address) { asm volatile("prefetch.global.L2 [%0];" ::"l"(address)); };
  for (uint32_t local_ue = threadIdx.x / 8; local_ue < cell.ue_count; local_ue += blockDim.x / 8) {
    prefetch(current_process(&cell, local_ue));
    for (uint32_t rb = threadIdx.x % 8 * 8; rb < cell.rules->rbs; rb += 64)
      prefetch(cell.step->channel.unit_sinr + ue_at(&cell, cell.ues[local_ue].ue) * cell.rules->rbs + rb);
  }
  if (4 * threadIdx.x < cell.rules->rbs)
    prefetch(current_soft_buffers(&cell) + 4 * threadIdx.x);
}

__global__ void __launch_bounds__(LARGE_GROUP, 1)
    receive_and_schedule(const __grid_constant__ MacStep ending, const __grid_constant__ MacStep next) {
  // Without the tests for actions, the scheduler is shorter.
  __builtin_assume(!next.actions.weights), __builtin_assume(!next.actions.owners),
      __builtin_assume(!next.actions.relative_power);
  with_cell(ending, [&](const Cell &cell) {
    Cell later = cell;
    later.step = &next;
    if (blockDim.x == SMALL_GROUP)
      prefetch_reports(later);
    receive_cell(&cell);
    __syncthreads();
    schedule_cell(&later);
  });
}

uint32_t group_size(const MacStep *step, const Launch *launch) {
  size_t cells = cell_count(step);
  return cells <= launch->multiprocessors       ? LARGE_GROUP
         : cells <= 4 * launch->multiprocessors ? MIDDLE_GROUP
                                                : SMALL_GROUP;
}

} // namespace

cudaError_t launch_phase(const MacStep *step, Phase phase, const Launch *launch) {
  constexpr void (*kernels[])(MacStep) = {mac_phase<PHASE_START>,       mac_phase<PHASE_SCHEDULE>,
                                          mac_phase<PHASE_RECEIVE>,     mac_phase<PHASE_FINISH>,
                                          mac_phase<PHASE_OBSERVE>,     mac_phase<PHASE_CHECK>,
                                          mac_phase<PHASE_ADD_FURTHER>, mac_phase<PHASE_KEEP_REPORT>};
  return launch_early(kernels[phase], uint32_t(cell_count(step)),
                      phase == PHASE_START ? 1 : group_size(step, launch), 0, launch, *step);
}

cudaError_t launch_receive_and_schedule(const MacStep *ending, const MacStep *next, const Launch *launch) {
  return launch_early(receive_and_schedule, uint32_t(cell_count(next)), group_size(next, launch), 0, launch,
                      *ending, *next);
}
