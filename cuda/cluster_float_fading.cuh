// The cluster channel's fading in float32, for lean and heavy. They differ in how much a thread keeps in
// registers.
#pragma once

#include "cuda/cluster_common.cuh"

namespace {

constexpr uint32_t GROUP_ROWS = 16;  // frequencies whose delay phasors are held at once
constexpr uint32_t PASS_COLUMNS = 8; // at most

// Of one slot of one link.
struct Pass {
  uint32_t link, slot, first_column, first_position;
};

// [pair of columns][tap][ray]. A thread takes one ray.
DEVICE void turn_rays(const FadeArgs &args, const Pass &pass, uint32_t taps) {
  static_assert(LINK_RAYS <= BLOCK_THREADS);
  const FadeStep &step = args.step;
  uint32_t ray = fresh_thread_x();
  if (ray >= taps * CLUSTER_RAYS)
    return;
  Complex doppler = shared_at<Complex>(args.layout.phasors)[phasor_index(
      __ldg(&step.links.phases[size_t(pass.link) * LINK_RAYS + ray].doppler) *
      (step.first_slot + pass.slot))];
  const Whole *coefficients =
      tap_coefficients(&step.links, &step.shape, pass.link, ray / CLUSTER_RAYS, pass.first_column) +
      ray % CLUSTER_RAYS;
  auto turned = [&](uint32_t column) {
    return turned_ray(unpack_whole(pass.first_column + column < step.shape.columns
                                       ? __ldg(coefficients + column * CLUSTER_RAYS)
                                       : 0),
                      doppler);
  };
#pragma unroll
  for (uint32_t column = 0; column < PASS_COLUMNS; column += 2)
    if (column < args.layout.columns) {
      Complex even = turned(column), odd = turned(column + 1);
      shared_at<float4>(args.layout.rays)[column / 2 * LINK_RAYS + ray] = {even.re, even.im, odd.re, odd.im};
    }
}

DEVICE Complex steering_phasor(const FadeArgs &args, const Pass &pass, uint32_t tap, uint32_t ray) {
  const RayPhases *phases = args.step.links.phases + size_t(pass.link) * LINK_RAYS + tap * CLUSTER_RAYS;
  return shared_at<Complex>(args.layout.phasors)[steering_index(
      __ldg(&phases[ray].steps), args.places[pass.first_position + threadIdx.x % TILE_POSITIONS])];
}

// [tap][column][position]: the pass's WIDTH columns of one tap at the thread's position. `steering` gives a
// ray's phasor.
template <int WIDTH, int UNROLL, class Steering>
DEVICE void sum_rays(const FadeArgs &args, uint32_t tap, Steering steering) {
  const float4 *rays = shared_at<float4>(args.layout.rays) + tap * CLUSTER_RAYS;
  Complex sums[WIDTH] = {};
#pragma unroll UNROLL
  for (uint32_t ray = 0; ray < CLUSTER_RAYS; ray++) {
    Complex phasor = steering(ray);
#pragma unroll
    for (int i = 0; i < WIDTH; i += 2) {
      float4 two = rays[i / 2 * LINK_RAYS + ray];
      sums[i] = multiply_add(complex_of(two.x, two.y), phasor, sums[i]);
      sums[i + 1] = multiply_add(complex_of(two.z, two.w), phasor, sums[i + 1]);
    }
  }
#pragma unroll
  for (int i = 0; i < WIDTH; i++)
    shared_at<Complex>(args.layout.taps)[(tap * WIDTH + i) * TILE_POSITIONS + threadIdx.x % TILE_POSITIONS] =
        rounded_tap(sums[i]);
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
DEVICE void sum_taps(const FadeArgs &args, const Pass &pass, uint32_t taps, uint32_t first_row) {
  constexpr int WIDTH = 4;
  const LinkShape &shape = args.step.shape;
  uint32_t entries = args.layout.columns * TILE_POSITIONS, entry = fresh_thread_x() & (entries - 1);
  uint32_t column = pass.first_column + entry / TILE_POSITIONS,
           position = pass.first_position + entry % TILE_POSITIONS;
  if (column >= shape.columns || position >= shape.padded_positions)
    return;
  for (uint32_t row = fresh_thread_x() / entries * WIDTH; row < GROUP_ROWS;
       row += BLOCK_THREADS / entries * WIDTH) {
    Complex sums[WIDTH] = {};
#pragma unroll 4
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
    LinkRows rows = link_rows(&args.step, fresh_block_x());
#pragma unroll
    for (uint32_t i = 0; i < WIDTH; i++)
      if (first_row + row + i < rows.count)
        rows.first[pass.slot * args.slot_words +
                   ((first_row + row + i) * args.entries + column * shape.padded_positions + position)] =
            pack_whole(rounded_channel(sums[i]));
  }
}

// The grid's x is the UE and its link, and its y and z the pass. A thread's index divides the rays, the taps,
// and then the entries. `Taps` sums a slot's rays.
template <class Taps> DEVICE void fade_link(const FadeArgs &args) {
  for (uint32_t i = threadIdx.x; i < PHASORS; i += BLOCK_THREADS)
    shared_at<Complex>(args.layout.phasors)[i] = args.step.tables->phasors[i];
  __syncthreads();
  uint32_t taps = __ldg(&args.step.links.taps[blockIdx.x].count),
           rows = link_rows(&args.step, blockIdx.x).count;
  Pass pass = {blockIdx.x, 0, blockIdx.y * args.layout.columns, blockIdx.z * TILE_POSITIONS};
  for (Taps summer(args, pass, taps); pass.slot < args.step.slots; pass.slot++) {
    turn_rays(args, pass, taps);
    __syncthreads();
    summer.sum(args, pass, taps);
    for (uint32_t first_row = 0; first_row < rows; first_row += GROUP_ROWS) {
      if (first_row)
        __syncthreads();
      if (pass.slot == 0 || rows > GROUP_ROWS)
        weigh_delays(args, pass.link, first_row);
      __syncthreads();
      sum_taps(args, pass, taps, first_row);
    }
  }
}

// With `columns` at most in a pass, in multiples of `width`.
inline FadeArgs plain_fade_args(uint32_t columns, uint32_t width, const FadeStep *step,
                                const Launch *launch) {
  FadeNeeds needs = {PHASORS * sizeof(Complex),
                     GROUP_ROWS * MAX_CLUSTER_TAPS * sizeof(Complex),
                     LINK_RAYS * sizeof(Complex),
                     MAX_CLUSTER_TAPS * TILE_POSITIONS * sizeof(Complex),
                     0,
                     columns,
                     width};
  return fade_args(needs, step, launch);
}

inline cudaError_t launch_plain_fading(void (*kernel)(FadeArgs), const FadeArgs &args, const Launch *launch) {
  const FadeStep &step = args.step;
  dim3 grid(step.ues * step.shape.links, args.column_passes, divide_up(step.shape.positions, TILE_POSITIONS));
  return launch_kernel(kernel, grid, BLOCK_THREADS, args.layout.bytes, launch, args);
}

} // namespace
