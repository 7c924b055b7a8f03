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
static void put_floats(float *tile, uint32_t column, uint32_t tap, Phasor phasor) {
  float *entry = tile + 2 * ((size_t)(column / 2) * MAX_TAPS + tap);
  entry[0] = phasor.cos;
  entry[1] = phasor.sin;
}

// The B operands of mma.m16n8k16, whose rows are (re, im) of each tap and whose columns are (re, im) of
// each of our columns. Thread 4n + c holds taps c, c + 4, ... of column n. For each four columns come
// every thread's first four words, then every thread's last two, so that both loads are contiguous.
static void put_fragments(uint32_t *tile, uint32_t column, uint32_t tap, Phasor phasor) {
  uint32_t *group = tile + (size_t)(column / FRAGMENT_COLUMNS) * FRAGMENT_WORDS * 32;
  int sin = column % 2 ? -phasor.sin : phasor.sin;
  for (uint32_t imaginary = 0; imaginary < 2; imaginary++) {
    uint32_t thread = 4 * (2 * (column % FRAGMENT_COLUMNS) + imaginary) + tap % 4, word = tap / 4;
    group[word < 4 ? 4 * thread + word : 4 * 32 + 2 * thread + word - 4] =
        imaginary ? two_halves(sin, phasor.cos) : two_halves(phasor.cos, -sin);
  }
}

void pack_phasors(const Fading *fading, uint32_t rbs, PhasorFormat format, const SharedLayout *layout,
                  void *packed) {
  for (uint32_t column = 0; column < rbs; column++) {
    void *tile = (char *)packed + (size_t)(column / layout->tile_columns) * layout->phasor_bytes;
    for (uint32_t tap = 0; tap < MAX_TAPS; tap++) {
      Phasor phasor = fading->phasors[column / 2 * MAX_TAPS + tap];
      if (format == PHASORS_AS_FLOATS)
        put_floats(tile, column % layout->tile_columns, tap, phasor);
      else
        put_fragments(tile, column % layout->tile_columns, tap, phasor);
    }
  }
}
