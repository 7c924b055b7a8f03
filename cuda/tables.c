#include "cuda/tables.h"

// Exact for |value| <= 2048.
static uint32_t half_bits(int value) {
  uint32_t bits = bits_of_float((float)value);
  return value == 0 ? 0 : (bits >> 16 & 0x8000) | (((bits & 0x7fffffff) >> 13) - ((127 - 15) << 10));
}

static uint32_t two_halves(int low, int high) {
  return half_bits(low) | half_bits(high) << 16;
}

void pack_process(const Fading *fading, uint32_t *words) {
  for (size_t i = 0; i < PROCESS_POINTS; i++) {
    ProcessPoint point = fading->process[i];
    words[2 * i] = two_halves(point.value.re + TAP_BIAS, point.value.im + TAP_BIAS);
    words[2 * i + 1] = two_halves(point.slope.re, point.slope.im);
  }
}

// [pair][tap] of (cos, sin).
static void put_floats(float *tile, uint32_t pair, uint32_t tap, Phasor phasor) {
  float *entry = tile + 2 * ((size_t)pair * MAX_TAPS + tap);
  entry[0] = phasor.cos;
  entry[1] = phasor.sin;
}

// [group][word][thread]: the B operands of the products in tensor.cu. Thread 8p + c holds the cosines, and
// thread 8p + 4 + c the sines, of the group's pair p for taps c, c + 4, ..., two to a word.
static void put_fragments(uint32_t *tile, uint32_t pair, uint32_t tap, Phasor phasor) {
  uint32_t *words = tile + 32 * ((size_t)(pair / GROUP_PAIRS) * GROUP_WORDS + tap / 8);
  uint32_t thread = 8 * (pair % GROUP_PAIRS) + tap % 4, shift = 16 * (tap / 4 % 2);
  words[thread] |= half_bits(phasor.cos) << shift;
  words[thread + 4] |= half_bits(phasor.sin) << shift;
}

void pack_phasors(const Fading *fading, uint32_t rbs, PhasorFormat format, const SharedLayout *layout,
                  void *packed) {
  uint32_t tile_pairs = layout->tile_columns / 2;
  for (uint32_t pair = 0; 2 * pair < rbs; pair++) {
    void *tile = (char *)packed + (size_t)(pair / tile_pairs) * layout->phasor_bytes;
    for (uint32_t tap = 0; tap < MAX_TAPS; tap++) {
      Phasor phasor = fading->phasors[pair * MAX_TAPS + tap];
      if (format == PHASORS_AS_FLOATS)
        put_floats(tile, pair % tile_pairs, tap, phasor);
      else
        put_fragments(tile, pair % tile_pairs, tap, phasor);
    }
  }
}
