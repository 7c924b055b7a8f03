#include "cuda/tables.h"

#include "base/random.h"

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

// [quad][tap][pair mod 2][pair / 2] of (cos, sin), for pairs that count within their quad.
static void put_quads(float *tile, uint32_t pair, uint32_t tap, Phasor phasor) {
  float *entry = tile + 8 * ((size_t)(pair / 4) * MAX_TAPS + tap) + (size_t)(pair % 2 * 4 + (pair & 2));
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
      else if (format == PHASORS_AS_QUADS)
        put_quads(tile, pair % tile_pairs, tap, phasor);
      else
        put_fragments(tile, pair % tile_pairs, tap, phasor);
    }
  }
}

// From -limit to limit: anywhere, or else within 3 of the limit and of the given sign.
static int operand(uint32_t word, int limit, int sign) {
  return sign ? sign * (limit - (int)(word % 4)) : (int)uniform_below(word, 2 * (uint32_t)limit + 1) - limit;
}

// The kinds of case: all terms of one sign; the first half against the second; one largest term with the
// rest tiny, which an adder that aligns to the largest would lose; and random.
void make_product_case(uint32_t index, ProductCase *question, ProductCase *answer) {
  enum { LINKS = 8, ALIGNED = 0, CANCELLING, LOPSIDED, KINDS = 4, RAY = 4000000 };
  enum { SHARE = ((1 << 24) - 1 - RAY) / MAX_TAP_VALUE / MAX_TAPS }; // of the phasors' sum, for each tap
  uint32_t kind = index % KINDS;
  int sign = kind == KINDS - 1 ? 0 : index / KINDS % 2 ? -1 : 1;
  *question = (ProductCase){0};
  int32_t sums[LINKS][GROUP_PAIRS][4];
  for (uint32_t i = 0; i < LINKS * GROUP_PAIRS * 4; i++)
    sums[i / 16][i / 4 % 4][i % 4] = operand(philox((Words){index, i, 0, 0}, 0).a, RAY, sign);
  for (uint32_t thread = 0; thread < 32; thread++) {
    const int32_t *start = sums[thread / 4][thread % 4];
    question->threads[thread].sums =
        (PairSums){(float)start[0], (float)start[1], (float)start[2], (float)start[3]};
  }
  for (uint32_t tap = 0; tap < MAX_TAPS; tap++) {
    bool tiny = kind == LOPSIDED && tap != index % MAX_TAPS;
    int tap_sign = kind == CANCELLING && tap >= MAX_TAPS / 2 ? -sign : sign, phasor_sign = sign * sign;
    int tap_limit = tiny ? 4 : MAX_TAP_VALUE, phasor_limit = tiny               ? 4
                                                             : kind == LOPSIDED ? PHASOR_SCALE
                                                                                : SHARE;
    uint32_t word = tap / 8, shift = 16 * (tap / 4 % 2);
    for (uint32_t link = 0; link < LINKS; link++)
      for (uint32_t pair = 0; pair < GROUP_PAIRS; pair++) {
        Words of_link = philox((Words){index, tap, link, 1}, 0),
              of_pair = philox((Words){index, tap, pair, 2}, 0);
        int re = operand(of_link.a, tap_limit, tap_sign), im = operand(of_link.b, tap_limit, tap_sign);
        int cos = operand(of_pair.a, phasor_limit, phasor_sign),
            sin = operand(of_pair.b, phasor_limit, phasor_sign);
        question->threads[4 * link + tap % 4].re[word] |= half_bits(re) << shift;
        question->threads[4 * link + tap % 4].im[word] |= half_bits(im) << shift;
        question->threads[8 * pair + tap % 4].phasors[word] |= half_bits(cos) << shift;
        question->threads[8 * pair + 4 + tap % 4].phasors[word] |= half_bits(sin) << shift;
        int32_t *sum = sums[link][pair];
        sum[0] += re * cos, sum[1] += re * sin, sum[2] += im * cos, sum[3] += im * sin;
      }
  }
  *answer = *question;
  for (uint32_t thread = 0; thread < 32; thread++) {
    const int32_t *end = sums[thread / 4][thread % 4];
    answer->threads[thread].sums = (PairSums){(float)end[0], (float)end[1], (float)end[2], (float)end[3]};
  }
}
