// A UE's choice from a codebook. Its beams are the strongest over the whole band; the rest goes by the rate.
#pragma once

#include "interfere/report_work.h"

enum { ROTATIONS = CODEBOOK_OVERSAMPLING * CODEBOOK_OVERSAMPLING, TYPE2_LAYERS = 2 };

typedef struct {
  Complex trial[MAX_UE_LAYERS * MAX_SECTOR_PORTS], jacobi[JACOBI_VALUES];
  float beam_power[MAX_CODEBOOK_BEAMS], rotation_power[ROTATIONS];
  uint32_t beams[ROTATIONS][TYPE2_BEAMS];
  float coefficient_power[TYPE2_LAYERS][2 * TYPE2_BEAMS];
} SearchScratch;

// `side` is the polarisation.
MODEL Complex beam_response(const ReportWork *it, uint32_t subband, uint32_t beam, uint32_t side,
                            uint32_t port) {
  const Codebook *book = &it->step->codebook;
  const Complex *values =
      part_of(it, subband, it->layout.known) + side * book->panel.positions * it->receivers + port;
  Complex sum = complex_zero();
  for (uint32_t position = 0; position < book->panel.positions; position++)
    sum = multiply_add(values[position * it->receivers], beam_weight(book, beam, position), sum);
  return sum;
}

MODEL void measure_beams(const ReportWork *it, SearchScratch *scratch) {
  const Codebook *book = &it->step->codebook;
  FOR_STRIDED (beam, beam_count(book), it->threads) {
    float sum = 0.0f;
    for (uint32_t subband = 0; subband < it->subbands; subband++)
      for (uint32_t side = 0; side < book->panel.polarisations; side++)
        for (uint32_t port = 0; port < it->receivers; port++)
          sum += power_of(beam_response(it, subband, beam, side, port));
    scratch->beam_power[beam] = sum;
  }
  sync_group(it->threads);
}

// Gives each subband the directions of its best co-phasing, and returns their rate.
MODEL float choose_cophases(const ReportWork *it, Codeword word, SearchScratch *scratch) {
  const Codebook *book = &it->step->codebook;
  uint32_t weights = word.rank * it->senders;
  for (word.cophase = 0; word.cophase < cophase_count(book, word.rank); word.cophase++) {
    FOR_STRIDED (task, weights, it->threads)
      scratch->trial[task] = type1_weight(book, word, task / it->senders, task % it->senders);
    sync_group(it->threads);
    predict_sinrs(it, it->layout.known, scratch->trial, word.rank);
    FOR_STRIDED (subband, it->subbands, it->threads) {
      float rate = subband_rate(it, subband, word.rank);
      if (word.cophase && rate <= *best_rate(it, subband))
        continue;
      *best_rate(it, subband) = rate;
      for (uint32_t i = 0; i < weights; i++)
        part_of(it, subband, it->layout.directions)[i] = scratch->trial[i];
    }
    sync_group(it->threads);
  }
  return wideband_rate(it);
}

// Returns the rank. Of equal codewords the first is taken.
MODEL uint32_t search_type1(const ReportWork *it, SearchScratch *scratch) {
  const Codebook *book = &it->step->codebook;
  Codeword word = {1, 0, 0, 0};
  measure_beams(it, scratch);
  for (uint32_t beam = 1; beam < beam_count(book); beam++)
    word.beam = scratch->beam_power[beam] > scratch->beam_power[word.beam] ? beam : word.beam;
  Codeword best = word;
  float most = -1.0f;
  for (; word.rank <= it->step->spatial.rules.ue_layers; word.rank++)
    for (word.variant = 0; word.variant < variant_count(book, word.rank); word.variant++) {
      float rate = choose_cophases(it, word, scratch);
      if (rate > most)
        best = word;
      most = max_float(most, rate);
    }
  choose_cophases(it, best, scratch);
  return best.rank;
}

