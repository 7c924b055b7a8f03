// The downlink codebooks of TS 38.214: Type I single-panel in mode 1 (clause 5.2.2.2.1) and Type II (clause
// 5.2.2.2.3). N1 is the panel's columns and N2 its rows. Shapes that the standard lacks follow the same
// formulas.
#pragma once

#include "drop/cluster_model.h"

enum { CODEBOOK_OVERSAMPLING = 4, MAX_CODEBOOK_BEAMS = 512, TYPE2_BEAMS = 4 };

typedef struct {
  Panel panel; // that sends
  BeamGrid grid;
  bool one_beam;        // a grid of beams: Type I without the choice of a second beam
  const Complex *beams; // [position][beam], each of magnitude 1
} Codebook;

MODEL uint32_t beam_count(const Codebook *book) {
  return book->grid.columns * book->grid.rows;
}

MODEL Complex beam_weight(const Codebook *book, uint32_t beam, uint32_t position) {
  return book->beams[position * beam_count(book) + beam];
}

// The beam that lies `across` and `up` orthogonal beams from another.
MODEL uint32_t orthogonal_beam(const Codebook *book, uint32_t beam, uint32_t across, uint32_t up) {
  BeamGrid grid = book->grid;
  return (beam / grid.rows + across * (grid.columns / book->panel.columns)) % grid.columns * grid.rows +
         (beam % grid.rows + up * (grid.rows / book->panel.rows)) % grid.rows;
}

// `beam` is i11 and i12, `variant` i13 and `cophase` i2.
typedef struct {
  uint32_t rank, beam, variant, cophase;
} Codeword;

// Tables 5.2.2.2.1-7 and -8: from 16 ports, ranks 3 and 4 point one beam from each half of the panel.
MODEL bool splits_panel(const Codebook *book, uint32_t rank) {
  return rank > 2 && book->panel.ports >= 16 && book->panel.columns % 2 == 0;
}

// Tables 5.2.2.2.1-3 and -4. A byte is k1 and k2, along the panel's longer and shorter side; i13 = 0 is the
// lowest.
MODEL uint32_t beam_offsets(const Codebook *book, uint32_t rank) {
  bool line = book->panel.rows == 1 || book->panel.columns == 1;
  if (rank <= 2)
    return line ? 0x30201000 : book->panel.rows == book->panel.columns ? 0x11011000 : 0x20011000;
  return line ? 0x40302010 : 0x20110110;
}

MODEL uint32_t variant_count(const Codebook *book, uint32_t rank) {
  uint32_t longer = book->panel.positions / min_u32(book->panel.rows, book->panel.columns), count = 0;
  if (rank == 1 || book->one_beam)
    return 1;
  while (count < 4 &&
         (splits_panel(book, rank) || (beam_offsets(book, rank) >> (8 * count + 4) & 0xf) < longer))
    count++;
  return count;
}

MODEL uint32_t cophase_count(const Codebook *book, uint32_t rank) {
  return book->panel.polarisations == 1 ? 1 : rank == 1 ? 4 : 2;
}

// Each layer has the power 1. A split panel has half as many beams across, so it takes the even one at or
// below.
MODEL Complex type1_weight(const Codebook *book, Codeword word, uint32_t layer, uint32_t port) {
  const Panel *panel = &book->panel;
  uint32_t position = port % panel->positions, beam = word.beam, eighths = 0;
  if (splits_panel(book, word.rank)) {
    beam -= beam / book->grid.rows % 2 * book->grid.rows;
    eighths = position < panel->positions / 2 ? 0 : word.variant + 4 * (layer % 2);
    position %= panel->positions / 2;
  } else if (layer % 2) {
    uint32_t offsets = beam_offsets(book, word.rank) >> 8 * word.variant, longer = offsets >> 4 & 0xf,
             shorter = offsets & 0xf;
    beam = panel->columns >= panel->rows ? orthogonal_beam(book, beam, longer, shorter)
                                         : orthogonal_beam(book, beam, shorter, longer);
  }
  if (port >= panel->positions)
    eighths += 2 * word.cophase + (layer >= (word.rank + 1) / 2 ? 4 : 0);
  return multiplied(beam_weight(book, beam, position),
                    scaled(phasor_of(0.125f * (float)eighths), 1.0f / sqrtf((float)panel->ports)));
}

MODEL uint32_t type2_beam_count(const Codebook *book) {
  return min_u32(book->panel.positions, TYPE2_BEAMS);
}

// Table 5.2.2.2.3-2, as a power: 1, 1/2, ... 1/64 or 0, whichever is nearest in dB.
MODEL float type2_wideband_power(float ratio) {
  float halvings = round_float(-strict_log2(clamp_float(ratio, 0x1p-10f, 1.0f)));
  return halvings > 6.0f ? 0.0f : strict_exp2(-halvings);
}

// Table 5.2.2.2.3-4: so many coefficients, the strongest among them, get 8PSK and a subband amplitude.
MODEL uint32_t type2_fine_count(const Codebook *book) {
  return type2_beam_count(book) == TYPE2_BEAMS ? 6 : 4;
}

// One coefficient on one subband, against the strongest.
MODEL Complex type2_coefficient(Complex own, Complex strongest, float wideband_power, bool fine) {
  Complex relative = multiplied(own, conjugate(strongest));
  float phases = fine ? 8.0f : 4.0f,
        turns = round_float(atan2_deg(relative.im, relative.re) * (phases / 360.0f)) / phases;
  bool halved = fine && power_of(own) < SQRT_HALF * wideband_power * power_of(strongest);
  return scaled(phasor_of(turns), sqrtf(halved ? 0.5f * wideband_power : wideband_power));
}
