// Cross-links, leakage, victim receivers and snapshots: a thread for each task of a phase.
#include "cuda/kernel.h"

#include <utility>

namespace {

constexpr uint32_t THREADS = 128;

template <CoexistencePhase PHASE>
__global__ void __launch_bounds__(THREADS, 4) coexistence(const __grid_constant__ CoexistenceStep step) {
  size_t task = size_t(blockIdx.x) * THREADS + threadIdx.x;
  if (task < coexistence_tasks(&step, PHASE))
    run_coexistence_task(&step, PHASE, task);
}

template <int... PHASES> auto kernel_of(CoexistencePhase phase, std::integer_sequence<int, PHASES...>) {
  constexpr void (*kernels[])(CoexistenceStep) = {coexistence<CoexistencePhase(PHASES)>...};
  return kernels[phase];
}

} // namespace

cudaError_t launch_coexistence(const CoexistenceStep *step, CoexistencePhase phase, cudaStream_t stream) {
  auto kernel = kernel_of(phase, std::make_integer_sequence<int, COEXISTENCE_PHASES>());
  kernel<<<uint32_t((coexistence_tasks(step, phase) + THREADS - 1) / THREADS), THREADS, 0, stream>>>(*step);
  return cudaGetLastError();
}
