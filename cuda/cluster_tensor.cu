// The cluster channel's products on tensor cores. Operands are whole numbers, or such over a power of two,
// that halves hold exactly, and sums need at most 24 bits, so nothing is rounded but where
// interfere/cluster_fading.h says.
//
// A complex product is a real one: one operand is (re, im) pairs as they are stored, and the other has a row
// or column of (re, -im) for each real part and one of (im, re) for each imaginary part. Thread 4g + c of a
// warp is (g, c).
#include "cuda/cluster_common.cuh"

namespace {

constexpr uint32_t WARPS = BLOCK_THREADS / 32, RAY_QUADS = CLUSTER_RAYS / 4, TAP_STEPS = MAX_CLUSTER_TAPS / 8;
constexpr uint32_t TILE_ROWS = 8,
                   GROUP_ROWS = 4 * TILE_ROWS; // frequencies: of a product, and whose phasors are held
constexpr uint32_t LINKS_PER_BLOCK = 8, LINKS_AHEAD = 4;
constexpr float HALF_BIAS = 1536.0f; // from 1024 to 2048 a half holds whole numbers only

constexpr Whole BIAS_HALVES = 0x66006600;

struct Sums {
  float at[4];
};

DEVICE void multiply(Sums &sums, uint4 a, Whole first, Whole second) {
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
      "{%0,%1,%2,%3};"
      : "+f"(sums.at[0]), "+f"(sums.at[1]), "+f"(sums.at[2]), "+f"(sums.at[3])
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(first), "r"(second));
#else
  __trap(); // the host first checks what this was compiled for
#endif
}

DEVICE void multiply(Sums &sums, uint2 a, Whole b) {
  asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
      : "+f"(sums.at[0]), "+f"(sums.at[1]), "+f"(sums.at[2]), "+f"(sums.at[3])
      : "r"(a.x), "r"(a.y), "r"(b));
}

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

DEVICE uint32_t lane_group() {
  return threadIdx.x / 4;
}
DEVICE uint32_t quarter() {
  return threadIdx.x % 4;
}

// In 16-byte units. The extra one puts the four taps that a thread group reads at once in different banks.
DEVICE uint32_t tap_stride(const FadeLayout &layout) {
  return 32 * layout.columns + 1;
}

struct Pass {
  uint32_t index, link, first_column, columns, first_position; // the link among the UE's, and among all
};

// One tap in all 8 slots. A product's rows are 16 positions, its columns the slots, and its terms the rays.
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
  Whole doppler[RAY_QUADS];
  uint2 steering[RAY_QUADS];
#pragma unroll
  for (uint32_t quad = 0; quad < RAY_QUADS; quad++) {
    uint2 phases = __ldg(reinterpret_cast<const uint2 *>(ray_phases + 4 * quad));
    doppler[quad] = phasors[phasor_index(phases.x * (step.first_slot + lane / 4))];
    steering[quad] = {divided_for_tap(phasors[steering_index(phases.y, places[0])]),
                      divided_for_tap(phasors[steering_index(phases.y, places[1])])};
  }
  uint4 *faded = shared_at<uint4>(args.layout.taps) + tap * tap_stride(args.layout) + lane;
#pragma unroll 1
  for (uint32_t left = pass.columns; left > 0; left--, faded += 32, coefficients += CLUSTER_RAYS) {
    uint2 rays[RAY_QUADS];
#pragma unroll
    for (uint32_t quad = 0; quad < RAY_QUADS; quad++)
      rays[quad] = both_rows(turn(__ldg(coefficients + 4 * quad), doppler[quad]));
    Sums re = {{HALF_BIAS, HALF_BIAS, HALF_BIAS, HALF_BIAS}}, im = re;
#pragma unroll
    for (uint32_t quad = 0; quad + 1 < RAY_QUADS; quad += 2) {
      uint4 eight = {steering[quad].x, steering[quad].y, steering[quad + 1].x, steering[quad + 1].y};
      multiply(re, eight, rays[quad].x, rays[quad + 1].x);
      multiply(im, eight, rays[quad].y, rays[quad + 1].y);
    }
    multiply(re, steering[RAY_QUADS - 1], rays[RAY_QUADS - 1].x);
    multiply(im, steering[RAY_QUADS - 1], rays[RAY_QUADS - 1].y);
    *faded = uint4{round_biased(re.at[0], im.at[0]), round_biased(re.at[2], im.at[2]),
                   round_biased(re.at[1], im.at[1]), round_biased(re.at[3], im.at[3])};
  }
}

