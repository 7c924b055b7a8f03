// The products H W on tensor cores, and the interference's covariance.
#pragma once

#include "cuda/cluster_tensor_product.cuh"

namespace {

constexpr uint32_t LINKS_AHEAD = 4;

DEVICE uint32_t lane_group() {
  return threadIdx.x / 4;
}
DEVICE uint32_t quarter() {
  return threadIdx.x % 4;
}

// In bytes, from one sector or link to the next. The host works them out, so that they take no registers.
struct Strides {
  uint32_t precoder, transmission, channel;
};

// H W for one UE and subband. A product's rows are the 16 layers, its columns the two parts of 4 UE ports,
// and its terms the sector's ports. Thread (g, c) ends with layers g and g + 8 at UE port c of each tile.
template <int CHUNKS, int TILES> class Hearing {
public:
  struct Channel {
    uint4 words[TILES][CHUNKS];
  };

  // A port that does not exist reads another's H. Its precoder is 0, or its result unused.
  DEVICE Hearing(const ClusterStep &step, const Strides &strides, uint32_t at, uint32_t subband)
      : strides(strides), order(lane_group() % 2 ? 0x1032 : 0x3210), sign(lane_group() % 2 ? 0 : 0x80000000u),
        chunks(divide_up(padded_ports(&step.spatial.rules), PORT_CHUNK)),
        precoders(reinterpret_cast<const char *>(
            sector_precoder(&step.spatial, cell_of(&step, at, 0), subband) + 4 * threadIdx.x)),
        amplitudes(reinterpret_cast<const char *>(
            transmission(&step, cell_of(&step, at, 0), subband)->amplitude + lane_group())) {
    uint32_t ports = padded_ports(&step.spatial.rules);
#pragma unroll
    for (int i = 0; i < TILES * CHUNKS; i++)
      offsets[i] = min_u32(4 * (i / CHUNKS) + lane_group() / 2, step.spatial.rules.ue.ports - 1) * ports +
                   min_u32(PORT_CHUNK * (i % CHUNKS) + 4 * quarter(), ports - 4);
  }

  DEVICE Channel load(const Whole *row) const {
    Channel channel;
#pragma unroll
    for (int i = 0; i < TILES * CHUNKS; i++)
      channel.words[i / CHUNKS][i % CHUNKS] = __ldcs(reinterpret_cast<const uint4 *>(row + offsets[i]));
    return channel;
  }

  DEVICE void prefetch(const Whole *row) const {
#pragma unroll
    for (int i = 0; i < TILES * CHUNKS; i++)
      asm volatile("prefetch.global.L2 [%0];" ::"l"(row + offsets[i]));
  }

  DEVICE void hear(const Channel &channel, LinkGain gain, Complex (&heard)[2][TILES]) const {
    const uint4 *precoder =
        reinterpret_cast<const uint4 *>(precoders + size_t(gain.sector) * strides.precoder);
    const float *amplitude =
        reinterpret_cast<const float *>(amplitudes + size_t(gain.sector) * strides.transmission);
    auto column = [&](Whole word) { return __byte_perm(word, 0, order) ^ sign; };
    Sums sums[TILES] = {};
#pragma unroll
    for (uint32_t chunk = 0; chunk < CHUNKS; chunk++) {
      if (chunk == 3 && chunks == 3)
        break;
      uint4 low = __ldg(precoder + 64 * chunk), high = __ldg(precoder + 64 * chunk + 32);
#pragma unroll
      for (int tile = 0; tile < TILES; tile++) {
        const uint4 &own = channel.words[tile][chunk];
        multiply(sums[tile], low, column(own.x), column(own.y));
        multiply(sums[tile], high, column(own.z), column(own.w));
      }
    }
#pragma unroll
    for (int half = 0; half < 2; half++)
#pragma unroll
      for (int tile = 0; tile < TILES; tile++)
        heard[half][tile] = received_layer(complex_of(sums[tile].at[2 * half], sums[tile].at[2 * half + 1]),
                                           gain.amplitude, __ldg(amplitude + LAYER_LANES * half));
  }

  DEVICE const Whole *later_link(const Whole *row, uint32_t links) const {
    return reinterpret_cast<const Whole *>(reinterpret_cast<const char *>(row) +
                                           size_t(links) * strides.channel);
  }

private:
  const Strides &strides;
  uint32_t order, sign, chunks;
  const char *precoders, *amplitudes; // of sector 0
  uint32_t offsets[TILES * CHUNKS];
};

// Thread (g, c) has lane g of the covariance's rows c and c + 4. The next link's H is on its way meanwhile.
template <int CHUNKS, int TILES>
DEVICE void sum_covariance(const ClusterStep &step, const Hearing<CHUNKS, TILES> &hearing, uint32_t at,
                           uint32_t subband) {
  uint32_t left = step.shape.links - 1;
  const Whole *row = channel_row(&step, at, subband_row(&step.shape, min_u32(1, left), subband));
  const LinkGain *gains = step.links.gains + size_t(at) * step.shape.links + min_u32(1, left);
  float sums[TILES][4 * TILES] = {};
  auto channel = hearing.load(row);
  LinkGain gain = *gains;
#pragma unroll 1
  for (; left > 0; left--) {
    Complex heard[2][TILES];
    hearing.hear(channel, gain, heard);
    if (left > 1) {
      channel = hearing.load(row = hearing.later_link(row, 1));
      gain = *++gains;
    }
    if (left > LINKS_AHEAD)
      hearing.prefetch(hearing.later_link(row, LINKS_AHEAD - 1));
#pragma unroll
    for (int half = 0; half < 2; half++)
#pragma unroll
      for (uint32_t other = 0; other < 4 * TILES; other++) {
        Complex value = heard[half][other / 4];
        if (other % 4)
          value = complex_of(__shfl_xor_sync(~0u, value.re, other % 4),
                             __shfl_xor_sync(~0u, value.im, other % 4));
#pragma unroll
        for (uint32_t tile = 0; tile < TILES; tile++) {
          bool above =
              tile != other / 4 ? tile < other / 4 : other % 4 && !(quarter() & (other % 4 == 1 ? 1 : 2));
          sums[tile][other] = add_outer_product(sums[tile][other], heard[half][tile], value, above);
        }
      }
  }
  uint32_t ports = step.spatial.rules.ue.ports;
#pragma unroll
  for (uint32_t entry = 0; entry < 4 * TILES * TILES; entry++) {
    uint32_t tile = entry / (4 * TILES), other = entry % (4 * TILES), own_row = 4 * tile + quarter(),
             column = other ^ quarter();
    float sum = add_layer_lanes(sums[tile][other], ~0u, 4);
    if (lane_group() == 0 && own_row < ports && column < ports)
      packed_covariance(&step, at, subband)[own_row * ports + column] = sum;
  }
}

template <int CHUNKS, int TILES>
DEVICE void hear_own_sector(const ClusterStep &step, const Hearing<CHUNKS, TILES> &hearing, uint32_t at,
                            uint32_t subband) {
  const SpatialRules &rules = step.spatial.rules;
  RbGroup group = step.spatial.mac.rules.bands.groups[subband];
#pragma unroll 1
  for (uint32_t rb = group.first_rb; rb < uint32_t(group.first_rb) + group.rbs; rb++) {
    Complex heard[2][TILES];
    hearing.hear(hearing.load(channel_row(&step, at, rb)), link_gain(&step, at, 0), heard);
#pragma unroll
    for (uint32_t i = 0; i < 2 * TILES; i++) {
      uint32_t layer = LAYER_LANES * (i % 2) + lane_group(), port = 4 * (i / 2) + quarter();
      if (layer < rules.max_layers && port < rules.ue.ports)
        own_layers(&step, at, rb)[layer * rules.ue.ports + port] = heard[i % 2][i / 2];
    }
  }
}

// A warp is a UE. A block's UEs are on one subband and pass through the sectors together, so they share each
// W.
template <int CHUNKS, int TILES>
__global__ void __launch_bounds__(BLOCK_THREADS, CHUNKS <= 2 && TILES == 1 ? TIGHT_BLOCKS : 1)
    apply_precoders(const __grid_constant__ ClusterStep step, const __grid_constant__ Strides strides) {
  uint32_t subband = blockIdx.y, at = blockIdx.x * WARPS + threadIdx.y;
  if (at >= step_ues(&step))
    return;
  bool granted = is_granted(&step, at, subband);
  Hearing<CHUNKS, TILES> hearing(step, strides, at, subband);
  if (granted || is_reporting(&step, at))
    sum_covariance(step, hearing, at, subband);
  if (granted)
    hear_own_sector(step, hearing, at, subband);
}

} // namespace
