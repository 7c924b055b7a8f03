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
                   GROUP_ROWS = 2 * TILE_ROWS; // frequencies: of a product, and whose phasors are held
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
  Whole doppler[RAY_QUADS];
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
    for (uint32_t quad = 0; quad < RAY_QUADS; quad++)
      rays[quad] = turn(__ldg(coefficients + 4 * quad), doppler[quad]);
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

FadeArgs tensor_fade_args(const FadeStep *step, const Launch *launch) {
  constexpr FadeNeeds NEEDS = {PHASORS * sizeof(Whole),
                               GROUP_ROWS * MAX_CLUSTER_TAPS * sizeof(uint2),
                               0,
                               MAX_CLUSTER_TAPS * 32 * sizeof(uint4),
                               MAX_CLUSTER_TAPS * sizeof(uint4),
                               8,
                               2};
  return fade_args(NEEDS, step, launch);
}

template <class... Samples>
cudaError_t launch_passes(const FadeArgs &args, const Launch *launch, const Samples &...samples) {
  const FadeStep *step = &args.step;
  dim3 grid(step->ues, divide_up(step->shape.links, LINKS_PER_BLOCK),
            args.column_passes * divide_up(step->shape.positions, TILE_POSITIONS));
  return launch_kernel(step->slots > 4 ? fade<MAX_SLOTS_AHEAD / 2, Samples...> : fade<2, Samples...>, grid,
                       dim3(32, WARPS), args.layout.bytes, launch, args, samples...);
}

cudaError_t launch_fade(const FadeStep *step, const Launch *launch) {
  return launch_passes(tensor_fade_args(step, launch), launch);
}

cudaError_t launch_fade_samples(const FadeStep *fading, const ClusterStep *step, const Launch *launch) {
  FadeArgs args = tensor_fade_args(fading, launch);
  LinkShape &shape = args.step.shape;
  shape.padded_positions = shape.positions;
  args.entries = 2 * channel_entries(&shape);
  args.slot_words = size_t(step->spatial.mac.batch.ues) * shape.links * shape.rbs * args.entries;
  for (uint32_t place = 0; place < MAX_SECTOR_PORTS; place++)
    args.places[place] = uint16_t(panel_place(&shape, (place & ~14u) | (place & 12) / 2 | (place & 2) * 4));
  return launch_passes(args, launch, *step);
}

cudaError_t launch_precoders(const ClusterStep *step, const Launch *launch) {
  constexpr void (*kernels[2][3])(ClusterStep, Strides) = {
      {apply_precoders<1, 1>, apply_precoders<2, 1>, apply_precoders<4, 1>},
      {apply_precoders<1, 2>, apply_precoders<2, 2>, apply_precoders<4, 2>}};
  uint32_t chunks = divide_up(padded_ports(&step->spatial.rules), PORT_CHUNK),
           subbands = step->shape.subbands;
  Strides strides = {uint32_t(subbands * precoder_words(&step->spatial.rules) * sizeof(Whole)),
                     uint32_t(subbands * sizeof(Transmission)),
                     uint32_t(subbands * channel_entries(&step->shape) * sizeof(Whole))};
  return launch_kernel(kernels[step->spatial.rules.ue.ports > 4][min_u32(chunks, 3) - 1],
                       dim3(divide_up(step_ues(step), WARPS), step->shape.subbands), dim3(32, WARPS), 0,
                       launch, *step, strides);
}

} // namespace

const ClusterVariant tensor_clusters = {launch_fade, launch_precoders, launch_fade_samples};
