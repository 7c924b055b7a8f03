// The register-lean kernel: 32 registers, so that four blocks share an SM and hide each other's waits.
// Taps and accumulators live in shared memory. A block takes one tile of UEs in one slot, and its
// modulo index splits first a link's taps, then its RB pairs.
#include "cuda/common.cuh"

#include <type_traits>

namespace {

// As many blocks as the architecture's threads allow.
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ == 800 || (__CUDA_ARCH__ >= 900 && __CUDA_ARCH__ < 1100)
constexpr int SM_THREADS = 2048;
#elif __CUDA_ARCH__ == 750
constexpr int SM_THREADS = 1024;
#else
constexpr int SM_THREADS = 1536;
#endif

constexpr int PASS_PAIRS = TECHNIQUES.pairs_per_pass;
constexpr int SHORT_PAIRS = PASS_PAIRS < 2 ? 1 : 2; // tiles are whole multiples of this
constexpr int TAP_UNROLL = TECHNIQUES.tap_unroll;

using Index = std::conditional_t<TECHNIQUES.volatile_indices, volatile uint32_t, uint32_t>;

// A thread's indices, and its lane's part of the shared array.
struct Place {
  uint32_t ue, lane, modulo;
  uint2 *taps; // [TAP_STEPS][TILE_UES], two taps each
  float *sums; // [TILE_COLUMNS][TILE_UES]
  const LinkRow *rows;
};

// The volatile reads stop the compiler from keeping one copy alive throughout the kernel.
DEVICE Place find_place(const KernelArgs &args) {
  Place at;
  asm volatile("mov.u32 %0, %%tid.x;" : "=r"(at.ue));
  asm volatile("mov.u32 %0, %%tid.y;" : "=r"(at.lane));
  asm volatile("mov.u32 %0, %%tid.z;" : "=r"(at.modulo));
  at.taps = shared_at<uint2>(args.layout.taps) + at.lane * TAP_STEPS * TILE_UES + at.ue;
  at.sums = shared_at<float>(args.layout.sums) + at.lane * TILE_SUMS + at.ue;
  at.rows = args.step.links + first_row(blockIdx.x, args.step.sector_count);
  return at;
}

DEVICE Place in_scope(const KernelArgs &args, const Place &at_kernel_scope) {
  return TECHNIQUES.rebuild_in_scope ? find_place(args) : at_kernel_scope;
}

DEVICE uint32_t this_slot(const KernelArgs &args) {
  return args.step.batch.first_slot + blockIdx.y;
}

// Writes every `stride`-th step of a link's taps.
DEVICE void draw_taps(const KernelArgs &args, Link link, uint32_t first_step, uint32_t stride, uint2 *taps) {
  const Fading &fading = args.step.fading;
  uint32_t place = link_place(&fading, link.offset, this_slot(args));
  __half2 fraction = fraction_halves(place);
  auto tap = [&](uint32_t index) {
    return as_word(
        read_tap<false>(args, link.key, fading.multipliers[index], tap_place(place, index), fraction));
  };
#pragma unroll
  for (uint32_t done = 0; done < TAP_STEPS; done += stride) {
    uint32_t step = done + first_step;
    if (TAP_STEPS % stride == 0 || step < TAP_STEPS)
      taps[step * TILE_UES] = make_uint2(tap(2 * step), tap(2 * step + 1));
  }
}

template <int PAIRS>
DEVICE void sum_taps(const KernelArgs &args, const uint2 *taps, Complex ray, uint32_t pair,
                     PairSums (&sums)[PAIRS]) {
  const float4 *phasors = shared_at<float4>(args.layout.phasors) + pair * TAP_STEPS;
#pragma unroll
  for (int i = 0; i < PAIRS; i++)
    sums[i] = {ray.re, ray.im, 0.0f, 0.0f};
#pragma unroll TAP_UNROLL
  for (int step = 0; step < TAP_STEPS; step++) {
    uint2 two = taps[step * TILE_UES];
    float2 first = __half22float2(as_halves(two.x)), second = __half22float2(as_halves(two.y));
#pragma unroll
    for (int i = 0; i < PAIRS; i++)
      add_two_taps(sums[i], first, second, phasors[i * TAP_STEPS + step]);
  }
}

template <int PAIRS>
DEVICE void add_interference(const KernelArgs &args, const Place &outer, uint32_t sector, uint32_t pair) {
  PairSums sums[PAIRS];
  {
    Place at = in_scope(args, outer);
    Complex ray =
        link_ray(&args.step.fading, load_link(at.rows + sector_row(sector), at.ue), this_slot(args));
    sum_taps(args, at.taps, ray, pair, sums);
  }
  Place at = in_scope(args, outer);
  float gain = at.rows[sector_row(sector)].gain[at.ue];
#pragma unroll
  for (int column = 0; column < 2 * PAIRS; column++) {
    float &sum = at.sums[(2 * pair + column) * TILE_UES];
    sum = fmaf(pair_power(sums[column / 2], column % 2), gain, sum);
  }
}

// The serving link has no lane, so all warps share its work, in lane 0's taps.
DEVICE void receive_signal(const KernelArgs &args, const Place &at) {
  constexpr uint32_t WARPS = LANES * MODULO;
  uint32_t warp = at.lane + LANES * at.modulo, columns = columns_in_tile(args);
  uint2 *taps = shared_at<uint2>(args.layout.taps) + at.ue;
  Link link = load_link(at.rows + SERVING_ROW, at.ue);
  draw_taps(args, link, warp, WARPS, taps);
  __syncthreads();

  for (uint32_t pair = warp * SHORT_PAIRS; 2 * pair < columns; pair += WARPS * SHORT_PAIRS) {
    PairSums sums[SHORT_PAIRS];
    sum_taps(args, taps, link_ray(&args.step.fading, link, this_slot(args)), pair, sums);
    Account account(args, blockIdx.x * TILE_UES + at.ue, blockIdx.y);
#pragma unroll
    for (uint32_t i = 0; i < 2 * SHORT_PAIRS; i++) {
      const float *lanes = shared_at<float>(args.layout.sums) + (2 * pair + i) * TILE_UES + at.ue;
      float interference = add_lanes(lanes[0], lanes[TILE_SUMS], lanes[2 * TILE_SUMS], lanes[3 * TILE_SUMS]);
      if (2 * pair + i < columns)
        account.add(2 * pair + i, sinr_of(pair_power(sums[i / 2], i % 2) * link.gain, interference));
    }
    account.settle();
    if (WARPS * SHORT_PAIRS >= TILE_PAIRS)
      break;
  }
}

__global__ void LAUNCH_BOUNDS(BLOCK_THREADS, SM_THREADS / BLOCK_THREADS)
    lean(const __grid_constant__ KernelArgs args) {
  const Place outer = find_place(args);
  stage_phasors(args);
  for (uint32_t i = thread_in_block(); i < LANES * TILE_SUMS; i += BLOCK_THREADS)
    shared_at<float>(args.layout.sums)[i] = 0.0f;

  for (Index first_sector = 0; first_sector < args.step.sector_count; first_sector = first_sector + LANES) {
    Place at = in_scope(args, outer);
    Index sector = first_sector + at.lane;
    if (sector < args.step.sector_count)
      draw_taps(args, load_link(at.rows + sector_row(sector), at.ue), at.modulo, MODULO, at.taps);
    __syncthreads();
    if (sector < args.step.sector_count)
      for (Index pair = at.modulo * PASS_PAIRS; 2 * pair < columns_in_tile(args);
           pair = pair + MODULO * PASS_PAIRS) {
        if (2 * (pair + SHORT_PAIRS) < columns_in_tile(args))
          add_interference<PASS_PAIRS>(args, outer, sector, pair);
        else
          add_interference<SHORT_PAIRS>(args, outer, sector, pair);
      }
    __syncthreads();
  }
  receive_signal(args, in_scope(args, outer));
}

const void *function(const SharedLayout *) {
  return reinterpret_cast<const void *>(lean);
}

cudaError_t launch(const KernelArgs *args, uint32_t, cudaStream_t stream) {
  const Batch &batch = args->step.batch;
  dim3 grid(batch_tiles(&batch), batch.slots, args->layout.column_tiles);
  return launch_blocks(function(&args->layout), grid, args, stream);
}

} // namespace

const GpuKernel lean_kernel = {"lean",   75,    MODULO, {PHASORS_AS_FLOATS, LANES, LANES, false},
                               function, launch};