// The strongest of one rotation's orthogonal beams. Each beam belongs to one rotation, which crosses it out.
MODEL void choose_rotation_beams(const Codebook *book, uint32_t rotation, SearchScratch *scratch) {
  uint32_t up = book->grid.rows / book->panel.rows, first = rotation / up * book->grid.rows + rotation % up;
  float sum = 0.0f;
  for (uint32_t chosen = 0; chosen < type2_beam_count(book); chosen++) {
    uint32_t best = first;
    for (uint32_t index = 1; index < book->panel.positions; index++) {
      uint32_t beam = orthogonal_beam(book, first, index / book->panel.rows, index % book->panel.rows);
      best = scratch->beam_power[beam] > scratch->beam_power[best] ? beam : best;
    }
    sum += scratch->beam_power[best];
    scratch->beam_power[best] = -1.0f;
    scratch->beams[rotation][chosen] = best;
  }
  scratch->rotation_power[rotation] = sum;
}

// One layer's reported vector on one subband. `power` is that of its coefficients over the whole band.
MODEL void combine_beams(const ReportWork *it, const uint32_t *beams, const float *power, uint32_t subband,
                         uint32_t layer) {
  const Codebook *book = &it->step->codebook;
  uint32_t count = type2_beam_count(book), positions = book->panel.positions, strongest = 0;
  const Complex *coefficients = part_of(it, subband, it->layout.coefficients) + layer * 2 * count;
  Complex *direction = part_of(it, subband, it->layout.directions) + layer * it->senders;
  for (uint32_t index = 1; index < 2 * count; index++)
    strongest = power[index] > power[strongest] ? index : strongest;
  for (uint32_t index = 0; index < 2 * count; index++) {
    float wideband = type2_wideband_power(power[index] / power[strongest]);
    uint32_t stronger = 0; // by the reported amplitudes, which are all that the sector has to go by
    for (uint32_t other = 0; index != strongest && other < 2 * count; other++) {
      float its = type2_wideband_power(power[other] / power[strongest]);
      stronger += other == strongest || its > wideband || (its == wideband && other < index);
    }
    Complex reported = type2_coefficient(coefficients[index], coefficients[strongest], wideband,
                                         stronger < type2_fine_count(book));
    Complex *side = direction + index / count * positions;
    for (uint32_t position = 0; position < positions; position++)
      side[position] = multiply_add(reported, beam_weight(book, beams[index % count], position),
                                    index % count ? side[position] : complex_zero());
  }
  normalise(direction, it->senders, layer);
}

// The coefficients are the singular vectors of the channel as the chosen beams see it.
MODEL void search_type2(const ReportWork *it, SearchScratch *scratch) {
  const Codebook *book = &it->step->codebook;
  uint32_t rotations = beam_count(book) / book->panel.positions, count = type2_beam_count(book), best = 0;
  uint32_t layers = it->step->spatial.rules.ue_layers, basis = 2 * count;
  measure_beams(it, scratch);
  FOR_STRIDED (rotation, rotations, it->threads)
    choose_rotation_beams(book, rotation, scratch);
  sync_group(it->threads);
  for (uint32_t rotation = 1; rotation < rotations; rotation++)
    best = scratch->rotation_power[rotation] > scratch->rotation_power[best] ? rotation : best;
  FOR_STRIDED (task, it->subbands * basis * it->receivers, it->threads) {
    uint32_t subband = task / (basis * it->receivers), index = task / it->receivers % basis,
             port = task % it->receivers;
    part_of(it, subband, it->layout.responses)[index * it->receivers + port] =
        beam_response(it, subband, scratch->beams[best][index % count], index / count, port);
  }
  sync_group(it->threads);
  find_singular_vectors(it, it->layout.responses, basis, it->layout.coefficients);
  FOR_STRIDED (task, layers * basis, it->threads) {
    float sum = 0.0f;
    for (uint32_t subband = 0; subband < it->subbands; subband++)
      sum += power_of(part_of(it, subband, it->layout.coefficients)[task]);
    scratch->coefficient_power[task / basis][task % basis] = sum;
  }
  sync_group(it->threads);
  FOR_STRIDED (task, it->subbands * layers, it->threads)
    combine_beams(it, scratch->beams[best], scratch->coefficient_power[task % layers], task / layers,
                  task % layers);
  sync_group(it->threads);
}
