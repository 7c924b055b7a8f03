// The cluster channel's fading on tensor cores: rays to taps, and taps to frequencies.
#pragma once

#include "cuda/cluster_tensor_product.cuh"

namespace {

constexpr uint32_t RAY_QUADS = CLUSTER_RAYS / 4, TAP_STEPS = MAX_CLUSTER_TAPS / 8;
constexpr uint32_t TILE_ROWS = 8,
                   GROUP_ROWS = 2 * TILE_ROWS; // frequencies: of a product, and whose phasors are held
constexpr uint32_t LINKS_PER_BLOCK = 8;
constexpr float HALF_BIAS = 1536.0f; // from 1024 to 2048 a half holds whole numbers only

constexpr Whole BIAS_HALVES = 0x66006600;

// As turned_ray. These are in PTX, as the compiler would keep each half of a __half2 in a register of its
// own.
DEVICE Whole turn(Whole coefficient, Whole doppler) {
  Whole ray, quadrature = __byte_perm(doppler, 0, 0x1032) ^ 0x8000u;
  asm("{ .reg .b16 low, high; .reg .b32 re, im, sum; mov.b32 {low, high}, %1; mov.b32 re, {low, low}; "
      "mov.b32 im, {high, high};"
      "fma.rn.f16x2 sum, re, %2, %4; fma.rn.f16x2 sum, im, %3, sum; sub.rn.f16x2 %0, sum, %4; }"
      : "=r"(ray)
      : "r"(coefficient), "r"(doppler), "r"(quadrature), "r"(BIAS_HALVES));
  return ray;
}

DEVICE Whole divided_for_tap(Whole phasor) {
  static_assert(TAP_DIVISOR == 8.0f);
  asm("mul.rn.f16x2 %0, %0, %1;" : "+r"(phasor) : "r"(0x30003000u));
  return phasor;
}

DEVICE Whole round_biased(float re, float im) {
  Whole word = pack_whole(complex_of(re, im));
  asm("sub.rn.f16x2 %0, %0, %1;" : "+r"(word) : "r"(BIAS_HALVES));
  return word;
}

// For the real and for the imaginary part.
DEVICE uint2 both_rows(Whole word) {
  return {word ^ 0x80000000u, __byte_perm(word, 0, 0x1032)};
}

// The shuffle tells the compiler that it may live in a uniform register.
DEVICE uint32_t warp_index() {
  return __shfl_sync(~0u, fresh_thread_y(), 0);
}

// In 16-byte units. The extra one puts the four taps that a thread group reads at once in different banks.
DEVICE uint32_t tap_stride(const FadeLayout &layout) {
  return 32 * layout.columns + 1;
}

struct Pass {
  uint32_t index, link, first_column, columns, first_position; // the link among the UE's, and among all
};

// One tap in all 8 slots. A product's rows are 8 positions, its columns the slots, and its terms the rays.
// Thread (g, c) turns rays c, c + 4, ... to slot g, and steers them to its two positions.
DEVICE void fade_tap(const FadeArgs &args, const Pass &pass, uint32_t tap) {
  const FadeStep &step = args.step;
  uint32_t lane = fresh_thread_x();
  const Whole *phasors = shared_at<Whole>(args.layout.phasors);
  uint32_t first_ray = lane % 4;
  const RayPhases *ray_phases =
      step.links.phases + size_t(pass.link) * LINK_RAYS + tap * CLUSTER_RAYS + first_ray;
  const Whole *coefficients = tap_coefficients(&step.links, &step.shape, pass.link, tap, pass.first_column);
  if (8 * lane < pass.columns * CLUSTER_RAYS)
    asm volatile("prefetch.global.L1 [%0];" ::"l"(coefficients + 8 * lane));
  coefficients += first_ray;
  uint32_t position = pass.first_position + lane / 8 * 4 + lane / 4 % 2;
  uint32_t places[2] = {args.places[position], args.places[position + 2]};
  Whole doppler[RAY_QUADS], next[RAY_QUADS]; // the second holds the coming column's coefficients
#pragma unroll
  for (uint32_t quad = 0; quad < RAY_QUADS; quad++)
    next[quad] = __ldg(coefficients + 4 * quad);
  uint2 steering[2][RAY_QUADS];
#pragma unroll
  for (uint32_t quad = 0; quad < RAY_QUADS; quad++) {
    uint2 phases = __ldg(reinterpret_cast<const uint2 *>(ray_phases + 4 * quad));
    doppler[quad] = phasors[phasor_index(phases.x * (step.first_slot + lane / 4))];
    for (int tile = 0; tile < 2; tile++)
      steering[tile][quad] = both_rows(divided_for_tap(phasors[steering_index(phases.y, places[tile])]));
  }
  uint4 *faded = shared_at<uint4>(args.layout.taps) + tap * tap_stride(args.layout) + lane;
#pragma unroll 1
  for (uint32_t left = pass.columns; left > 0; left--, faded += 32, coefficients += CLUSTER_RAYS) {
    Whole rays[RAY_QUADS], words[2][2];
#pragma unroll
    for (uint32_t quad = 0; quad < RAY_QUADS; quad++) {
      rays[quad] = turn(next[quad], doppler[quad]);
      if (left > 1)
        next[quad] = __ldg(coefficients + CLUSTER_RAYS + 4 * quad);
    }
#pragma unroll
    for (int tile = 0; tile < 2; tile++) {
      const uint2 *rows = steering[tile];
      Sums sums = {{HALF_BIAS, HALF_BIAS, HALF_BIAS, HALF_BIAS}};
      multiply(sums, uint4{rows[0].x, rows[0].y, rows[1].x, rows[1].y}, rays[0], rays[1]);
      multiply(sums, uint4{rows[2].x, rows[2].y, rows[3].x, rows[3].y}, rays[2], rays[3]);
      multiply(sums, rows[4], rays[4]);
#pragma unroll
      for (int slot = 0; slot < 2; slot++)
        words[slot][tile] = round_biased(sums.at[slot], sums.at[2 + slot]);
    }
    *faded = uint4{words[0][0], words[0][1], words[1][0], words[1][1]};
  }
}

// As operands: [tile][step][thread] holds taps c and c + 4 of the step, at frequency g of the tile. It is the
// work of the last warps, as the first ones may have a second tap to fade.
DEVICE void weigh_delays(const FadeArgs &args, const LinkTaps *taps, const LinkRows &rows,
                         uint32_t first_row) {
  uint32_t lane = fresh_thread_x(), part = WARPS - 1 - warp_index();
  uint32_t row = part % 2 * TILE_ROWS + lane / 4, tap = part / 2 * 4 + lane % 4;
  if (tap >= MAX_CLUSTER_TAPS || first_row + row >= rows.count)
    return;
  Whole unit = shared_at<Whole>(
      args.layout.phasors)[delay_index(taps, tap, __ldg(rows.frequencies + first_row + row))];
  Complex phasor = weighted_phasor(taps, tap, scaled(unpack_whole(unit), PHASOR_AMPLITUDE));
  shared_at<uint2>(args.layout.delays)[2 * (32 * (part % 2 * TAP_STEPS + part / 4) + lane) + part / 2 % 2] =
      both_rows(pack_whole(scaled(phasor, 1.0f / PHASOR_AMPLITUDE)));
}

DEVICE Whole channel_word(const Sums &sums, int position) {
  return pack_whole(rounded(complex_of(sums.at[position], sums.at[2 + position])));
}

// For a caller that takes channels alone. It lies in the first tap's extra unit.
DEVICE LinkSamples *link_samples(const FadeArgs &args) {
  return reinterpret_cast<LinkSamples *>(shared_at<uint4>(args.layout.taps) + tap_stride(args.layout) - 1);
}

// There, places 4c to 4c + 3 are the positions 2c, 2c + 1, 2c + 8 and 2c + 9, so that each store fills whole
// sectors of memory.
DEVICE void store_samples(const FadeArgs &args, Whole *stored, uint32_t position, const Sums *two) {
  float amplitude = link_samples(args)->amplitude;
#pragma unroll
  for (uint32_t half = 0; half < 2; half++) {
    const float *at = two[half].at;
    Complex even = scaled(rounded(complex_of(at[0], at[2])), amplitude),
            odd = scaled(rounded(complex_of(at[1], at[3])), amplitude);
    if (position + 8 * half < args.step.shape.positions)
      __stcs(reinterpret_cast<float4 *>(stored) + 4 * half, float4{even.re, even.im, odd.re, odd.im});
  }
}

// A product's rows are 8 frequencies, its columns 8 positions, and its terms the taps. A warp takes two slots
// of every fourth column, or of fewer columns where that is all the slots, and thread (g, c) ends with
// positions 4c to 4c + 3 at frequency g.
template <uint32_t STEPS, uint32_t PAIRS, uint32_t WORDS>
DEVICE void sum_taps(const FadeArgs &args, const Pass &pass, const LinkRows &rows, uint32_t first_row) {
  const FadeStep &step = args.step;
  uint32_t lane = fresh_thread_x(), column = warp_index() / PAIRS, pair = warp_index() % PAIRS;
  uint32_t stride = tap_stride(args.layout), position = pass.first_position + lane % 4 * 4 / WORDS,
           row = first_row + lane / 4;
  const uint4 *faded =
      shared_at<uint4>(args.layout.taps) + lane % 4 * stride + 32 * column + lane / 4 * 4 + pair;
  Whole *stored =
      (WORDS == 1 ? rows.first : reinterpret_cast<Whole *>(link_samples(args)->first)) +
      2 * pair * args.slot_words +
      (row * args.entries + WORDS * ((pass.first_column + column) * step.shape.padded_positions + position));
  uint32_t slots = position < step.shape.padded_positions ? step.slots : 0;
#pragma unroll 1
  for (; column < pass.columns && 2 * pair < step.slots;
       column += WARPS / PAIRS, faded += 32 * WARPS / PAIRS,
       stored += WORDS * WARPS / PAIRS * step.shape.padded_positions) {
    const uint4 *delays = shared_at<uint4>(args.layout.delays) + lane;
    Sums sums[2][4] = {};
#pragma unroll STEPS *WORDS < TAP_STEPS ? STEPS : 1 // more at once would spill
    for (uint32_t k = 0; k < STEPS; k++) {
      uint4 low = faded[8 * k * stride], high = faded[(8 * k + 4) * stride];
#pragma unroll
      for (uint32_t tile = 0; tile < 2; tile++) {
        uint4 phasors = delays[32 * (tile * TAP_STEPS + k)];
        multiply(sums[tile][0], phasors, low.x, high.x);
        multiply(sums[tile][1], phasors, low.y, high.y);
        multiply(sums[tile][2], phasors, low.z, high.z);
        multiply(sums[tile][3], phasors, low.w, high.w);
      }
    }
#pragma unroll
    for (uint32_t tile = 0; tile < 2; tile++)
#pragma unroll
      for (uint32_t slot = 0; slot < 2; slot++) {
        const Sums *two = &sums[tile][2 * slot];
        uint4 words = {channel_word(two[0], 0), channel_word(two[0], 1), channel_word(two[1], 0),
                       channel_word(two[1], 1)};
        if (row + tile * TILE_ROWS < rows.count && 2 * pair + slot < slots) {
          Whole *place = stored + slot * args.slot_words + tile * TILE_ROWS * args.entries;
          if (WORDS == 1)
            __stcs(reinterpret_cast<uint4 *>(place), words);
          else
            store_samples(args, place, position, two);
        }
      }
  }
}

template <uint32_t PAIRS, class... Samples>
DEVICE void fade_pass(const FadeArgs &args, const Pass &pass, const Samples &...samples) {
  const LinkTaps *taps = &args.step.links.taps[pass.link];
  uint32_t count = __ldg(&taps->count);
  for (uint32_t tap = warp_index(); tap < count; tap += WARPS)
    fade_tap(args, pass, tap);
  LinkRows rows = rows_of_link(&args.step, blockIdx.x, pass.index);
  constexpr uint32_t WORDS = 1 + sizeof...(Samples); // of an entry
  if constexpr (WORDS == 2) {
    rows = {args.step.tables->frequencies, args.step.shape.rbs, nullptr};
    if (warp_index() == WARPS - 1 && fresh_thread_x() == 0)
      *link_samples(args) = open_link_samples(one_thread(), &samples..., blockIdx.x, pass.index);
  }
#pragma unroll 1
  for (uint32_t first_row = 0; first_row < rows.count; first_row += GROUP_ROWS) {
    weigh_delays(args, taps, rows, first_row);
    __syncthreads();
    if (count <= 8 * (TAP_STEPS - 1))
      sum_taps<TAP_STEPS - 1, PAIRS, WORDS>(args, pass, rows, first_row);
    else
      sum_taps<TAP_STEPS, PAIRS, WORDS>(args, pass, rows, first_row);
    __syncthreads();
  }
}

// Brings a link's first 16 taps to the L2 cache: a warp takes its own, 32 bytes a thread.
DEVICE void prefetch_link(const FadeStep &step, uint32_t link) {
  constexpr uint32_t PHASE_LANES = CLUSTER_RAYS * sizeof(RayPhases) / 32;
  uint32_t lane = fresh_thread_x(), tap = warp_index();
  const void *address = tap_coefficients(&step.links, &step.shape, link, tap, 0) +
                        min_u32(8 * lane, step.shape.columns * CLUSTER_RAYS - 1);
  if (lane >= 32 - PHASE_LANES)
    address = step.links.phases + size_t(link) * LINK_RAYS + tap * CLUSTER_RAYS + 4 * (31 - lane);
  if (lane == 31 - PHASE_LANES)
    address = reinterpret_cast<const char *>(step.links.taps + link) + tap * (sizeof(LinkTaps) / WARPS);
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

// The grid's x is the UE, its y divides the sectors, and its z is the pass. A block takes several links in
// turn, so that it loads its phasors once for them all. Its warps divide a link's taps, and then its columns
// and slots. With a ClusterStep, H goes to its samples.
template <uint32_t PAIRS, class... Samples>
__global__ void __launch_bounds__(BLOCK_THREADS, TIGHT_BLOCKS)
    fade(const __grid_constant__ FadeArgs args, const __grid_constant__ Samples... samples) {
  const LinkShape &shape = args.step.shape;
  uint32_t thread = 32 * fresh_thread_y() + fresh_thread_x();
  for (uint32_t i = thread; i < PHASORS; i += BLOCK_THREADS)
    shared_at<Whole>(args.layout.phasors)[i] =
        pack_whole(scaled(args.step.tables->phasors[i], 1.0f / PHASOR_AMPLITUDE));
  // Taps past a link's last have the weight 0, but must be finite.
  for (uint32_t at = args.layout.delays + 16 * thread; at < args.layout.bytes; at += 16 * BLOCK_THREADS)
    *shared_at<uint4>(at) = uint4{0, 0, 0, 0};
  __syncthreads();
  for (uint32_t index = blockIdx.y; index < shape.links; index += gridDim.y) {
    uint32_t link = blockIdx.x * shape.links + index;
    if (index + gridDim.y < shape.links)
      prefetch_link(args.step, link + gridDim.y);
    uint32_t column = args.passes[blockIdx.z].first_column;
    fade_pass<PAIRS>(args,
                     Pass{index, link, column, min_u32(shape.columns - column, args.layout.columns),
                          args.passes[blockIdx.z].first_position},
                     samples...);
  }
}

} // namespace
