// The products H W and the interference's covariance in float32, for lean and heavy. A thread's accumulators
// are in shared memory or in registers.
#pragma once

#include "cuda/cluster_common.cuh"
#include "cuda/techniques.cuh"

namespace {

DEVICE void add_port(Whole channel, Whole first_weight, Whole second_weight, Complex &first,
                     Complex &second) {
  first = multiply_add(unpack_whole(channel), unpack_whole(first_weight), first);
  second = multiply_add(unpack_whole(channel), unpack_whole(second_weight), second);
}

// H W at `PORTS` UE ports from `first` on, for the two layers of this thread's lane. Their weights lie side
// by side, and they share each load of H. A port that does not exist repeats the last. `Entries` is one load
// of H.
template <class Entries, int UNROLL, uint32_t PORTS>
DEVICE void multiply_lane(const ClusterStep &step, const Whole *channel, uint32_t place, uint32_t first,
                          Complex (&sums)[2][PORTS]) {
  const uint32_t sector_ports = padded_ports(&step.spatial.rules);
  const Whole *precoder = step.spatial.state.precoders + size_t(place) * precoder_words(&step.spatial.rules) +
                          precoder_place(0, fresh_thread_x());
  constexpr uint32_t WIDTH = sizeof(Entries) / sizeof(Whole);
#pragma unroll UNROLL
  for (uint32_t port = 0; port < sector_ports; port += WIDTH) {
    uint4 weights[WIDTH / 2];
#pragma unroll
    for (uint32_t k = 0; k < WIDTH; k += 2)
      weights[k / 2] =
          __ldg(reinterpret_cast<const uint4 *>(precoder + precoder_place(port, 0) + precoder_place(k, 0)));
#pragma unroll
    for (uint32_t i = 0; i < PORTS; i++) {
      Entries loaded = __ldg(reinterpret_cast<const Entries *>(
          channel + (min_u32(first + i, step.spatial.rules.ue.ports - 1) * sector_ports + port)));
      Whole entries[WIDTH];
      memcpy(entries, &loaded, sizeof loaded);
#pragma unroll
      for (uint32_t k = 0; k < WIDTH; k += 2) {
        add_port(entries[k], weights[k / 2].x, weights[k / 2].y, sums[0][i], sums[1][i]);
        add_port(entries[k + 1], weights[k / 2].z, weights[k / 2].w, sums[0][i], sums[1][i]);
      }
    }
  }
}

DEVICE uint32_t own_ue() {
  return blockIdx.x * blockDim.y + fresh_thread_y();
}

// A UE's lanes share the work.
DEVICE void prefetch_row(const ClusterStep &step, uint32_t row) {
#pragma unroll 1
  for (uint32_t word = 8 * fresh_thread_x(); word < channel_entries(&step.shape); word += 8 * LAYER_LANES)
    asm volatile("prefetch.global.L2 [%0];" ::"l"(channel_row(&step, own_ue(), row) + word));
}

// For UEs of up to PORTS ports.
template <uint32_t PORTS> class RegisterSums {
public:
  static constexpr int LAYER_UNROLL = 2,
                       ENTRY_UNROLL = TECHNIQUES.accumulators == Memory::LOCAL ? 1 : PORTS * PORTS;

  DEVICE explicit RegisterSums(const ClusterStep &step) : step(step), ports(step.spatial.rules.ue.ports) {}

  DEVICE void multiply(uint32_t row, uint32_t place) {
    memset(heard, 0, sizeof heard);
    multiply_lane<uint4, PORTS == 8 ? 1 : 2>(step, channel_row(&step, own_ue(), row), place, 0, heard);
  }

  DEVICE void scale(uint32_t half, float link_amplitude, float layer_amplitude) {
#pragma unroll
    for (uint32_t i = 0; i < PORTS; i++)
      heard[half][i] = received_layer(heard[half][i], link_amplitude, layer_amplitude);
  }

  DEVICE void add_layer(uint32_t half) {
#pragma unroll
    for (uint32_t entry = 0; entry < PORTS * PORTS; entry++)
      sums[entry] = add_outer_product(sums[entry], heard[half][entry / PORTS], heard[half][entry % PORTS],
                                      entry / PORTS < entry % PORTS);
  }

  // One loop with an index that is known only at run time moves all the sums to local memory.
  DEVICE void store_covariance(float *packed, uint32_t mask) const {
#pragma unroll ENTRY_UNROLL
    for (uint32_t entry = 0; entry < PORTS * PORTS; entry++) {
      float sum = add_layer_lanes(sums[entry], mask, 1);
      if (threadIdx.x == 0 && entry / PORTS < ports && entry % PORTS < ports)
        packed[entry / PORTS * ports + entry % PORTS] = sum;
    }
  }

  DEVICE void store_layer(uint32_t half, Complex *stored) const {
#pragma unroll
    for (uint32_t i = 0; i < PORTS; i++)
      if (i < ports)
        stored[i] = heard[half][i];
  }

private:
  const ClusterStep &step;
  uint32_t ports;
  Complex heard[2][PORTS];
  float sums[PORTS * PORTS] = {};
};

// [value][thread]: the two parts of two layers at each port, and then the covariance.
class SharedSums {
public:
  static constexpr int LAYER_UNROLL = 1;

  DEVICE explicit SharedSums(const ClusterStep &step) : step(step) {
    for (uint32_t entry = 0; entry < ports() * ports(); entry++)
      sum_at(entry) = 0.0f;
  }

  DEVICE void multiply(uint32_t row, uint32_t place) {
#pragma unroll 1
    for (uint32_t i = 0; i < ports(); i++) {
      Complex sums[2][1] = {};
      multiply_lane<uint2, 1>(step, channel_row(&step, own_ue(), row), place, i, sums);
      heard(0, i) = sums[0][0];
      heard(1, i) = sums[1][0];
    }
  }

