// The heavy backend's cluster channel: a thread's layer and covariance are register arrays with compile-time
// indices.
#include "cuda/cluster_plain.cuh"

namespace {

constexpr int WIDTH = 4;

// For UEs of up to PORTS ports.
template <uint32_t PORTS> class RegisterSums {
public:
  DEVICE explicit RegisterSums(const ClusterStep &step) : step(step), ports(step.spatial.rules.ue.ports) {}

  DEVICE void hear(const Whole *channel, uint32_t place, uint32_t layer, float link_amplitude,
                   float layer_amplitude) {
    uint32_t sector_ports = padded_ports(&step.spatial.rules);
    memset(heard, 0, sizeof heard);
#pragma unroll PORTS == 8 ? 1 : 2
    for (uint32_t port = 0; port < sector_ports; port += 4) {
      uint4 weights = four_weights(step, place, port, layer);
#pragma unroll
      for (uint32_t i = 0; i < PORTS; i++)
        if (i < ports)
          heard[i] = add_ports(channel + (i * sector_ports + port), weights, heard[i]);
    }
#pragma unroll
    for (uint32_t i = 0; i < PORTS; i++)
      heard[i] = received_layer(heard[i], link_amplitude, layer_amplitude);
  }

  DEVICE void add_layer() {
#pragma unroll
    for (uint32_t entry = 0; entry < PORTS * PORTS; entry++)
      sums[entry] = add_outer_product(sums[entry], heard[entry / PORTS], heard[entry % PORTS],
                                      entry / PORTS < entry % PORTS);
  }

  DEVICE void store_covariance(float *packed, uint32_t mask) const {
#pragma unroll
    for (uint32_t entry = 0; entry < PORTS * PORTS; entry++) {
      float sum = add_layer_lanes(sums[entry], mask, 1);
      if (threadIdx.x == 0 && entry / PORTS < ports && entry % PORTS < ports)
        packed[entry / PORTS * ports + entry % PORTS] = sum;
    }
  }

  DEVICE void store_layer(Complex *stored) const {
#pragma unroll
    for (uint32_t i = 0; i < PORTS; i++)
      if (i < ports)
        stored[i] = heard[i];
  }

private:
  const ClusterStep &step;
  uint32_t ports;
  Complex heard[PORTS];
  float sums[PORTS * PORTS] = {};
};

__global__ void __launch_bounds__(BLOCK_THREADS, 2) fade(const __grid_constant__ FadeArgs args) {
  fade_link<WIDTH>(args);
}

template <uint32_t PORTS>
__global__ void __launch_bounds__(BLOCK_THREADS, 1)
    apply_precoders(const __grid_constant__ ClusterStep step) {
  apply_in_lanes<RegisterSums<PORTS>>(step);
}

cudaError_t launch_fade(const FadeStep *step, const Launch *launch) {
  return launch_plain_fading<WIDTH>(fade, step, launch);
}

cudaError_t launch_precoders(const ClusterStep *step, const Launch *launch) {
  uint32_t ports = step->spatial.rules.ue.ports;
  return launch_in_lanes(ports <= 2   ? apply_precoders<2>
                         : ports <= 4 ? apply_precoders<4>
                                      : apply_precoders<8>,
                         0, step, launch);
}

} // namespace

const ClusterVariant heavy_clusters = {launch_fade, launch_precoders, nullptr};
