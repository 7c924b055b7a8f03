// The cpu backend's steps, a vector of UEs at a time. Taps and phasors are whole numbers, so their
// product runs on 16-bit integer multipliers, two taps to an instruction.
#include "engine/cpu_vector_kernels.h"

#include "engine/cpu_scalar_steps.h"
#include "engine/cpu_search.h"
#include "engine/cpu_vector_ops.h"

enum { MAX_PAIRS = (MAX_RBS + 1) / 2, TAP_PAIRS = MAX_TAPS / 2, SLOTS_PER_TASK = 4 };
enum { TAP_BLOCK = 8 }; // short profiles skip whole blocks of taps; the phasors of the rest are zero

// Two taps to a word, the first in the low half.
typedef struct {
  uint32_t cos, sin;
} PackedPhasors;

typedef struct {
  Unsigneds re[TAP_PAIRS], im[TAP_PAIRS];
  Ints ray_re, ray_im;
  Floats gain;
} FadedLinks;

static void pack_phasors(const InterferenceStep *step, PackedPhasors packed[MAX_PAIRS][TAP_PAIRS]) {
  for (size_t pair = 0; 2 * pair < step->rbs; pair++)
    for (size_t taps = 0; taps < TAP_PAIRS; taps++) {
      const Phasor *two = &step->fading.phasors[pair * MAX_TAPS + 2 * taps];
      packed[pair][taps] = (PackedPhasors){(uint16_t)two[0].cos | (uint32_t)(uint16_t)two[1].cos << 16,
                                           (uint16_t)two[0].sin | (uint32_t)(uint16_t)two[1].sin << 16};
    }
}

static inline void fade_links(const Fading *fading, const LinkRow *row, uint32_t first, uint32_t slot,
                              FadedLinks *links) {
  Unsigneds keys, places, fractions;
  for (uint32_t i = 0; i < WIDTH; i++) {
    keys[i] = row->to[first + i].key;
    links->gain[i] = row->to[first + i].gain;
    places[i] = link_place(fading, row->to[first + i].offset, slot);
    fractions[i] = place_fraction(places[i]);
  }
  for (uint32_t i = 0; i < WIDTH; i++) {
    const PairSums *ray = link_ray(fading, row->to[first + i], slot);
    links->ray_re[i] = (int32_t)ray->re_cos;
    links->ray_im[i] = (int32_t)ray->im_cos;
  }
  for (uint32_t tap = 0; tap < divide_up(fading->tap_count, TAP_BLOCK) * TAP_BLOCK; tap += 2) {
    Unsigneds two[2];
    for (uint32_t k = 0; k < 2; k++) {
      // The point that link_tap() reads, for each lane.
      Unsigneds points =
          ((keys * fading->multipliers[tap + k] & ROW_MASK) + places + tap_place(0, tap + k)) >> POINT_SHIFT;
      two[k] = interpolate_lanes(fading->process, points, fractions);
    }
    links->re[tap / 2] = (two[0] & 0xffff) | two[1] << 16;
    links->im[tap / 2] = two[0] >> 16 | (two[1] & 0xffff0000);
  }
}

static inline Floats squared_norms(Ints re, Ints im) {
  return fma_floats(to_floats(re), to_floats(re), to_floats(im) * to_floats(im));
}

// Adds gain |H|^2 of one row of links to every column of `sums`.
static void add_row(const InterferenceStep *step, PackedPhasors phasors[MAX_PAIRS][TAP_PAIRS],
                    uint32_t receiver, uint32_t row, uint32_t slot, Floats *sums) {
  uint32_t tile = receiver / TILE_UES;
  const float *power = step->power ? tile_power(step, tile) + (size_t)row * power_stride(step->rbs) : NULL;
  FadedLinks links; // not cleared, for speed: the blocks of taps that fade_links skips are skipped below too
  fade_links(&step->fading, &step->links[first_row(tile, step->sector_count) + row], receiver % TILE_UES,
             step->batch.first_slot + slot, &links);
  for (size_t pair = 0; 2 * pair < step->rbs; pair++) {
    Ints re_cos = links.ray_re, im_cos = links.ray_im, re_sin = {0}, im_sin = {0};
#pragma GCC unroll 12
    for (size_t taps = 0; taps < TAP_PAIRS; taps++) {
      if (2 * taps % TAP_BLOCK == 0 && 2 * taps >= step->fading.tap_count)
        break;
      PackedPhasors phasor = phasors[pair][taps];
      re_cos += dot_halves(links.re[taps], phasor.cos);
      im_cos += dot_halves(links.im[taps], phasor.cos);
      re_sin += dot_halves(links.re[taps], phasor.sin);
      im_sin += dot_halves(links.im[taps], phasor.sin);
    }
    sums[2 * pair] = fma_floats(squared_norms(re_cos - im_sin, im_cos + re_sin),
                                power ? links.gain * power[2 * pair] : links.gain, sums[2 * pair]);
    sums[2 * pair + 1] =
        fma_floats(squared_norms(re_cos + im_sin, im_cos - re_sin),
                   power ? links.gain * power[2 * pair + 1] : links.gain, sums[2 * pair + 1]);
  }
}

