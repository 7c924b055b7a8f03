// The register-lean kernel: 32 registers, so that four blocks share an SM and hide each other's waits.
// Taps and accumulators live in shared memory. A block takes one tile of UEs in one slot, and its
// modulo index splits first a link's taps, then its RB pairs.
#include "cuda/common.cuh"

#include <type_traits>

namespace {

// The launch bounds ask for as many blocks as the architecture has threads for.
[[maybe_unused]] constexpr int SM_THREADS =
    ARCHITECTURE == 75                                                        ? 1024
    : ARCHITECTURE == 80 || ARCHITECTURE / 10 == 9 || ARCHITECTURE / 10 == 10 ? 2048
                                                                              : 1536;

// A full pass would spill with powers to load, or in the 40 registers that the compiler overfills where
// three blocks share an SM.
template <bool RB_POWERS>
constexpr int PASS_PAIRS = RB_POWERS || SM_THREADS == 1536 ? 2 : TECHNIQUES.pairs_per_pass;
constexpr int SHORT_PAIRS = TECHNIQUES.pairs_per_pass < 2 ? 1 : 2; // tiles are whole multiples of this
constexpr int TAP_UNROLL = ARCHITECTURE == 100 ? 1 : TECHNIQUES.tap_unroll; // unrolled, it spills there

constexpr int TILE_PAIRS = 26, TILE_SUMS = 2 * TILE_PAIRS * TILE_UES;

// A lane's current links, as the product wants them.
struct DrawnLinks {
  uint2 taps[TAP_STEPS][TILE_UES]; // two each
  float2 ray[TILE_UES];
  float gain[TILE_UES];
  float power[64]; // by column, if the step has powers
};

using Index = std::conditional_t<TECHNIQUES.volatile_indices, volatile uint32_t, uint32_t>;

// A thread's indices, and its lane's part of the shared array.
struct Place {
  uint32_t ue, lane, modulo;
  DrawnLinks *drawn;
  float *sums; // [column][TILE_UES]
  const LinkRow *rows;
};

// The volatile read stops the compiler from keeping one copy of the pointers alive throughout the kernel.
DEVICE Place find_place(const KernelArgs &args, Warp warp) {
  Place at = {0, warp.lane, warp.modulo, nullptr, nullptr, nullptr};
  asm volatile("mov.u32 %0, %%tid.x;" : "=r"(at.ue));
  at.drawn = shared_at<DrawnLinks>(args.layout.taps) + at.lane;
  at.sums = shared_at<float>(args.layout.sums) + at.lane * TILE_SUMS + at.ue;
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
  auto tap = [&](uint32_t index) {
    return as_word(read_tap<false>(process_of(args), link.key, fading.multipliers[index],
                                   tap_place(place, index), fraction));
  };
#pragma unroll
  for (uint32_t done = 0; done < TAP_STEPS; done += parts) {
    uint32_t step = done + part;
    if (TAP_STEPS % parts == 0 || step < TAP_STEPS)
      drawn->taps[step][ue] = make_uint2(tap(2 * step), tap(2 * step + 1));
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

template <int PAIRS>
DEVICE void sum_taps(const KernelArgs &args, const DrawnLinks *drawn, uint32_t ue, uint32_t pair,
                     PairSums (&sums)[PAIRS]) {
  float2 ray = drawn->ray[ue];
  const float4 *phasors = shared_at<float4>(args.layout.phasors) + pair * TAP_STEPS;
#pragma unroll
  for (int i = 0; i < PAIRS; i++)
    sums[i] = start_sums(ray);
#pragma unroll TAP_UNROLL
  for (int step = 0; step < TAP_STEPS; step++) {
    uint2 two = drawn->taps[step][ue];
    float2 first = __half22float2(as_halves(two.x)), second = __half22float2(as_halves(two.y));
#pragma unroll
    for (int i = 0; i < PAIRS; i++)
      add_two_taps(sums[i], first, second, phasors[i * TAP_STEPS + step]);
  }
}

template <bool RB_POWERS, int PAIRS>
DEVICE void add_interference(const KernelArgs &args, const Place &outer, uint32_t first_pair) {
  PairSums sums[PAIRS];
  {
    Place at = in_scope(args, outer);
    sum_taps(args, at.drawn, at.ue, first_pair + at.modulo * PASS_PAIRS<RB_POWERS>, sums);
  }
  Place at = in_scope(args, outer);
  Index pair = first_pair + at.modulo * PASS_PAIRS<RB_POWERS>;
  float gain = at.drawn->gain[at.ue];
#pragma unroll
  for (int column = 0; column < 2 * PAIRS; column++) {

    float &sum = at.sums[(2 * pair + column) * TILE_UES];
    sum = fmaf(pair_power(sums[column / 2], column % 2),
               RB_POWERS ? gain * at.drawn->power[2 * pair + column] : gain, sum);
  }
}

template <bool RB_POWERS> DEVICE void add_lane_links(const KernelArgs &args, const Place &outer) {
#pragma unroll
  for (uint32_t first_pair = 0; first_pair < TILE_PAIRS; first_pair += MODULO * PASS_PAIRS<RB_POWERS>) {
    int columns_left =
        int(columns_in_tile(args) - 2 * (first_pair + in_scope(args, outer).modulo * PASS_PAIRS<RB_POWERS>));
    if (columns_left > 2 * SHORT_PAIRS)
      add_interference<RB_POWERS, PASS_PAIRS<RB_POWERS>>(args, outer, first_pair);
    else if (columns_left > 0)
      add_interference<RB_POWERS, SHORT_PAIRS>(args, outer, first_pair);
  }
}

// The serving link has no lane, so all warps share its work, in lane 0's taps.
template <bool RB_POWERS> DEVICE void receive_signal(const KernelArgs &args, const Place &at) {
  constexpr uint32_t WARPS = LANES * MODULO;
  uint32_t warp = at.lane + LANES * at.modulo, columns = columns_in_tile(args);
  DrawnLinks *drawn = shared_at<DrawnLinks>(args.layout.taps);
  draw_link(args, at.rows + SERVING_ROW, at.ue, warp, WARPS, drawn);
  __syncthreads();

  for (uint32_t pair = warp * SHORT_PAIRS; 2 * pair < columns; pair += WARPS * SHORT_PAIRS) {
    PairSums sums[SHORT_PAIRS];
    sum_taps(args, drawn, at.ue, pair, sums);
    Account<RB_POWERS> account(args, blockIdx.x * TILE_UES + at.ue, blockIdx.y);
#pragma unroll
    for (uint32_t i = 0; i < 2 * SHORT_PAIRS; i++) {
      const float *lanes = shared_at<float>(args.layout.sums) + (2 * pair + i) * TILE_UES + at.ue;
      float interference = add_lanes(lanes[0], lanes[TILE_SUMS], lanes[2 * TILE_SUMS], lanes[3 * TILE_SUMS]);
      if (2 * pair + i < columns)
        account.add(2 * pair + i, sinr_of(pair_power(sums[i / 2], i % 2) * drawn->gain[at.ue], interference));
    }
    account.flush();
    if (WARPS * SHORT_PAIRS >= TILE_PAIRS)
      break;
  }
}

template <bool RB_POWERS>
__global__ void LAUNCH_BOUNDS(BLOCK_THREADS, SM_THREADS / BLOCK_THREADS)
    lean(const __grid_constant__ KernelArgs args) {
  const Place outer = find_place(args, this_warp());
  stage_phasors(args);
  for (uint32_t i = thread_in_block(); i < LANES * TILE_SUMS; i += BLOCK_THREADS)
    shared_at<float>(args.layout.sums)[i] = 0.0f;

  for (Index first_sector = 0; first_sector < args.step.interfering_sectors;
       first_sector = first_sector + LANES) {
    {
      Place at = in_scope(args, outer);
      if (first_sector + at.lane < args.step.interfering_sectors)
        draw_link(args, at.rows + sector_row(first_sector + at.lane), at.ue, at.modulo, MODULO, at.drawn);
      if (RB_POWERS && first_sector + at.lane < args.step.interfering_sectors)
        stage_powers(args, at, sector_row(first_sector + at.lane));
    }
    __syncthreads();
    if (first_sector + in_scope(args, outer).lane < args.step.interfering_sectors)
      add_lane_links<RB_POWERS>(args, outer);
    __syncthreads();
  }
  receive_signal<RB_POWERS>(args, in_scope(args, outer));
}

const void *function(const SharedLayout *, bool rb_powers) {
  return reinterpret_cast<const void *>(rb_powers ? lean<true> : lean<false>);
}

cudaError_t launch(const KernelArgs *args, uint32_t, cudaStream_t stream) {
  const Batch &batch = args->step.batch;
  dim3 grid(batch_tiles(&batch), batch.slots, args->layout.column_tiles);
  return launch_blocks(function(&args->layout, args->step.power), grid, args, stream);
}

} // namespace

const GpuKernel lean_kernel = {
    "lean",   75,
    MODULO,   {PHASORS_AS_FLOATS, 2 * TILE_PAIRS, 2 * SHORT_PAIRS, LANES * sizeof(DrawnLinks), LANES, false},
    function, launch,
    nullptr,  &lean_clusters};
