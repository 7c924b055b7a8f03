// The drop step of the cluster channel.
#include "cuda/cluster_common.cuh"

namespace {

// With fewer registers, as many groups of rays fit an SM as its shared memory holds.
template <DropPhase PHASE>
__global__ void __launch_bounds__(PHASE == DROP_LINKS ? LINK_THREADS : PHASE_THREADS,
                                  PHASE == DROP_LINKS       ? 3 + TIGHT_BLOCKS
                                  : PHASE == DROP_RAY_GAINS ? 1 + TIGHT_BLOCKS
                                                            : 2)
    drop_phase(const __grid_constant__ ClusterDropStep step) {
  run_tasks<ClusterDropStep, DropPhase, drop_phase_shape>(
      step, PHASE, [&](size_t task, ThreadGroup threads, void *scratch) {
        run_drop_phase(&step, PHASE, task, threads, scratch);
      });
}

} // namespace

cudaError_t launch_drop_phase(const ClusterDropStep *step, DropPhase phase, const Launch *launch) {
  constexpr void (*kernels[DROP_PHASES])(ClusterDropStep) = {drop_phase<DROP_RAY_GAINS>,
                                                             drop_phase<DROP_ATTACH>, drop_phase<DROP_LINKS>,
                                                             drop_phase<DROP_SINGULAR_VALUES>};
  return launch_tasks(kernels[phase], step, drop_phase_shape(step, phase), launch);
}
