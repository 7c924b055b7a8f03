// The Type I codebook of TS 38.214 clause 5.2.2.2.1 for its 13 arrays, and the steps of Type II.
#include "unit.h"

#include "interfere/codebooks.h"

#include <stdlib.h>

// The values of i13 are those of Tables 5.2.2.2.1-3 and -4; from 16 ports, ranks 3 and 4 have four.
static const struct {
  uint32_t columns, rows, rank2_variants, rank3_variants;
} arrays[] = {{2, 1, 2, 1}, {2, 2, 4, 3}, {4, 1, 4, 3}, {3, 2, 4, 4}, {6, 1, 4, 4},
              {4, 2, 4, 4}, {8, 1, 4, 4}, {4, 3, 4, 4}, {6, 2, 4, 4}, {12, 1, 4, 4},
              {4, 4, 4, 4}, {8, 2, 4, 4}, {16, 1, 4, 4}};

static const double turn_rad = 6.283185307179586;

static Codebook codebook(uint32_t columns, uint32_t rows) {
  static Complex beams[MAX_CODEBOOK_BEAMS * 16];
  Codebook book = {.panel = {.rows = rows,
                             .columns = columns,
                             .polarisations = 2,
                             .positions = rows * columns,
                             .ports = 2 * rows * columns},
                   .grid = {.rows = rows == 1 ? 1 : 4 * rows, .columns = 4 * columns},
                   .beams = beams};
  Complex *weight = beams;
  for (uint32_t column = 0; column < columns; column++)
    for (uint32_t row = 0; row < rows; row++)
      for (uint32_t across = 0; across < book.grid.columns; across++)
        for (uint32_t up = 0; up < book.grid.rows; up++) {
          double angle =
              turn_rad * ((double)across * column / book.grid.columns + (double)up * row / book.grid.rows);
          *weight++ = complex_of((float)cos(angle), (float)sin(angle));
        }
  return book;
}

// Checks that the layers are orthonormal, and returns a hash of the phases, which are all steps of 1/192
// turn.
static uint64_t check_codeword(const Codebook *book, Codeword word) {
  Complex layers[4][32];
  uint64_t hash = 0;
  for (uint32_t layer = 0; layer < word.rank; layer++) {
    for (uint32_t port = 0; port < book->panel.ports; port++) {
      Complex weight = layers[layer][port] = type1_weight(book, word, layer, port);
      hash = hash * 1000003 +
             (uint64_t)(lround(atan2((double)weight.im, (double)weight.re) / turn_rad * 192) + 192) % 192;
    }
    for (uint32_t other = 0; other <= layer; other++)
      assert_near(sqrtf(power_of(inner_product(layers[layer], layers[other], book->panel.ports))),
                  other == layer, 1e-5);
  }
  return hash;
}

static int compare_hashes(const void *a, const void *b) {
  uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
  return (first > second) - (first < second);
}

static uint32_t distinct_codewords(const Codebook *book, uint32_t rank) {
  static uint64_t hashes[MAX_CODEBOOK_BEAMS * 4 * 4];
  uint32_t count = 0, distinct = 1;
  for (uint32_t beam = 0; beam < beam_count(book); beam++)
    for (uint32_t variant = 0; variant < variant_count(book, rank); variant++)
      for (uint32_t cophase = 0; cophase < cophase_count(book, rank); cophase++)
        hashes[count++] = check_codeword(book, (Codeword){rank, beam, variant, cophase});
  qsort(hashes, count, sizeof *hashes, compare_hashes);
  for (uint32_t i = 1; i < count; i++)
    distinct += hashes[i] != hashes[i - 1];
  return distinct;
}

static void type1_has_the_standards_sizes_and_orthonormal_layers(void **state) {
  (void)state;
  for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) {
    Codebook book = codebook(arrays[i].columns, arrays[i].rows);
    uint32_t beams = 4 * arrays[i].columns * (arrays[i].rows == 1 ? 1 : 4 * arrays[i].rows);
    uint32_t sizes[] = {beams * 4, beams * arrays[i].rank2_variants * 2,
                        (book.panel.ports < 16 ? beams : beams / 2) * arrays[i].rank3_variants * 2};
    for (uint32_t rank = 1; rank <= 4; rank++)
      assert_int_equal(distinct_codewords(&book, rank), sizes[min_u32(rank, 3) - 1]);
  }
}

// Table 5.2.2.2.3-2, 1.4 dB to either side of each step.
static void type2_takes_the_nearest_wideband_amplitude(void **state) {
  (void)state;
  for (int halvings = 0; halvings <= 7; halvings++) {
    float power = ldexpf(1.0f, -halvings), expected = halvings < 7 ? power : 0.0f;
    assert_near(type2_wideband_power(power * 1.38f), expected, 1e-6);
    assert_near(type2_wideband_power(power / 1.38f), expected, 1e-6);
  }
  assert_near(type2_wideband_power(0.0f), 0.0, 0.0);
}

// Table 5.2.2.2.3-3. The coefficient leads the strongest by 50 degrees, with a quarter or an eighth of its
// power.
static void type2_gives_8psk_and_a_subband_amplitude_to_the_strong_alone(void **state) {
  (void)state;
  Complex strongest = scaled(phasor_of(170.0f / 360.0f), 2.0f), own = phasor_of(220.0f / 360.0f);
  Complex whole = type2_coefficient(own, strongest, 0.25f, true),
          halved = type2_coefficient(scaled(own, SQRT_HALF), strongest, 0.25f, true),
          coarse = type2_coefficient(scaled(own, SQRT_HALF), strongest, 0.25f, false);
  assert_near(whole.re, sqrt(0.125), 1e-6);
  assert_near(whole.im, sqrt(0.125), 1e-6);
  assert_near(halved.re, 0.25, 1e-6);
  assert_near(halved.im, 0.25, 1e-6);
  assert_near(coarse.re, 0.0, 1e-6);
  assert_near(coarse.im, 0.5, 1e-6);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(type1_has_the_standards_sizes_and_orthonormal_layers),
      cmocka_unit_test(type2_takes_the_nearest_wideband_amplitude),
      cmocka_unit_test(type2_gives_8psk_and_a_subband_amplitude_to_the_strong_alone),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
