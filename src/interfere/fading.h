// Fast fading of one link: H(slot, RB) = ray(slot) + sum over taps of tap(slot) x phasor(RB).
//
// Every tap reads one circular Jakes process from its own random place, so a link needs no state.
// Taps, phasors and rays are whole numbers whose sums stay below 2^24: H is exact in int32, in float32
// and on tensor cores, in any order.
#pragma once

#include "base/maths.h"
#include "drop/batch.h"

enum {
  MAX_TAPS = 24,

  // A place in the process is 32 bits: 9 of row, 4 of bank, 19 of fraction.
  PROCESS_BITS = 13,
  PROCESS_POINTS = 1 << PROCESS_BITS,
  PROCESS_WAVELENGTHS = 500, // not 512, at which taps a whole number of rows apart would correlate
  BANK_BITS = 4,
  PROCESS_BANKS = 1 << BANK_BITS,
  POINT_SHIFT = 32 - PROCESS_BITS,
  ROW_SHIFT = POINT_SHIFT + BANK_BITS,
  FRACTION_BITS = 10,
  RAY_BITS = 10,
  RAY_PHASES = 1 << RAY_BITS,
  MAX_TAP_VALUE = 511,
  PHASOR_SCALE = 2047,

};
#define ROW_MASK 0xff800000u

#define RAY_MULTIPLIER 0x9e3779b1u

typedef struct {
  int16_t re, im;
} Tap;

// A point of the process, and the step to the next.
typedef struct {
  Tap value, slope;
} ProcessPoint;

// Sums over the taps' real and imaginary parts, which the RBs at -f and +f share.
typedef struct {
  alignas(16) float re_cos;
  float re_sin, im_cos, im_sin;
} PairSums;

// For the RB of a pair that lies below the carrier; the one above has the conjugate.
typedef struct {
  int16_t cos, sin;
} Phasor;

typedef enum { RAY_NEVER, RAY_ON_LOS, RAY_ALWAYS } RayRule;

typedef struct {
  uint32_t tap_count;
  uint32_t step; // through the process, each slot
  // Odd; they turn a link's key into each tap's row. That of tap 4i + c is that of 4i times that of c.
  uint32_t multipliers[MAX_TAPS];
  const ProcessPoint *process; // [PROCESS_POINTS]
  const Phasor *phasors;       // [pair][MAX_TAPS], zero past tap_count
  const PairSums *rays;        // [RAY_PHASES + 1]; the last is no ray
  RayRule ray_rule;
  float wavelengths_per_slot;
  float scale_without_ray, scale_with_ray; // 1 / mean |H|^2
} Fading;

typedef struct {
  alignas(16) uint32_t key; // random
  float gain;               // mean SNR / mean |H|^2
  uint32_t offset;          // bank and fraction of the first tap; odd if the link has a direct ray
  uint32_t ray_step;        // the ray's Doppler, in 2^-32 turns a slot
} Link;

// One transmitter's links to a tile of UEs.
typedef struct {
  Link to[TILE_UES];
} LinkRow;

// `tile_word` is random but shared by a tile of UEs, which then read different banks of the process.
// `approach` is the cosine of the angle between the UE's heading and the direction of the sector.
MODEL Link make_link(const Fading *fading, float snr, bool clear_path, float approach, uint32_t key,
                     uint32_t tile_word, uint32_t ue_index) {
  bool has_ray = fading->ray_rule == RAY_ALWAYS || (fading->ray_rule == RAY_ON_LOS && clear_path);
  float turns = fading->wavelengths_per_slot * approach;
  Link link;
  link.key = key;
  link.gain = snr * (has_ray ? fading->scale_with_ray : fading->scale_without_ray);
  link.offset = ((tile_word + (ue_index << POINT_SHIFT)) & ~ROW_MASK & ~1u) | has_ray;
  link.ray_step = (uint32_t)(int32_t)((turns - round_float(turns)) * 0x1p31f) << 1;
  return link;
}

// How far a link has travelled; all its taps share the fraction.
MODEL uint32_t link_place(const Fading *fading, uint32_t offset, uint32_t slot) {
  return offset + slot * fading->step;
}

// In 1024ths. Odd, so that no interpolated tap is ever a rounding tie.
MODEL uint32_t place_fraction(uint32_t place) {
  return (place >> (POINT_SHIFT - FRACTION_BITS) & ((1u << FRACTION_BITS) - 1)) | 1;
}

// Four consecutive taps lie in four banks.
MODEL uint32_t tap_place(uint32_t place, uint32_t tap) {
  return place + (tap % 4 << POINT_SHIFT);
}

// A tap has reached a random row plus that of its place, which the top bits of this word hold.
MODEL uint32_t tap_row_word(uint32_t key, uint32_t multiplier, uint32_t place) {
  return key * multiplier + (place & ROW_MASK);
}

MODEL uint32_t place_bank(uint32_t place) {
  return (place >> POINT_SHIFT) % PROCESS_BANKS;
}

MODEL Tap interpolate(ProcessPoint point, uint32_t fraction) {
  const int32_t half = 1 << (FRACTION_BITS - 1);
  Tap tap = {(int16_t)(point.value.re + ((point.slope.re * (int32_t)fraction + half) >> FRACTION_BITS)),
             (int16_t)(point.value.im + ((point.slope.im * (int32_t)fraction + half) >> FRACTION_BITS))};
  return tap;
}

MODEL Tap link_tap(const Fading *fading, Link link, uint32_t slot, uint32_t tap) {
  uint32_t place = link_place(fading, link.offset, slot);
  uint32_t row = tap_row_word(link.key, fading->multipliers[tap], tap_place(place, tap)) >> ROW_SHIFT;
  return interpolate(fading->process[row * PROCESS_BANKS + place_bank(tap_place(place, tap))],
                     place_fraction(place));
}

// The direct ray is the sums' starting value. It has no delay, and so no sines.
MODEL const PairSums *link_ray(const Fading *fading, Link link, uint32_t slot) {
  uint32_t phase = (link.key * RAY_MULTIPLIER + slot * link.ray_step) >> (32 - RAY_BITS);
  return &fading->rays[link.offset & 1 ? phase : (uint32_t)RAY_PHASES];
}

// |H|^2 in one column of a pair.
MODEL float pair_power(PairSums sums, uint32_t side) {
  return side ? squared_norm(sums.re_cos + sums.im_sin, sums.im_cos - sums.re_sin)
              : squared_norm(sums.re_cos - sums.im_sin, sums.im_cos + sums.re_sin);
}
