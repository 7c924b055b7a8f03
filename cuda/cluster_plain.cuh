// The cluster channel's products in float32, for lean and heavy. They differ in how much a thread keeps in
// registers.
#pragma once

#include "cuda/cluster_common.cuh"

namespace {

constexpr uint32_t GROUP_ROWS = 16; // frequencies whose delay phasors are held at once

// Of one slot of one link.
struct Pass {
  uint32_t link, slot, first_column, first_position;
};

// [tap][ray][column]
DEVICE void turn_rays(const FadeArgs &args, const Pass &pass, uint32_t taps) {
  const FadeStep &step = args.step;
  uint32_t shift = __ffs(int(args.layout.columns)) - 1;
  for (uint32_t task = threadIdx.x; task < taps * CLUSTER_RAYS << shift; task += BLOCK_THREADS) {
    uint32_t ray = task >> shift;
    uint32_t column = min_u32(pass.first_column + (task & (args.layout.columns - 1)), step.shape.columns - 1);
    shared_at<Complex>(args.layout.rays)[task] = turned_ray(
        unpack_whole(__ldg(tap_coefficients(&step.links, &step.shape, pass.link, ray / CLUSTER_RAYS, column) +
                           ray % CLUSTER_RAYS)),
        shared_at<Complex>(args.layout.phasors)[phasor_index(
            __ldg(&step.links.phases[size_t(pass.link) * LINK_RAYS + ray].doppler) *
            (step.first_slot + pass.slot))]);
  }
}

// [tap][column][position]. A thread takes WIDTH columns of one tap at one position.
template <int WIDTH> DEVICE void sum_rays(const FadeArgs &args, const Pass &pass, uint32_t taps) {
  uint32_t columns = args.layout.columns, position = threadIdx.x % TILE_POSITIONS;
  uint32_t place = args.places[pass.first_position + position];
  for (uint32_t task = threadIdx.x / TILE_POSITIONS * WIDTH; task < taps * columns;
       task += BLOCK_THREADS / TILE_POSITIONS * WIDTH) {
    uint32_t tap = task / columns;
    const RayPhases *phases = args.step.links.phases + size_t(pass.link) * LINK_RAYS + tap * CLUSTER_RAYS;
    const Complex *rays = shared_at<Complex>(args.layout.rays) + tap * (CLUSTER_RAYS - 1) * columns + task;
    Complex sums[WIDTH] = {};
#pragma unroll WIDTH == 2 ? 1 : 5
    for (uint32_t ray = 0; ray < CLUSTER_RAYS; ray++, rays += columns) {
      Complex steering =
          shared_at<Complex>(args.layout.phasors)[steering_index(__ldg(&phases[ray].steps), place)];
#pragma unroll
      for (int i = 0; i < WIDTH; i += 2) {
        float4 two = *reinterpret_cast<const float4 *>(rays + i);
        sums[i] = multiply_add(complex_of(two.x, two.y), steering, sums[i]);
        sums[i + 1] = multiply_add(complex_of(two.z, two.w), steering, sums[i + 1]);
      }
    }
#pragma unroll
    for (int i = 0; i < WIDTH; i++)
      shared_at<Complex>(args.layout.taps)[(task + i) * TILE_POSITIONS + position] = rounded_tap(sums[i]);
  }
}

// [tap][row]
DEVICE void weigh_delays(const FadeArgs &args, uint32_t link, uint32_t first_row) {
  const LinkTaps *taps = &args.step.links.taps[link];
  LinkRows rows = link_rows(&args.step, link);
  uint32_t tap = threadIdx.x / GROUP_ROWS,
           row = min_u32(first_row + threadIdx.x % GROUP_ROWS, rows.count - 1);
  if (tap < MAX_CLUSTER_TAPS)
    shared_at<Complex>(args.layout.delays)[threadIdx.x] = weighted_phasor(
        taps, tap,
        shared_at<Complex>(args.layout.phasors)[delay_index(taps, tap, __ldg(rows.frequencies + row))]);
}

// A thread takes WIDTH frequencies of one entry.
template <int WIDTH>
DEVICE void sum_taps(const FadeArgs &args, const Pass &pass, uint32_t taps, uint32_t first_row) {
  const LinkShape &shape = args.step.shape;
  uint32_t entries = args.layout.columns * TILE_POSITIONS, entry = threadIdx.x & (entries - 1);
  uint32_t column = pass.first_column + entry / TILE_POSITIONS,
           position = pass.first_position + entry % TILE_POSITIONS;
  if (column >= shape.columns || position >= shape.padded_positions)
    return;
  for (uint32_t row = threadIdx.x / entries * WIDTH; row < GROUP_ROWS;
       row += BLOCK_THREADS / entries * WIDTH) {
    Complex sums[WIDTH] = {};
#pragma unroll WIDTH == 2 ? 1 : 4
    for (uint32_t tap = 0; tap < taps; tap++) {
      Complex faded = shared_at<Complex>(args.layout.taps)[tap * entries + entry];
#pragma unroll
      for (int i = 0; i < WIDTH; i += 2) {
        float4 two = *reinterpret_cast<const float4 *>(shared_at<Complex>(args.layout.delays) +
                                                       tap * GROUP_ROWS + row + i);
        sums[i] = multiply_add(complex_of(two.x, two.y), faded, sums[i]);
        sums[i + 1] = multiply_add(complex_of(two.z, two.w), faded, sums[i + 1]);
      }
    }
    LinkRows rows = link_rows(&args.step, pass.link);
#pragma unroll
    for (uint32_t i = 0; i < WIDTH; i++)
      if (first_row + row + i < rows.count)
        rows.first[pass.slot * args.slot_words +
                   ((first_row + row + i) * args.entries + column * shape.padded_positions + position)] =
            pack_whole(rounded_channel(sums[i]));
  }
}

// The grid's x is the UE and its link, and its y and z the pass. A thread's index divides the taps, then the
// entries.
template <int WIDTH> DEVICE void fade_link(const FadeArgs &args) {
  for (uint32_t i = threadIdx.x; i < PHASORS; i += BLOCK_THREADS)
    shared_at<Complex>(args.layout.phasors)[i] = args.step.tables->phasors[i];
  __syncthreads();
  uint32_t taps = __ldg(&args.step.links.taps[blockIdx.x].count);
  for (Pass pass = {blockIdx.x, 0, blockIdx.y * args.layout.columns, blockIdx.z * TILE_POSITIONS};
       pass.slot < args.step.slots; pass.slot++) {
    turn_rays(args, pass, taps);
    __syncthreads();
    sum_rays<WIDTH>(args, pass, taps);
    for (uint32_t first_row = 0; first_row < link_rows(&args.step, pass.link).count;
         first_row += GROUP_ROWS) {
      weigh_delays(args, pass.link, first_row);
      __syncthreads();
      sum_taps<WIDTH>(args, pass, taps, first_row);
      __syncthreads();
    }
  }
}

template <int WIDTH>
cudaError_t launch_plain_fading(void (*kernel)(FadeArgs), const FadeStep *step, const Launch *launch) {
  constexpr FadeNeeds NEEDS = {PHASORS * sizeof(Complex),
                               GROUP_ROWS * MAX_CLUSTER_TAPS * sizeof(Complex),
                               LINK_RAYS * sizeof(Complex),
                               MAX_CLUSTER_TAPS * TILE_POSITIONS * sizeof(Complex),
                               0,
                               2 * WIDTH,
                               WIDTH};
  FadeArgs args = fade_args(NEEDS, step, launch);
  dim3 grid(step->ues * step->shape.links, args.column_passes,
            divide_up(step->shape.positions, TILE_POSITIONS));
  return launch_kernel(kernel, grid, BLOCK_THREADS, args.layout.bytes, launch, args);
}

// Adds four of the sector's ports to one layer at one UE port.
DEVICE Complex add_ports(const Whole *channel, uint4 precoder, Complex sum) {
  uint4 four = __ldg(reinterpret_cast<const uint4 *>(channel));
  sum = multiply_add(unpack_whole(four.x), unpack_whole(precoder.x), sum);
  sum = multiply_add(unpack_whole(four.y), unpack_whole(precoder.y), sum);
  sum = multiply_add(unpack_whole(four.z), unpack_whole(precoder.z), sum);
  return multiply_add(unpack_whole(four.w), unpack_whole(precoder.w), sum);
}

// `port` is a multiple of 4.
DEVICE uint4 four_weights(const ClusterStep &step, uint32_t place, uint32_t port, uint32_t layer) {
  const Whole *first = step.spatial.state.precoders + size_t(place) * precoder_words(&step.spatial.rules) +
                       precoder_place(port, layer);
  return {__ldg(first), __ldg(first + precoder_place(1, 0)), __ldg(first + precoder_place(2, 0)),
          __ldg(first + precoder_place(3, 0))};
}

DEVICE uint32_t own_ue() {
  return blockIdx.x * blockDim.y + fresh_thread_y();
}

// Calls `use` after each layer of this thread's lane. `Sums` holds that layer, and the thread's covariance.
template <class Sums, class Use>
DEVICE void hear_lane(const ClusterStep &step, Sums &sums, uint32_t link, uint32_t subband, uint32_t row,
                      Use use) {
  uint32_t place = uint32_t(cell_subband(
      &step.spatial, cell_of(&step, own_ue(), link_gain(&step, own_ue(), link).sector), subband));
#pragma unroll 1
  for (uint32_t layer = fresh_thread_x(); layer < step.spatial.state.transmissions[place].layers;
       layer += LAYER_LANES) {
    sums.hear(channel_row(&step, own_ue(), row), place, layer, link_gain(&step, own_ue(), link).amplitude,
              step.spatial.state.transmissions[place].amplitude[layer]);
    use(layer);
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
      hear_lane(step, sums, 0, subband, rb, [&](uint32_t layer) {
        sums.store_layer(own_layers(&step, own_ue(), rb) + layer * step.spatial.rules.ue.ports);
      });
  } else if (is_granted(&step, own_ue(), blockIdx.y) || is_reporting(&step, own_ue())) {
    for (uint32_t link = 1; link < step.shape.links; link++)
      hear_lane(step, sums, link, blockIdx.y, subband_row(&step.shape, link, blockIdx.y),
                [&](uint32_t) { sums.add_layer(); });
    sums.store_covariance(packed_covariance(&step, own_ue(), blockIdx.y),
                          0xffu << threadIdx.y % 4 * LAYER_LANES);
  }
}

// A block has fewer UEs where their shared memory would not fit.
inline cudaError_t launch_in_lanes(void (*kernel)(ClusterStep), uint32_t thread_bytes,
                                   const ClusterStep *step, const Launch *launch) {
  uint32_t ues = BLOCK_THREADS / LAYER_LANES;
  while (ues > 4 && ues * LAYER_LANES * thread_bytes > launch->shared_limit)
    ues /= 2;
  return launch_kernel(kernel, dim3(divide_up(step_ues(step), ues), step->shape.subbands + step->shape.rbs),
                       dim3(LAYER_LANES, ues), ues * LAYER_LANES * thread_bytes, launch, *step);
}

} // namespace
