// The phases of a slot with the cluster channel, which all GPU backends share.
#include "cuda/cluster_common.cuh"

#include <utility>

namespace {

// The blocks that an SM must hold, which caps the registers.
template <SlotPhase PHASE>
constexpr int LEAST_BLOCKS = PHASE == SLOT_PAIR || PHASE == SLOT_UPLINK_COVARIANCE ? 3
                             : PHASE == SLOT_REPORT                                ? TIGHT_BLOCKS
                             : PHASE == SLOT_SETTLE                                ? 1
                                                                                   : 2;

template <SlotPhase PHASE>
__global__ void __launch_bounds__(PHASE == SLOT_SETTLE ? SETTLING_THREADS : PHASE_THREADS,
                                  LEAST_BLOCKS<PHASE>) slot_phase(const __grid_constant__ ClusterStep step) {
  run_tasks<ClusterStep, SlotPhase, slot_phase_shape>(step, PHASE,
                                                      [&](size_t task, ThreadGroup threads, void *scratch) {
                                                        run_slot_phase(&step, PHASE, task, threads, scratch);
                                                      });
}

template <int... PHASES> auto kernel_of(SlotPhase phase, std::integer_sequence<int, PHASES...>) {
  constexpr void (*kernels[])(ClusterStep) = {slot_phase<SlotPhase(PHASES)>...};
  return kernels[phase];
}

} // namespace

cudaError_t launch_slot_phase(const ClusterStep *step, SlotPhase phase, const Launch *launch) {
  return launch_tasks(kernel_of(phase, std::make_integer_sequence<int, SLOT_PHASES>()), step,
                      slot_phase_shape(step, phase), launch);
}
