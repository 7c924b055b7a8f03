// The cpu backend's steps, a vector of UEs at a time. Taps and phasors are whole numbers, so their
// product runs on 16-bit integer multipliers, two taps to an instruction.
#include "engine/cpu_vector_kernels.h"

#include "engine/cpu_scalar_steps.h"
#include "engine/cpu_search.h"
#include "engine/cpu_vector_ops.h"

#include <assert.h>

enum { MAX_PAIRS = (MAX_RBS + 1) / 2, TAP_PAIRS = MAX_TAPS / 2, SLOTS_PER_TASK = 4 };
// RB pairs whose sums are in registers at once. They share the loads of taps, and hide each other's latency.
enum { PAIR_BLOCK = WIDTH == 16 ? 4 : WIDTH == 8 ? 2 : 1 };

// Two taps to a word, the first in the low half.
typedef struct {
  uint32_t cos, sin;
} PackedPhasors;

typedef struct {
  Unsigneds re[TAP_PAIRS], im[TAP_PAIRS];
  Ints ray_re, ray_im;
  Floats gain;
  size_t tap_pairs;
} FadedLinks;

// Adds gain |H|^2 of a vector of links to every column of `sums`. `power` may be NULL.
typedef void AddColumns(const FadedLinks *links, const PackedPhasors *phasors, size_t pairs,
                        const float *power, Floats *sums);

typedef struct {
  PackedPhasors phasors[MAX_PAIRS * TAP_PAIRS];
  AddColumns *add_columns;
} Product;

static void pack_phasors(const InterferenceStep *step, PackedPhasors *packed) {
  for (size_t i = 0; i < (size_t)divide_up(step->rbs, 2) * TAP_PAIRS; i++) {
    const Phasor *two = &step->fading.phasors[2 * i];
    packed[i] = (PackedPhasors){(uint16_t)two[0].cos | (uint32_t)(uint16_t)two[1].cos << 16,
                                (uint16_t)two[0].sin | (uint32_t)(uint16_t)two[1].sin << 16};
  }
}

static void fade_links(const Fading *fading, const Link *from, uint32_t slot, FadedLinks *links) {
  Unsigneds words[4]; // a Link has four: two rounds of unzipping give a vector of each
  memcpy(words, from, sizeof words);
  Unzipped low = unzip(words[0], words[1]), high = unzip(words[2], words[3]);
  Unzipped even = unzip(low.even, high.even), odd = unzip(low.odd, high.odd);
  Unsigneds keys = even.even, gains = odd.even, offsets = even.odd, ray_steps = odd.odd;
  Unsigneds places = offsets + slot * fading->step, points[MAX_TAPS];
  size_t tap_pairs = links->tap_pairs = divide_up(fading->tap_count, 2);
  // The points that link_tap() reads. They go through memory, from which a lane is cheapest to take.
  for (uint32_t tap = 0; tap < 2 * tap_pairs; tap++)
    points[tap] = ((keys * fading->multipliers[tap] & ROW_MASK) + places + tap_place(0, tap)) >> POINT_SHIFT;

  // link_ray() and place_fraction() for each lane.
  Unsigneds has_ray = -(offsets & 1), phases = (keys * RAY_MULTIPLIER + slot * ray_steps) >> (32 - RAY_BITS);
  Unsigneds rays =
      ((phases & has_ray) | (RAY_PHASES & ~has_ray)) * (uint32_t)(sizeof(PairSums) / sizeof(float));
  links->ray_re = to_ints((Floats)gather_words(&fading->rays->re_cos, rays));
  links->ray_im = to_ints((Floats)gather_words(&fading->rays->im_cos, rays));
  links->gain = (Floats)gains;
  Unsigneds fractions = (places >> (POINT_SHIFT - FRACTION_BITS) & ((1u << FRACTION_BITS) - 1)) | 1;
  const ProcessPoint *process = fading->process;
  for (size_t taps = 0; taps < tap_pairs; taps++) {
    Unsigneds first = interpolate_lanes(process, (const uint32_t *)&points[2 * taps], fractions),
              second = interpolate_lanes(process, (const uint32_t *)&points[2 * taps + 1], fractions);
    links->re[taps] = (first & 0xffff) | second << 16;
    links->im[taps] = first >> 16 | (second & 0xffff0000);
  }
}

static inline Floats squared_norms(Ints re, Ints im) {
  return fma_floats(to_floats(re), to_floats(re), to_floats(im) * to_floats(im));
}

