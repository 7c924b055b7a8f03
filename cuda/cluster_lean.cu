// The lean backend's cluster channel, in 32 registers: a thread's layer and covariance are in shared memory.
#include "cuda/cluster_plain.cuh"

namespace {

constexpr int WIDTH = 2;

// [value][thread]: the layer's two parts at each port, and then the covariance.
class SharedSums {
public:
  DEVICE explicit SharedSums(const ClusterStep &step) : step(step) {
    for (uint32_t entry = 0; entry < ports() * ports(); entry++)
      sum_at(entry) = 0.0f;
  }

  DEVICE void hear(const Whole *channel, uint32_t place, uint32_t layer, float link_amplitude,
                   float layer_amplitude) {
#pragma unroll 1
    for (uint32_t i = 0; i < ports(); i++) {
      Complex sum = complex_zero();
#pragma unroll 1
      for (uint32_t port = 0; port < padded_ports(&step.spatial.rules); port += 4, channel += 4)
        sum = add_ports(channel, four_weights(step, place, port, layer), sum);
      heard(i) = received_layer(sum, link_amplitude, layer_amplitude);
    }
  }

  DEVICE void add_layer() {
#pragma unroll 1
    for (uint32_t row = 0; row < ports(); row++)
#pragma unroll 1
      for (uint32_t column = 0; column < ports(); column++) {
        float &sum = sum_at(row * ports() + column);
        sum = add_outer_product(sum, heard(row), heard(column), row < column);
      }
  }

  DEVICE void store_covariance(float *packed, uint32_t mask) {
#pragma unroll 1
    for (uint32_t entry = 0; entry < ports() * ports(); entry++) {
      float sum = add_layer_lanes(sum_at(entry), mask, 1);
      if (threadIdx.x == 0)
        packed[entry] = sum;
    }
  }

  DEVICE void store_layer(Complex *stored) {
#pragma unroll 1
    for (uint32_t i = 0; i < ports(); i++)
      stored[i] = heard(i);
  }

private:
  DEVICE uint32_t ports() const {
    return step.spatial.rules.ue.ports;
  }
  static DEVICE uint32_t own_index(uint32_t value) {
    return (value * blockDim.y + fresh_thread_y()) * LAYER_LANES + fresh_thread_x();
  }
  static DEVICE Complex &heard(uint32_t port) {
    return shared_at<Complex>(0)[own_index(port)];
  }
  DEVICE float &sum_at(uint32_t entry) const {
    return shared_at<float>(0)[own_index(2 * ports() + entry)];
  }

  const ClusterStep &step;
};

__global__ void __launch_bounds__(BLOCK_THREADS, 2 * TIGHT_BLOCKS)
    fade(const __grid_constant__ FadeArgs args) {
  fade_link<WIDTH>(args);
}

__global__ void __launch_bounds__(BLOCK_THREADS, 2 * TIGHT_BLOCKS)
    apply_precoders(const __grid_constant__ ClusterStep step) {
  apply_in_lanes<SharedSums>(step);
}

cudaError_t launch_fade(const FadeStep *step, const Launch *launch) {
  return launch_plain_fading<WIDTH>(fade, step, launch);
}

cudaError_t launch_precoders(const ClusterStep *step, const Launch *launch) {
  uint32_t ports = step->spatial.rules.ue.ports;
  return launch_in_lanes(apply_precoders, (2 + ports) * ports * sizeof(float), step, launch);
}

} // namespace

const ClusterVariant lean_clusters = {launch_fade, launch_precoders, nullptr};
