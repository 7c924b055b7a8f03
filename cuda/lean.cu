// The register-lean kernel: 32 registers, so that four blocks share an SM and hide each other's waits.
// Taps and accumulators live in shared memory. A block takes one tile of UEs in one slot, and its
// modulo index splits first a link's taps, then its RB pairs.
//
// Shared memory's bandwidth binds it. Neighbouring threads that load the same words share that cost, so
// threads 2u and 2u + 1 both sum for UEs 2u and 2u + 1, one on the even and one on the odd RB pairs.
#include "cuda/common.cuh"

#include <type_traits>

namespace {

// The launch bounds ask for as many blocks as the architecture has threads for.
[[maybe_unused]] constexpr int SM_THREADS =
    ARCHITECTURE == 75                                                        ? 1024
    : ARCHITECTURE == 80 || ARCHITECTURE / 10 == 9 || ARCHITECTURE / 10 == 10 ? 2048
                                                                              : 1536;

// Of a warp; each thread has half of them. A full pass would spill with powers to load, or in the 40
// registers that the compiler overfills where three blocks share an SM.
constexpr int SHORT_PAIRS = 2; // tiles are whole multiples of this
template <bool HAS_POWERS>
constexpr int PASS_PAIRS = HAS_POWERS || SM_THREADS == 1536 ? SHORT_PAIRS : TECHNIQUES.pairs_per_pass;
constexpr int TAP_UNROLL = ARCHITECTURE == 100 ? 1 : TECHNIQUES.tap_unroll; // unrolled, it spills there

constexpr int TILE_PAIRS = 26, TILE_SUMS = 2 * TILE_PAIRS * TILE_UES;

// A lane's current links, as the product wants them.
struct DrawnLinks {
  alignas(16) uint32_t taps[MAX_TAPS][TILE_UES];
  float2 ray[TILE_UES];
  float gain[TILE_UES];
  float power[64]; // by column, if the step has powers
};

// threadIdx.y and z. The lanes rotate, so that each of an SM's schedulers gets its share of those with one
// more sector.
struct Warp {
  uint32_t lane, modulo;
};

DEVICE Warp this_warp() {
  uint32_t index = uniform_value(threadIdx.y + LANES * threadIdx.z);
  return {(index + index / LANES) % LANES, index / LANES};
}

using Index = std::conditional_t<TECHNIQUES.volatile_indices, volatile uint32_t, uint32_t>;

// A thread's indices, and its lane's part of the shared array.
struct Place {
  uint32_t ue, lane, modulo;
  DrawnLinks *drawn;
  float2 *sums; // for its two UEs: [pair / 2][side][thread]
  const LinkRow *rows;
};

// The volatile read stops the compiler from keeping one copy of the pointers alive throughout the kernel.
DEVICE Place find_place(const KernelArgs &args, Warp warp) {
  Place at = {fresh_thread_x(), warp.lane, warp.modulo, nullptr, nullptr, nullptr};
  at.drawn = shared_at<DrawnLinks>(args.layout.taps) + at.lane;
  at.sums = shared_at<float2>(args.layout.sums) + at.lane * (TILE_SUMS / 2) + at.ue;
  at.rows = args.step.links + first_row(blockIdx.x, args.step.sector_count);
  return at;
}

DEVICE Place in_scope(const KernelArgs &args, const Place &at_kernel_scope) {
  return TECHNIQUES.rebuild_in_scope ? find_place(args, {at_kernel_scope.lane, at_kernel_scope.modulo})
                                     : at_kernel_scope;
}

DEVICE uint32_t this_slot(const KernelArgs &args) {
  return args.step.batch.first_slot + blockIdx.y;
}

// One of `parts` threads that draw a link together.
DEVICE void draw_link(const KernelArgs &args, const LinkRow *row, uint32_t ue, uint32_t part, uint32_t parts,
                      DrawnLinks *drawn) {
  Link link = load_link(row->to + ue);
  const Fading &fading = args.step.fading;
  uint32_t place = link_place(&fading, link.offset, this_slot(args));
  __half2 fraction = fraction_halves(place);
#pragma unroll
  for (uint32_t done = 0; done < MAX_TAPS; done += parts) {
    uint32_t tap = done + part;
    if (MAX_TAPS % parts == 0 || tap < MAX_TAPS)
      drawn->taps[tap][ue] = as_word(read_tap<false>(process_of(args), link.key, fading.multipliers[tap],
                                                     tap_place(place, tap), fraction));
  }
  if (part == parts - 1) {
    drawn->ray[ue] = read_ray(fading, link, this_slot(args));
    drawn->gain[ue] = link.gain;
  }
}

DEVICE void stage_powers(const KernelArgs &args, const Place &at, uint32_t row) {
  const float *power = tile_power(&args.step, blockIdx.x) + row * power_stride(args.step.rbs);
  for (uint32_t column = at.ue + TILE_UES * at.modulo; column < 2 * TILE_PAIRS; column += TILE_UES * MODULO)
    at.drawn->power[column] = __ldg(power + first_column(args) + column);
}

// [i][ue]: the thread's pairs are every second one from `pair` on, which is even, or from the one after.
template <int PAIRS>
DEVICE void sum_taps(const KernelArgs &args, const DrawnLinks *drawn, uint32_t thread, uint32_t pair,
                     PairSums (&sums)[PAIRS][2]) {
  using Phasors = std::conditional_t<PAIRS == 2, float4, float2>;
  float4 rays = reinterpret_cast<const float4 *>(drawn->ray)[thread / 2];
  const float *phasors =
      shared_at<float>(args.layout.phasors) + pair / 4 * 8 * MAX_TAPS + thread % 2 * 4 + (pair & 2);
#pragma unroll
  for (int i = 0; i < PAIRS; i++)
    sums[i][0] = start_sums({rays.x, rays.y}), sums[i][1] = start_sums({rays.z, rays.w});
#pragma unroll TAP_UNROLL
  for (int tap = 0; tap < MAX_TAPS; tap++) {
    uint2 two = reinterpret_cast<const uint2 *>(drawn->taps[tap])[thread / 2];
    Phasors own = *reinterpret_cast<const Phasors *>(phasors + 8 * tap);
#pragma unroll
    for (int ue = 0; ue < 2; ue++) {
      float2 value = __half22float2(as_halves(ue ? two.y : two.x));
      add_tap(sums[0][ue], value, own.x, own.y);
      if constexpr (PAIRS == 2)
        add_tap(sums[1][ue], value, own.z, own.w);
    }
  }
}

template <bool HAS_POWERS, int WARP_PAIRS>
DEVICE void add_interference(const KernelArgs &args, const Place &outer, uint32_t first_pair) {
  PairSums sums[WARP_PAIRS / 2][2];
  {
    Place at = in_scope(args, outer);
    sum_taps(args, at.drawn, at.ue, first_pair + at.modulo * PASS_PAIRS<HAS_POWERS>, sums);
  }
  Place at = in_scope(args, outer);
  Index pair = first_pair + at.modulo * PASS_PAIRS<HAS_POWERS>;
  float2 gains = reinterpret_cast<const float2 *>(at.drawn->gain)[at.ue / 2];
#pragma unroll
  for (int row = 0; row < WARP_PAIRS; row++) {
    float2 &sum = at.sums[(pair + row) * TILE_UES];
    float power = HAS_POWERS ? at.drawn->power[2 * (pair + row / 2 * 2 + at.ue % 2) + row % 2] : 1.0f;
    sum = {fmaf(pair_power(sums[row / 2][0], row % 2), gains.x * power, sum.x),
           fmaf(pair_power(sums[row / 2][1], row % 2), gains.y * power, sum.y)};
  }
}

template <bool HAS_POWERS> DEVICE void add_lane_links(const KernelArgs &args, const Place &outer) {
#pragma unroll
  for (uint32_t first_pair = 0; first_pair < TILE_PAIRS; first_pair += MODULO * PASS_PAIRS<HAS_POWERS>) {
    int columns_left =
        int(columns_in_tile(args) - 2 * (first_pair + in_scope(args, outer).modulo * PASS_PAIRS<HAS_POWERS>));
    if (columns_left > 2 * SHORT_PAIRS)
      add_interference<HAS_POWERS, PASS_PAIRS<HAS_POWERS>>(args, outer, first_pair);
    else if (columns_left > 0)
      add_interference<HAS_POWERS, SHORT_PAIRS>(args, outer, first_pair);
  }
}

// The serving link has no lane, so all warps share its work, in lane 0's taps.
template <bool HAS_POWERS> DEVICE void receive_signal(const KernelArgs &args, const Place &at) {
  constexpr uint32_t WARPS = LANES * MODULO;
  uint32_t warp = at.lane + LANES * at.modulo, columns = columns_in_tile(args);
  DrawnLinks *drawn = shared_at<DrawnLinks>(args.layout.taps);
  draw_link(args, at.rows + SERVING_ROW, at.ue, warp, WARPS, drawn);
  __syncthreads();

  for (uint32_t pair = warp * SHORT_PAIRS; 2 * pair < columns; pair += WARPS * SHORT_PAIRS) {
    PairSums sums[1][2];
    sum_taps(args, drawn, at.ue, pair, sums);
#pragma unroll
    for (uint32_t i = 0; i < 2; i++) {
      uint32_t ue = at.ue / 2 * 2 + i;
      Account<HAS_POWERS> account(args, blockIdx.x * TILE_UES + ue, blockIdx.y);
#pragma unroll
      for (uint32_t side = 0; side < 2; side++) {
        const float *lanes = shared_at<float>(args.layout.sums) + 2 * ((pair + side) * TILE_UES + at.ue) + i;
        float interference =
            add_lanes(lanes[0], lanes[TILE_SUMS], lanes[2 * TILE_SUMS], lanes[3 * TILE_SUMS]);
        uint32_t column = 2 * (pair + at.ue % 2) + side;
        if (column < columns)
          account.add(column, sinr_of(pair_power(sums[0][i], side) * drawn->gain[ue], interference));
      }
      account.flush();
    }
    if (WARPS * SHORT_PAIRS >= TILE_PAIRS)
      break;
  }
}

template <bool HAS_POWERS>
__global__ void LAUNCH_BOUNDS(BLOCK_THREADS, SM_THREADS / BLOCK_THREADS)
    lean(const __grid_constant__ KernelArgs args) {
  const Place outer = find_place(args, this_warp());
  stage_phasors(args);
  for (uint32_t i = thread_in_block(); i < LANES * TILE_SUMS; i += BLOCK_THREADS)
    shared_at<float>(args.layout.sums)[i] = 0.0f;
  await_earlier_kernels();

  for (Index first_sector = 0; first_sector < args.step.interfering_sectors;
       first_sector = first_sector + LANES) {
    {
      Place at = in_scope(args, outer);
      if (first_sector + at.lane < args.step.interfering_sectors)
        draw_link(args, at.rows + sector_row(first_sector + at.lane), at.ue, at.modulo, MODULO, at.drawn);
      if (HAS_POWERS && first_sector + at.lane < args.step.interfering_sectors)
        stage_powers(args, at, sector_row(first_sector + at.lane));
    }
    __syncthreads();
    if (first_sector + in_scope(args, outer).lane < args.step.interfering_sectors)
      add_lane_links<HAS_POWERS>(args, outer);
    __syncthreads();
  }
  receive_signal<HAS_POWERS>(args, in_scope(args, outer));
}

const void *function(const SharedLayout *, KernelForm form) {
  return reinterpret_cast<const void *>(form == FULL_LOAD ? lean<false> : lean<true>);
}

cudaError_t launch(const KernelArgs *args, uint32_t, const Launch *where) {
  const Batch &batch = args->step.batch;
  dim3 grid(batch_tiles(&batch), batch.slots, args->layout.column_tiles);
  return launch_blocks(function(&args->layout, plain_form(args)), grid, args, where);
}

} // namespace

const GpuKernel lean_kernel = {
    "lean",
    75,
    MODULO,
    {PHASORS_AS_QUADS, 2 * TILE_PAIRS, 2 * SHORT_PAIRS, LANES * sizeof(DrawnLinks), LANES *TILE_SUMS, false},
    function,
    launch,
    nullptr,
    &lean_clusters};