// As operands: [tile][step][thread] holds taps c and c + 4 of the step, at frequency g of the tile.
DEVICE void weigh_delays(const FadeArgs &args, const LinkTaps *taps, const LinkRows &rows,
                         uint32_t first_row) {
  uint32_t count = min_u32(rows.count - first_row, GROUP_ROWS);
  // From the last thread down, as the first ones may have a second tap to fade.
  for (uint32_t task = BLOCK_THREADS - 1 - (32 * fresh_thread_y() + fresh_thread_x());
       task < count * MAX_CLUSTER_TAPS; task += BLOCK_THREADS) {
    uint32_t row = task / MAX_CLUSTER_TAPS, tap = task % MAX_CLUSTER_TAPS;
    Whole unit = shared_at<Whole>(
        args.layout.phasors)[delay_index(taps, tap, __ldg(rows.frequencies + first_row + row))];
    Complex phasor = weighted_phasor(taps, tap, scaled(unpack_whole(unit), PHASOR_AMPLITUDE));
    shared_at<uint2>(
        args.layout
            .delays)[2 * (32 * (row / TILE_ROWS * TAP_STEPS + tap / 8) + 4 * (row % TILE_ROWS) + tap % 4) +
                     tap / 4 % 2] = both_rows(pack_whole(scaled(phasor, 1.0f / PHASOR_AMPLITUDE)));
  }
}

DEVICE Whole channel_word(const Sums &sums, int position) {
  return pack_whole(rounded(complex_of(sums.at[position], sums.at[2 + position])));
}

// One column in two slots. A product's rows are 8 frequencies, its columns 8 positions, and its terms the
// taps. Thread (g, c) ends with positions 4c to 4c + 3 at frequency g.
DEVICE void sum_taps(const FadeArgs &args, const Pass &pass, const LinkRows &rows, uint32_t taps,
                     uint32_t first_row, uint32_t column, uint32_t pair) {
  const FadeStep &step = args.step;
  uint32_t lane = fresh_thread_x();
  uint32_t stride = tap_stride(args.layout), position = pass.first_position + lane % 4 * 4,
           entries = args.entries;
  const uint4 *faded =
      shared_at<uint4>(args.layout.taps) + lane % 4 * stride + 32 * column + lane / 4 * 4 + pair;
  const uint4 *delays = shared_at<uint4>(args.layout.delays) + lane;
  uint4 low[TAP_STEPS] = {}, high[TAP_STEPS] = {};
#pragma unroll
  for (uint32_t k = 0; k < TAP_STEPS; k++)
    if (8 * k < taps)
      low[k] = faded[8 * k * stride], high[k] = faded[(8 * k + 4) * stride];
  Whole *stored = rows.first + 2 * pair * args.slot_words +
                  ((first_row + lane / 4) * entries +
                   (pass.first_column + column) * step.shape.padded_positions + position);
  uint32_t end = min_u32(rows.count, first_row + GROUP_ROWS);
#pragma unroll 1
  for (uint32_t row = first_row; row < end;
       row += TILE_ROWS, delays += 32 * TAP_STEPS, stored += TILE_ROWS * entries) {
    Sums sums[4] = {};
#pragma unroll
    for (uint32_t k = 0; k < TAP_STEPS; k++)
      if (8 * k < taps) {
        uint4 phasors = delays[32 * k];
        multiply(sums[0], phasors, low[k].x, high[k].x);
        multiply(sums[1], phasors, low[k].y, high[k].y);
        multiply(sums[2], phasors, low[k].z, high[k].z);
        multiply(sums[3], phasors, low[k].w, high[k].w);
      }
#pragma unroll
    for (uint32_t slot = 0; slot < 2; slot++)
      if (row + lane / 4 < end && position < step.shape.padded_positions && 2 * pair + slot < step.slots)
        __stcs(reinterpret_cast<uint4 *>(stored + slot * args.slot_words),
               uint4{channel_word(sums[2 * slot], 0), channel_word(sums[2 * slot], 1),
                     channel_word(sums[2 * slot + 1], 0), channel_word(sums[2 * slot + 1], 1)});
  }
}

