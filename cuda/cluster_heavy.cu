// The heavy backend's cluster channel: a thread's layer and covariance are register arrays with compile-time
// indices.
#include "cuda/cluster_float_fading.cuh"
#include "cuda/cluster_float_receiver.cuh"

namespace {

// A thread takes all COLUMNS of one tap at one position, and keeps its rays' steering phasors for all slots.
template <int COLUMNS> class RegisterTaps {
public:
  DEVICE RegisterTaps(const FadeArgs &args, const Pass &pass, uint32_t taps) {
#pragma unroll
    for (uint32_t ray = 0; ray < CLUSTER_RAYS; ray++)
      steering[ray] = pack_whole(steering_phasor(args, pass, min_u32(own_tap(), taps - 1), ray));
  }

  DEVICE void sum(const FadeArgs &args, const Pass &, uint32_t taps) {
    if (own_tap() < taps)
      sum_rays<COLUMNS, CLUSTER_RAYS>(args, own_tap(), [&](uint32_t ray) {
        asm volatile("" : "+r"(steering[ray])); // or the compiler would keep them unpacked, and spill
        return unpack_whole(steering[ray]);
      });
  }

private:
  static DEVICE uint32_t own_tap() {
    return threadIdx.x / TILE_POSITIONS;
  }

  Whole steering[CLUSTER_RAYS];
};

template <int COLUMNS>
__global__ void __launch_bounds__(BLOCK_THREADS, TIGHT_BLOCKS) fade(const __grid_constant__ FadeArgs args) {
  fade_link<RegisterTaps<COLUMNS>>(args);
}

cudaError_t launch_fade(const FadeStep *step, const Launch *launch) {
  FadeArgs args = plain_fade_args(PASS_COLUMNS, PASS_COLUMNS / 2, step, launch);
  return launch_plain_fading(
      args.layout.columns == PASS_COLUMNS ? fade<PASS_COLUMNS> : fade<PASS_COLUMNS / 2>, args, launch);
}

// A template, so that only the chosen kernels are compiled. Eight ports need all the registers that a thread
// can have.
template <Memory MEMORY = TECHNIQUES.accumulators>
cudaError_t launch_precoders(const ClusterStep *step, const Launch *launch) {
  constexpr int REGISTERS = TECHNIQUES.receiver_registers;
  uint32_t ports = step->spatial.rules.ue.ports;
  if constexpr (MEMORY == Memory::SHARED)
    return launch_with_shared_sums<REGISTERS>(step, launch);
  else
    return launch_in_lanes(ports <= 2   ? apply_precoders<RegisterSums<2>, REGISTERS>
                           : ports <= 4 ? apply_precoders<RegisterSums<4>, REGISTERS>
                                        : apply_precoders<RegisterSums<8>, 256>,
                           0, step, launch);
}

} // namespace

const ClusterVariant heavy_clusters = {launch_fade, launch_precoders<>, nullptr};
