// The MAC layer's phases, a block for each sector of each drop.
#include "cuda/kernel.h"
#include "schedule/phases.h"

namespace {

// Small groups waste fewer threads; large ones finish sooner, which counts when sectors are too few to fill a
// GPU.
constexpr uint32_t SMALL_GROUP = 64, LARGE_GROUP = 320, FEW_CELLS = 256;

template <Phase PHASE, bool HAS_ACTIONS = true>
__global__ void __launch_bounds__(LARGE_GROUP, 2) mac_phase(const __grid_constant__ MacStep step) {
  __shared__ Scratch scratch;
  if (!HAS_ACTIONS) // a run's scheduler is 1% faster without the tests for them
    __builtin_assume(!step.actions.weights), __builtin_assume(!step.actions.owners),
        __builtin_assume(!step.actions.relative_power);
  run_phase(&step, PHASE, blockIdx.x, ThreadGroup{threadIdx.x, blockDim.x}, &scratch);
}

} // namespace

cudaError_t launch_phase(const MacStep *step, Phase phase, cudaStream_t stream) {
  constexpr void (*kernels[])(MacStep) = {mac_phase<PHASE_START>,       mac_phase<PHASE_SCHEDULE>,
                                          mac_phase<PHASE_RECEIVE>,     mac_phase<PHASE_FINISH>,
                                          mac_phase<PHASE_OBSERVE>,     mac_phase<PHASE_CHECK>,
                                          mac_phase<PHASE_ADD_FURTHER>, mac_phase<PHASE_KEEP_REPORT>};
  uint32_t cells = uint32_t(cell_count(step));
  bool has_actions = step->actions.weights || step->actions.owners || step->actions.relative_power;
  auto kernel = phase == PHASE_SCHEDULE && !has_actions ? mac_phase<PHASE_SCHEDULE, false> : kernels[phase];
  kernel<<<cells,
           phase == PHASE_START ? 1
           : cells <= FEW_CELLS ? LARGE_GROUP
                                : SMALL_GROUP,
           0, stream>>>(*step);
  return cudaGetLastError();
}
