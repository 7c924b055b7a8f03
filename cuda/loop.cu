// The closed loop's phases, a block for each sector of each drop.
#include "cuda/kernel.h"
#include "loop/phases.h"

namespace {

// Small teams waste fewer threads; large ones finish sooner, which counts when sectors are too few to fill a
// GPU.
constexpr uint32_t SMALL_TEAM = 64, LARGE_TEAM = 320, FEW_CELLS = 256;

template <Phase PHASE>
__global__ void __launch_bounds__(LARGE_TEAM, 2) serve_cell(const __grid_constant__ LoopStep step) {
  __shared__ Scratch scratch;
  run_phase(&step, PHASE, blockIdx.x, Team{threadIdx.x, blockDim.x}, &scratch);
}

} // namespace

cudaError_t launch_phase(const LoopStep *step, Phase phase, cudaStream_t stream) {
  constexpr void (*kernels[])(LoopStep) = {serve_cell<PHASE_START>, serve_cell<PHASE_SCHEDULE>,
                                           serve_cell<PHASE_SETTLE>, serve_cell<PHASE_FINISH>};
  uint32_t cells = uint32_t(cell_count(step));
  kernels[phase]<<<cells,
                   phase == PHASE_START ? 1
                   : cells <= FEW_CELLS ? LARGE_TEAM
                                        : SMALL_TEAM,
                   0, stream>>>(*step);
  return cudaGetLastError();
}