DEVICE void fade_pass(const FadeArgs &args, const Pass &pass) {
  const LinkTaps *taps = &args.step.links.taps[pass.link];
  uint32_t count = __ldg(&taps->count);
  for (uint32_t tap = warp_index(); tap < count; tap += WARPS)
    fade_tap(args, pass, tap);
  LinkRows rows = rows_of_link(&args.step, blockIdx.x, pass.index);
#pragma unroll 1
  for (uint32_t first_row = 0; first_row < rows.count; first_row += GROUP_ROWS) {
    weigh_delays(args, taps, rows, first_row);
    __syncthreads();
    for (uint32_t unit = warp_index(); unit < 4 * pass.columns; unit += WARPS)
      if (2 * (unit % 4) < args.step.slots)
        sum_taps(args, pass, rows, count, first_row, unit / 4, unit % 4);
    __syncthreads();
  }
}

// Brings a link's first 16 taps to the L2 cache, a sector of 32 bytes for each thread.
DEVICE void prefetch_link(const FadeStep &step, uint32_t link, uint32_t thread) {
  constexpr uint32_t RAYS = 16 * CLUSTER_RAYS, PHASE_SECTORS = RAYS * sizeof(RayPhases) / 32,
                     TAP_SECTORS = sizeof(LinkTaps) / 32 + 1;
  const void *base = thread < TAP_SECTORS ? static_cast<const void *>(step.links.taps + link)
                     : thread < TAP_SECTORS + PHASE_SECTORS
                         ? static_cast<const void *>(step.links.phases + size_t(link) * LINK_RAYS)
                         : step.links.coefficients + size_t(link) * LINK_RAYS * step.shape.columns;
  uint32_t sector = thread < TAP_SECTORS                   ? thread
                    : thread < TAP_SECTORS + PHASE_SECTORS ? thread - TAP_SECTORS
                                                           : thread - TAP_SECTORS - PHASE_SECTORS;
  if (8 * sector < RAYS * step.shape.columns)
    asm volatile("prefetch.global.L2 [%0];" ::"l"(static_cast<const char *>(base) + 32 * sector));
}

// The grid's x is the UE, its y divides the sectors, and its z is the pass. A block takes several links in
// turn, so that it loads its phasors once for them all. Its warps divide a link's taps, and then its columns
// and slots.
__global__ void __launch_bounds__(BLOCK_THREADS, 2) fade(const __grid_constant__ FadeArgs args) {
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
      prefetch_link(args.step, link + gridDim.y, 32 * fresh_thread_y() + fresh_thread_x());
    uint32_t column = args.passes[blockIdx.z].first_column;
    fade_pass(args, Pass{index, link, column, min_u32(shape.columns - column, args.layout.columns),
                         args.passes[blockIdx.z].first_position});
  }
}