  DEVICE void scale(uint32_t half, float link_amplitude, float layer_amplitude) {
#pragma unroll 1
    for (uint32_t i = 0; i < ports(); i++)
      heard(half, i) = received_layer(heard(half, i), link_amplitude, layer_amplitude);
  }

  DEVICE void add_layer(uint32_t half) {
#pragma unroll 1
    for (uint32_t row = 0; row < ports(); row++) {
      Complex own = heard(half, row);
#pragma unroll 1
      for (uint32_t column = 0; column < ports(); column++) {
        float &sum = sum_at(row * ports() + column);
        sum = add_outer_product(sum, own, heard(half, column), row < column);
      }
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

  DEVICE void store_layer(uint32_t half, Complex *stored) {
#pragma unroll 1
    for (uint32_t i = 0; i < ports(); i++)
      stored[i] = heard(half, i);
  }

private:
  DEVICE uint32_t ports() const {
    return step.spatial.rules.ue.ports;
  }
  static DEVICE uint32_t own_index(uint32_t value) {
    return (value * blockDim.y + fresh_thread_y()) * LAYER_LANES + fresh_thread_x();
  }
  static DEVICE Complex &heard(uint32_t half, uint32_t port) {
    return shared_at<Complex>(0)[own_index(2 * port + half)];
  }
  DEVICE float &sum_at(uint32_t entry) const {
    return shared_at<float>(0)[own_index(4 * ports() + entry)];
  }

  const ClusterStep &step;
};

// Calls `use` with each layer of this thread's lane. `Sums` holds those layers, and the thread's covariance.
template <class Sums, class Use>
DEVICE void hear_lane(const ClusterStep &step, Sums &sums, uint32_t link, uint32_t subband, uint32_t row,
                      Use use) {
  uint32_t place = uint32_t(cell_subband(
      &step.spatial, cell_of(&step, own_ue(), link_gain(&step, own_ue(), link).sector), subband));
  sums.multiply(row, place);
  const Transmission &sent = step.spatial.state.transmissions[place];
#pragma unroll Sums::LAYER_UNROLL
  for (uint32_t half = 0; half < 2; half++) {
    uint32_t layer = fresh_thread_x() + half * LAYER_LANES;
    if (layer < sent.layers) {
      sums.scale(half, link_gain(&step, own_ue(), link).amplitude, sent.amplitude[layer]);
      use(half, layer);
    }
  }
}

// The modulo index, x, is the lane of layers, and y is the UE. The grid's y is a subband, for the other
// sectors, or after those an RB, for the UE's own.
template <class Sums> DEVICE void apply_in_lanes(const ClusterStep &step) {
  if (own_ue() >= step_ues(&step))
    return;
  Sums sums(step);
  if (blockIdx.y >= step.shape.subbands) {
    uint32_t rb = blockIdx.y - step.shape.subbands, subband = group_of_rb(&step.spatial.mac.rules, rb);
    if (is_granted(&step, own_ue(), subband))
      hear_lane(step, sums, 0, subband, rb, [&](uint32_t half, uint32_t layer) {
        sums.store_layer(half, own_layers(&step, own_ue(), rb) + layer * step.spatial.rules.ue.ports);
      });
  } else if (is_granted(&step, own_ue(), blockIdx.y) || is_reporting(&step, own_ue())) {
    for (uint32_t link = 1; link < step.shape.links; link++) {
      if (link + 1 < step.shape.links)
        prefetch_row(step, subband_row(&step.shape, link + 1, blockIdx.y));
      hear_lane(step, sums, link, blockIdx.y, subband_row(&step.shape, link, blockIdx.y),
                [&](uint32_t half, uint32_t) { sums.add_layer(half); });
    }
    sums.store_covariance(packed_covariance(&step, own_ue(), blockIdx.y),
                          0xffu << threadIdx.y % 4 * LAYER_LANES);
  }
}

constexpr uint32_t LANE_THREADS = 128, SM_REGISTERS = 65536;

// The cap is at least 64 where the tight limits do not hold. No template argument may depend on that, as the
// host must find each architecture's kernel under one name.
template <class Sums, int REGISTERS>
__global__ void __launch_bounds__(LANE_THREADS,
                                  SM_REGISTERS / LANE_THREADS /
                                      (REGISTERS < 64 / TIGHT_BLOCKS ? 64 / TIGHT_BLOCKS : REGISTERS))
    apply_precoders(const __grid_constant__ ClusterStep step) {
  apply_in_lanes<Sums>(step);
}

// A block has fewer UEs where their shared memory would not fit.
inline cudaError_t launch_in_lanes(void (*kernel)(ClusterStep), uint32_t thread_bytes,
                                   const ClusterStep *step, const Launch *launch) {
  uint32_t ues = LANE_THREADS / LAYER_LANES;
  while (ues > 4 && ues * LAYER_LANES * thread_bytes > launch->shared_limit)
    ues /= 2;
  return launch_kernel(kernel, dim3(divide_up(step_ues(step), ues), step->shape.subbands + step->shape.rbs),
                       dim3(LAYER_LANES, ues), ues * LAYER_LANES * thread_bytes, launch, *step);
}

template <int REGISTERS> cudaError_t launch_with_shared_sums(const ClusterStep *step, const Launch *launch) {
  auto kernel = apply_precoders<SharedSums, REGISTERS>;
  uint32_t ports = step->spatial.rules.ue.ports;
  // The L1 cache, which has the rest, holds the rows of H in use.
  cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout, 50);
  return launch_in_lanes(kernel, (4 + ports) * ports * sizeof(float), step, launch);
}

} // namespace
