// The lean backend's cluster channel, in 32 registers: a thread's layer and covariance are in shared memory.
#include "cuda/cluster_float_fading.cuh"
#include "cuda/cluster_float_receiver.cuh"

namespace {

constexpr int COLUMNS = 4;

// A thread takes all COLUMNS of one tap at one position, and looks up each steering phasor in each slot.
struct LookedUpTaps {
  DEVICE LookedUpTaps(const FadeArgs &, const Pass &, uint32_t) {}

  static DEVICE void sum(const FadeArgs &args, const Pass &pass, uint32_t taps) {
    uint32_t tap = fresh_thread_x() / TILE_POSITIONS;
    if (tap < taps)
      sum_rays<COLUMNS, 4>(args, tap, [&](uint32_t ray) { return steering_phasor(args, pass, tap, ray); });
  }
};

__global__ void __launch_bounds__(BLOCK_THREADS, 2 * TIGHT_BLOCKS)
    fade(const __grid_constant__ FadeArgs args) {
  fade_link<LookedUpTaps>(args);
}

cudaError_t launch_fade(const FadeStep *step, const Launch *launch) {
  return launch_plain_fading(fade, plain_fade_args(COLUMNS, COLUMNS, step, launch), launch);
}

} // namespace

const ClusterVariant lean_clusters = {launch_fade, launch_with_shared_sums<32>, nullptr};
