// Fading of the cluster channel, in whole numbers, so that every order of summing gives the same H:
//   ray     = coefficient turned by its Doppler phasor
//   tap     = round(sum over its rays of ray x steering phasor / 8)
//   H       = round(sum over taps of tap x weighted delay phasor)
// The serving link is sampled on every RB, and every link in the middle of each subband.
#pragma once

#include "interfere/cluster_links.h"

enum { PHASOR_BITS = 10, PHASORS = 1 << PHASOR_BITS, MAX_SLOTS_AHEAD = 8 };
#define PHASOR_AMPLITUDE 512.0f

typedef struct {
  Complex phasors[PHASORS]; // whole numbers
  Whole host_phasors[PHASORS];
  int32_t frequencies[2 * MAX_RBS]; // of each RB and then each subband, in half subcarriers from the carrier
} FadingTables;

// Fades a few slots at once, since the channel does not depend on the scheduler.
typedef struct {
  LinkShape shape;
  ClusterLinks links;
  const FadingTables *tables;
  uint32_t ues;               // of all drops
  uint32_t first_slot, slots; // the first measured slot is 0
  Whole *channels;            // [slot][ue][row][entry]
} FadeStep;

MODEL uint32_t channel_entries(const LinkShape *shape) {
  return shape->columns * shape->padded_positions;
}

// A UE's rows are its RBs, and then the subbands of each link.
MODEL uint32_t subband_row(const LinkShape *shape, uint32_t link, uint32_t subband) {
  return shape->rbs + link * shape->subbands + subband;
}
MODEL size_t ue_channel_words(const LinkShape *shape) {
  return (size_t)subband_row(shape, shape->links, 0) * channel_entries(shape);
}

// The rows that one link fills.
typedef struct {
  const int32_t *frequencies;
  uint32_t count;
  Whole *first; // in the step's first slot
} LinkRows;

MODEL LinkRows rows_of_link(const FadeStep *step, uint32_t ue, uint32_t index) {
  const LinkShape *shape = &step->shape;
  uint32_t skipped = index ? shape->rbs : 0;
  LinkRows rows = {step->tables->frequencies + skipped, shape->rbs + shape->subbands - skipped,
                   step->channels + ue * ue_channel_words(shape) +
                       (size_t)(index ? subband_row(shape, index, 0) : 0) * channel_entries(shape)};
  return rows;
}

// `link` counts in [ue][link].
MODEL LinkRows link_rows(const FadeStep *step, size_t link) {
  return rows_of_link(step, (uint32_t)link / step->shape.links, (uint32_t)link % step->shape.links);
}

MODEL size_t slot_words(const FadeStep *step) {
  return step->ues * ue_channel_words(&step->shape);
}

// The nearest to a phase in 2^-32 turns.
MODEL uint32_t phasor_index(uint32_t phase) {
  return (phase + (1u << (31 - PHASOR_BITS))) >> (32 - PHASOR_BITS);
}

// A position's row in the low byte, and its column in the next.
MODEL uint32_t panel_place(const LinkShape *shape, uint32_t position) {
  return position % shape->panel_rows | position / shape->panel_rows << 8;
}

MODEL uint32_t steering_index(uint32_t steps, uint32_t place) {
  const uint32_t half = 1 << (15 - PHASOR_BITS);
#ifdef __CUDA_ARCH__
  return __dp2a_lo(steps, place, half) >> (16 - PHASOR_BITS) & (PHASORS - 1);
#else
  return ((steps & 0xffff) * (place & 0xff) + (steps >> 16) * (place >> 8) + half) >> (16 - PHASOR_BITS) &
         (PHASORS - 1);
#endif
}

// Each of its two multiply-adds rounds to a whole number, as a half does from 1024 to 2048.
MODEL Complex turned_ray(Complex coefficient, Complex phasor) {
  const float bias = 12582912.0f;
  Complex unit = scaled(phasor, 1.0f / PHASOR_AMPLITUDE);
  return complex_of(fmaf(coefficient.im, -unit.im, fmaf(coefficient.re, unit.re, bias)) - bias,
                    fmaf(coefficient.im, unit.re, fmaf(coefficient.re, unit.im, bias)) - bias);
}

MODEL Complex rounded_tap(Complex sum) {
  return rounded(scaled(sum, 1.0f / (TAP_DIVISOR * PHASOR_AMPLITUDE)));
}

MODEL uint32_t delay_index(const LinkTaps *taps, uint32_t tap, int32_t frequency) {
  return phasor_index(taps->delay[tap] * (uint32_t)frequency);
}

MODEL Complex weighted_phasor(const LinkTaps *taps, uint32_t tap, Complex phasor) {
  return rounded(scaled(phasor, taps->weight[tap]));
}

MODEL Complex rounded_channel(Complex sum) {
  return rounded(scaled(sum, 1.0f / PHASOR_AMPLITUDE));
}
