// The closed loop's phases, a block for each sector of each drop.
#include "cuda/kernel.h"
#include "loop/phases.h"

namespace {

constexpr uint32_t TEAM_THREADS = 64;

template <Phase PHASE>
__global__ void __launch_bounds__(TEAM_THREADS, 10) serve_cell(const __grid_constant__ LoopStep step) {
  __shared__ Scratch scratch;
  run_phase(&step, PHASE, blockIdx.x, Team{threadIdx.x, blockDim.x}, &scratch);
}

} // namespace

cudaError_t launch_phase(const LoopStep *step, Phase phase, cudaStream_t stream) {
  constexpr void (*kernels[])(LoopStep) = {serve_cell<PHASE_START>, serve_cell<PHASE_SCHEDULE>,
                                           serve_cell<PHASE_SETTLE>, serve_cell<PHASE_FINISH>};
  kernels[phase]<<<uint32_t(cell_count(step)), phase == PHASE_START ? 1 : TEAM_THREADS, 0, stream>>>(*step);
  return cudaGetLastError();
}