// H W for one UE and frequency. A product's rows are the 16 layers, its columns the two parts of 4 UE ports,
// and its terms the sector's ports. Thread (g, c) ends with layers g and g + 8 at UE port c of each tile.
template <int CHUNKS, int TILES> struct Channel {
  uint4 words[TILES][CHUNKS];

  DEVICE void load(const ClusterStep &step, const Whole *row) {
    uint32_t ports = padded_ports(&step.spatial.rules);
#pragma unroll
    for (int tile = 0; tile < TILES; tile++)
#pragma unroll
      for (int chunk = 0; chunk < CHUNKS; chunk++) {
        uint32_t ue_port = 4 * tile + lane_group() / 2, port = PORT_CHUNK * chunk + 4 * quarter();
        words[tile][chunk] = ue_port < step.spatial.rules.ue.ports && port < ports
                                 ? __ldcs(reinterpret_cast<const uint4 *>(row + ue_port * ports + port))
                                 : uint4{0, 0, 0, 0};
      }
  }

  DEVICE void hear(const ClusterStep &step, LinkGain gain, uint32_t place, Complex (&heard)[2][TILES]) const {
    const uint4 *precoder =
        reinterpret_cast<const uint4 *>(step.spatial.state.precoders +
                                        size_t(place) * precoder_words(&step.spatial.rules)) +
        threadIdx.x;
    uint32_t order = lane_group() % 2 ? 0x1032 : 0x3210, sign = lane_group() % 2 ? 0 : 0x80000000u;
    auto column = [&](Whole word) { return __byte_perm(word, 0, order) ^ sign; };
    Sums sums[TILES] = {};
#pragma unroll
    for (int chunk = 0; chunk < CHUNKS; chunk++) {
      if (chunk == 3 && PORT_CHUNK * chunk >= padded_ports(&step.spatial.rules))
        break;
      uint4 low = __ldg(precoder + 64 * chunk), high = __ldg(precoder + 64 * chunk + 32);
#pragma unroll
      for (int tile = 0; tile < TILES; tile++) {
        const uint4 &own = words[tile][chunk];
        multiply(sums[tile], uint4{low.x, high.x, low.y, high.y}, column(own.x), column(own.y));
        multiply(sums[tile], uint4{low.z, high.z, low.w, high.w}, column(own.z), column(own.w));
      }
    }
#pragma unroll
    for (int half = 0; half < 2; half++) {
      float amplitude =
          __ldg(&step.spatial.state.transmissions[place].amplitude[LAYER_LANES * half + lane_group()]);
#pragma unroll
      for (int tile = 0; tile < TILES; tile++)
        heard[half][tile] = received_layer(complex_of(sums[tile].at[2 * half], sums[tile].at[2 * half + 1]),
                                           gain.amplitude, amplitude);
    }
  }
};

