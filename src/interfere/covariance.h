// The downlink's interference: for each UE and subband, the sum of (H w)(H w)^H over the other sectors'
// layers. H w is a whole number, and the rest has a fixed order: layer l adds to lane l mod 8, link after
// link, and the lanes are added in pairs.
#pragma once

#include "interfere/cluster_step.h"

enum { LAYER_LANES = 8 };

MODEL Complex received_layer(Complex whole, float link_amplitude, float layer_amplitude) {
  return scaled(whole, link_amplitude * layer_amplitude);
}

// Entry [i][j] holds the real part of R_ij on and below the diagonal, and its imaginary part above.
MODEL float add_outer_product(float sum, Complex of_row, Complex of_column, bool above) {
  return fmaf(above ? -of_row.re : of_row.im, of_column.im,
              fmaf(above ? of_row.im : of_row.re, of_column.re, sum));
}

MODEL float *packed_covariance(const ClusterStep *step, size_t at, uint32_t subband) {
  uint32_t ports = step->spatial.rules.ue.ports;
  return step->covariance + ue_subband(&step->spatial, at, subband) * ports * ports;
}

MODEL bool is_granted(const ClusterStep *step, size_t at, uint32_t subband) {
  return subband_grant(&step->spatial, at, subband)->layers > 0;
}

// As a lower triangle, without the noise.
MODEL void load_covariance(const ClusterStep *step, size_t at, uint32_t subband, Complex *matrix) {
  uint32_t ports = step->spatial.rules.ue.ports;
  const float *packed = packed_covariance(step, at, subband);
  float mean = step->has_mean ? step->mean_interference[ue_subband(&step->spatial, at, subband)] : 0.0f;
  for (uint32_t row = 0; row < ports; row++) {
    for (uint32_t column = 0; column < row; column++)
      matrix[triangle_at(row, column)] =
          complex_of(packed[row * ports + column], -packed[column * ports + row]);
    matrix[triangle_at(row, row)] = complex_of(packed[row * ports + row] + mean, 0.0f);
  }
}

// A sector counts at its mean power where its link is not faded, and before it has its first precoders.
MODEL void sum_mean_interference(const ClusterStep *step, size_t at, uint32_t subband) {
  uint32_t sectors = step->spatial.mac.rules.sector_count;
  const Transmission *sent = transmission(step, cell_of(step, at, 0), subband);
  const float *further = step->spatial.mac.further.at_ues;
  float sum = further ? further[ue_subband(&step->spatial, at, subband)] : 0.0f;
  for (uint32_t sector = 0; sector < sectors; sector++, sent += step->shape.subbands) {
    int32_t link = step->links.link_index[ue_sector(step, at, sector)];
    sum = fmaf(step->links.mean_gains[ue_sector(step, at, sector)],
               link < 0 || (link > 0 && !sent->layers) ? sent->power : 0.0f, sum);
  }
  step->mean_interference[ue_subband(&step->spatial, at, subband)] = sum;
}