// `count` and `vnni` are constants at every call, so that the sums stay in registers.
static inline __attribute__((always_inline)) void add_pairs(const FadedLinks *links,
                                                            const PackedPhasors *phasors, size_t first,
                                                            size_t count, const float *power, Floats *sums,
                                                            bool vnni) {
  Ints re_cos[PAIR_BLOCK], im_cos[PAIR_BLOCK], re_sin[PAIR_BLOCK], im_sin[PAIR_BLOCK];
#pragma GCC unroll 4
  for (size_t i = 0; i < count; i++)
    re_cos[i] = links->ray_re, im_cos[i] = links->ray_im, re_sin[i] = im_sin[i] = (Ints){0};
  for (size_t taps = 0; taps < links->tap_pairs; taps++) {
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
      const PackedPhasors *phasor = &phasors[(first + i) * TAP_PAIRS + taps];
      add_dot_halves(&re_cos[i], links->re[taps], phasor->cos, vnni);
      add_dot_halves(&im_cos[i], links->im[taps], phasor->cos, vnni);
      add_dot_halves(&re_sin[i], links->re[taps], phasor->sin, vnni);
      add_dot_halves(&im_sin[i], links->im[taps], phasor->sin, vnni);
    }
  }
#pragma GCC unroll 4
  for (size_t i = 0; i < count; i++) {
    size_t column = 2 * (first + i);
    Floats lower = links->gain, upper = lower;
    if (power)
      lower *= power[column], upper *= power[column + 1];
    sums[column] =
        fma_floats(squared_norms(re_cos[i] - im_sin[i], im_cos[i] + re_sin[i]), lower, sums[column]);
    sums[column + 1] =
        fma_floats(squared_norms(re_cos[i] + im_sin[i], im_cos[i] - re_sin[i]), upper, sums[column + 1]);
  }
}

static inline __attribute__((always_inline)) void add_blocks(const FadedLinks *links,
                                                             const PackedPhasors *phasors, size_t pairs,
                                                             const float *power, Floats *sums, bool vnni) {
  size_t pair = 0;
  for (; pair + PAIR_BLOCK <= pairs; pair += PAIR_BLOCK)
    add_pairs(links, phasors, pair, PAIR_BLOCK, power, sums, vnni);
  if (PAIR_BLOCK > 2 && pairs & 2)
    add_pairs(links, phasors, pair, PAIR_BLOCK / 2, power, sums, vnni);
  if (PAIR_BLOCK > 1 && pairs & 1)
    add_pairs(links, phasors, pairs - 1, 1, power, sums, vnni);
}

static void add_columns(const FadedLinks *links, const PackedPhasors *phasors, size_t pairs,
                        const float *power, Floats *sums) {
  add_blocks(links, phasors, pairs, power, sums, false);
}

static void add_row(const InterferenceStep *step, const Product *product, uint32_t receiver, uint32_t row,
                    uint32_t slot, Floats *sums) {
  uint32_t tile = receiver / TILE_UES;
  const float *power = step->power ? tile_power(step, tile) + (size_t)row * power_stride(step->rbs) : NULL;
  FadedLinks links;
  fade_links(&step->fading, &step->links[first_row(tile, step->sector_count) + row].to[receiver % TILE_UES],
             step->batch.first_slot + slot, &links);
  product->add_columns(&links, product->phasors, divide_up(step->rbs, 2), power, sums);
}

// The SINR of a vector of receivers in each column.
static void receive(const InterferenceStep *step, const Product *product, uint32_t receiver, uint32_t slot,
                    Floats *sinr) {
  size_t bytes = (step->rbs + step->rbs % 2) * sizeof(Floats);
  Floats lane_sum[2 * MAX_PAIRS], interference[2 * MAX_PAIRS];
  memset(interference, 0, bytes);
  for (uint32_t lane = 0; lane < LANES && lane < step->interfering_sectors; lane++) {
    memset(lane_sum, 0, bytes);
    for (uint32_t sector = lane; sector < step->interfering_sectors; sector += LANES)
      add_row(step, product, receiver, sector_row(sector), slot, lane_sum);
    for (uint32_t column = 0; column < step->rbs; column++)
      interference[column] += lane_sum[column];
  }
  memset(sinr, 0, bytes);
  add_row(step, product, receiver, SERVING_ROW, slot, sinr);
  for (uint32_t column = 0; column < step->rbs; column++)
    sinr[column] /= interference[column] + 1.0f; // sinr_of()
}

// Sums of to_bit_units() in two parts, as AVX2 cannot convert to 64 bits. Each step of the split is exact.
enum { LOW_BITS = 22 };
static_assert(MAX_RBS <= 1 << (31 - LOW_BITS), "a slot's sums fit");
typedef struct {
  Ints high, low;
} SplitUnits;

static inline void add_units(SplitUnits *sums, Floats bits) {
  Floats scaled = bits * (BIT_UNITS / (1 << LOW_BITS));
  Ints high = to_ints(scaled);
  sums->high += high;
  sums->low += to_ints((scaled - to_floats(high)) * (float)(1 << LOW_BITS));
}