// Thread (g, c) has lane g of the covariance's rows c and c + 4. The next link's H is on its way meanwhile.
template <int CHUNKS, int TILES>
DEVICE void sum_covariance(const ClusterStep &step, uint32_t at, uint32_t subband) {
  uint32_t first_place = uint32_t(cell_subband(&step.spatial, cell_of(&step, at, 0), subband)),
           links = step.shape.links;
  uint32_t link_words = step.shape.subbands * channel_entries(&step.shape);
  const Whole *row = channel_row(&step, at, subband_row(&step.shape, min_u32(1, links - 1), subband));
  float sums[TILES][4 * TILES] = {};
  Channel<CHUNKS, TILES> next;
  next.load(step, row);
  LinkGain next_gain = link_gain(&step, at, min_u32(1, links - 1));
  for (uint32_t link = 1; link < links; link++) {
    Channel<CHUNKS, TILES> channel = next;
    LinkGain gain = next_gain;
    if (CHUNKS * TILES == 8) // two would spill
      channel.load(step, row), row += link_words;
    if (link + 1 < links) {
      if (CHUNKS * TILES < 8)
        next.load(step, row += link_words);
      next_gain = link_gain(&step, at, link + 1);
    }
    if (link + LINKS_AHEAD < links && 8 * threadIdx.x < channel_entries(&step.shape))
      asm volatile("prefetch.global.L2 [%0];" ::"l"(row + (LINKS_AHEAD - 1) * link_words + 8 * threadIdx.x));
    Complex heard[2][TILES];
    channel.hear(step, gain, first_place + gain.sector * step.shape.subbands, heard);
#pragma unroll
    for (int half = 0; half < 2; half++)
#pragma unroll
      for (uint32_t other = 0; other < 4 * TILES; other++) {
        Complex value = heard[half][other / 4];
        if (other % 4)
          value = complex_of(__shfl_xor_sync(~0u, value.re, other % 4),
                             __shfl_xor_sync(~0u, value.im, other % 4));
#pragma unroll
        for (uint32_t tile = 0; tile < TILES; tile++)
          sums[tile][other] = add_outer_product(sums[tile][other], heard[half][tile], value,
                                                4 * tile + quarter() < (other ^ quarter()));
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
DEVICE void hear_own_sector(const ClusterStep &step, uint32_t at, uint32_t subband) {
  const SpatialRules &rules = step.spatial.rules;
  RbGroup group = step.spatial.mac.rules.bands.groups[subband];
  LinkGain gain = link_gain(&step, at, 0);
  uint32_t place = uint32_t(cell_subband(&step.spatial, cell_of(&step, at, gain.sector), subband));
  for (uint32_t rb = group.first_rb; rb < uint32_t(group.first_rb) + group.rbs; rb++) {
    Channel<CHUNKS, TILES> channel;
    Complex heard[2][TILES];
    channel.load(step, channel_row(&step, at, rb));
    channel.hear(step, gain, place, heard);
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
__global__ void __launch_bounds__(BLOCK_THREADS, CHUNKS *TILES <= 2 && TILES == 1 ? 2 : 1)
    apply_precoders(const __grid_constant__ ClusterStep step) {
  uint32_t subband = blockIdx.y, at = blockIdx.x * WARPS + threadIdx.y;
  if (at >= step_ues(&step))
    return;
  bool granted = is_granted(&step, at, subband);
  if (granted || step.for_all_ues)
    sum_covariance<CHUNKS, TILES>(step, at, subband);
  if (granted)
    hear_own_sector<CHUNKS, TILES>(step, at, subband);
}

cudaError_t launch_fade(const FadeStep *step, const Launch *launch) {
  constexpr FadeNeeds NEEDS = {PHASORS * sizeof(Whole),
                               GROUP_ROWS * MAX_CLUSTER_TAPS * sizeof(uint2),
                               0,
                               MAX_CLUSTER_TAPS * 32 * sizeof(uint4),
                               MAX_CLUSTER_TAPS * sizeof(uint4),
                               8,
                               2};
  FadeArgs args = fade_args(NEEDS, step, launch);
  dim3 grid(step->ues, divide_up(step->shape.links, LINKS_PER_BLOCK),
            args.column_passes * divide_up(step->shape.positions, TILE_POSITIONS));
  return launch_kernel(fade, grid, dim3(32, WARPS), args.layout.bytes, launch, args);
}

cudaError_t launch_precoders(const ClusterStep *step, const Launch *launch) {
  constexpr void (*kernels[2][3])(ClusterStep) = {
      {apply_precoders<1, 1>, apply_precoders<2, 1>, apply_precoders<4, 1>},
      {apply_precoders<1, 2>, apply_precoders<2, 2>, apply_precoders<4, 2>}};
  uint32_t chunks = divide_up(padded_ports(&step->spatial.rules), PORT_CHUNK);
  return launch_kernel(kernels[step->spatial.rules.ue.ports > 4][min_u32(chunks, 3) - 1],
                       dim3(divide_up(step_ues(step), WARPS), step->shape.subbands), dim3(32, WARPS), 0,
                       launch, *step);
}

} // namespace

const ClusterVariant tensor_clusters = {launch_fade, launch_precoders};