// The SINR of a vector of receivers in each column.
static void receive(const InterferenceStep *step, PackedPhasors phasors[MAX_PAIRS][TAP_PAIRS],
                    uint32_t receiver, uint32_t slot, Floats *sinr) {

  size_t bytes = (step->rbs + step->rbs % 2) * sizeof(Floats);
  Floats lane_sum[2 * MAX_PAIRS], interference[2 * MAX_PAIRS];
  memset(interference, 0, bytes);
  for (uint32_t lane = 0; lane < LANES && lane < step->interfering_sectors; lane++) {
    memset(lane_sum, 0, bytes);
    for (uint32_t sector = lane; sector < step->interfering_sectors; sector += LANES)
      add_row(step, phasors, receiver, sector_row(sector), slot, lane_sum);
    for (uint32_t column = 0; column < step->rbs; column++)
      interference[column] += lane_sum[column];
  }
  memset(sinr, 0, bytes);
  add_row(step, phasors, receiver, SERVING_ROW, slot, sinr);
  for (uint32_t column = 0; column < step->rbs; column++)
    for (uint32_t i = 0; i < WIDTH; i++)
      sinr[column][i] = sinr_of(sinr[column][i], interference[column][i]);
}

static void run_task(const InterferenceStep *step, PackedPhasors phasors[MAX_PAIRS][TAP_PAIRS],
                     uint32_t receiver, uint32_t first_slot) {
  BitSums sums[WIDTH] = {{0, 0}};
  for (uint32_t slot = first_slot; slot < min_u32(first_slot + SLOTS_PER_TASK, step->batch.slots); slot++) {
    Floats sinr[2 * MAX_PAIRS];
    receive(step, phasors, receiver, slot, sinr);
    for (uint32_t column = 0; step->bit_sums && column < step->rbs; column++)
      for (uint32_t i = 0; i < WIDTH; i++)
        add_sample(&sums[i], &step->limits, sinr[column][i]);
    for (uint32_t i = 0; i < WIDTH; i++) {
      float *samples = sinr_samples(step, receiver + i, slot);
      for (uint32_t column = 0; samples && column < step->rbs; column++)
        samples[rb_of_column(column, step->rbs)] = sinr[column][i];
    }
  }
  for (uint32_t i = 0; step->bit_sums && i < WIDTH; i++)
    add_bit_sums(&step->bit_sums[receiver + i], sums[i]);
}

static void interfere(Session *session, const InterferenceStep *step) {
  PackedPhasors phasors[MAX_PAIRS][TAP_PAIRS];
  pack_phasors(step, phasors);
  // Tasks split slots as well as UEs, so that one small drop still fills every core.
#pragma omp parallel for collapse(2) schedule(dynamic) num_threads(session_threads(session))
  for (uint32_t receiver = 0; receiver < step->batch.drops * step->batch.stride; receiver += WIDTH)
    for (uint32_t slot = 0; slot < step->batch.slots; slot += SLOTS_PER_TASK)
      if (batch_receiver(&step->batch, receiver).real && !session_stopped(session))
        run_task(step, phasors, receiver, slot);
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

static const struct TappedKernels tapped = {NULL, drop_on_host, interfere, uplink_on_host,
                                            aggressors_on_host};
const VectorKernels KERNELS = {KERNELS_NAME,
                               {terrain_on_host, map_on_host, matrix_on_host, phase_on_host, &tapped,
                                &CLUSTER_KERNELS, &host_search_kernels, coexist_on_host},
                               spin_fma};