static inline uint64_t joined_units(const SplitUnits *sums, size_t lane) {
  return ((uint64_t)sums->high[lane] << LOW_BITS) + (uint64_t)sums->low[lane];
}

// add_sample() for each lane and column. The compiler vectorises the first loop.
static void add_samples(BitSums sums[WIDTH], ShannonLimits limits, const Floats *sinr, size_t columns) {
  Floats bits[MAX_RBS], usable_part[MAX_RBS];
  for (size_t i = 0; i < columns * WIDTH; i++) {
    float sample = ((const float *)sinr)[i];
    ((float *)bits)[i] = strict_log2_1p(sample);
    ((float *)usable_part)[i] = usable_bits(&limits, sample, ((float *)bits)[i]);
  }
  SplitUnits capacity = {{0}, {0}}, usable = capacity;
  for (size_t column = 0; column < columns; column++) {
    add_units(&capacity, bits[column]);
    add_units(&usable, usable_part[column]);
  }
  for (size_t i = 0; i < WIDTH; i++) {
    sums[i].capacity += joined_units(&capacity, i);
    sums[i].usable += joined_units(&usable, i);
  }
}

static void run_task(const InterferenceStep *step, const Product *product, uint32_t receiver,
                     uint32_t first_slot) {
  BitSums sums[WIDTH] = {{0, 0}};
  for (uint32_t slot = first_slot; slot < min_u32(first_slot + SLOTS_PER_TASK, step->batch.slots); slot++) {
    Floats sinr[2 * MAX_PAIRS];
    receive(step, product, receiver, slot, sinr);
    if (step->bit_sums)
      add_samples(sums, step->limits, sinr, step->rbs);
    for (uint32_t i = 0; step->sinr && i < WIDTH; i++) {
      float *samples = sinr_samples(step, receiver + i, slot);
      for (uint32_t column = 0; samples && column < step->rbs; column++)
        samples[rb_of_column(column, step->rbs)] = sinr[column][i];
    }
  }
  for (uint32_t i = 0; step->bit_sums && i < WIDTH; i++)
    add_bit_sums(&step->bit_sums[receiver + i], sums[i]);
}

static void interfere_by(Session *session, const InterferenceStep *step, AddColumns *add) {
  Product product;
  product.add_columns = add;
  pack_phasors(step, product.phasors);
  // Tasks split slots as well as UEs, so that one small drop still fills every core.
#pragma omp parallel for collapse(2) schedule(dynamic) num_threads(session_threads(session))
  for (uint32_t receiver = 0; receiver < step->batch.drops * step->batch.stride; receiver += WIDTH)
    for (uint32_t slot = 0; slot < step->batch.slots; slot += SLOTS_PER_TASK)
      if (batch_receiver(&step->batch, receiver).real && !session_stopped(session))
        run_task(step, &product, receiver, slot);
}

static void interfere(Session *session, const InterferenceStep *step) {
  interfere_by(session, step, add_columns);
}

static double spin_fma(void) {
  enum { CHAINS = 12, ROUNDS = 1 << 22 }; // enough chains to hide the latency of two pipes
  volatile float opaque = 0.5f;
  Floats chains[CHAINS], factor = (Floats){0} + opaque;
  for (int chain = 0; chain < CHAINS; chain++)
    chains[chain] = factor + (float)chain;
  for (int round = 0; round < ROUNDS; round++)
#pragma GCC unroll 12
    for (int chain = 0; chain < CHAINS; chain++)
      chains[chain] = fma_floats(chains[chain], factor, factor);
  for (int chain = 0; chain < CHAINS; chain++)
    for (int i = 0; i < WIDTH; i++)
      opaque += chains[chain][i];
  return (double)CHAINS * ROUNDS * WIDTH;
}

// clang-format off
#define VECTOR_KERNELS(name, interfere)                                                                      \
  {name,                                                                                                     \
   {terrain_on_host, map_on_host, matrix_on_host, phase_on_host,                                             \
    &(const struct TappedKernels){NULL, drop_on_host, interfere, uplink_on_host, aggressors_on_host},        \
    &CLUSTER_KERNELS, &host_search_kernels, coexist_on_host, NULL},                                                \
   spin_fma}
// clang-format on

const VectorKernels KERNELS = VECTOR_KERNELS(KERNELS_NAME, interfere);

#if WIDTH == 16
static void add_columns_vnni(const FadedLinks *links, const PackedPhasors *phasors, size_t pairs,
                             const float *power, Floats *sums) {
  add_blocks(links, phasors, pairs, power, sums, true);
}

static void interfere_vnni(Session *session, const InterferenceStep *step) {
  interfere_by(session, step, add_columns_vnni);
}

const VectorKernels avx512vnni_kernels = VECTOR_KERNELS("avx512vnni", interfere_vnni);
#endif
