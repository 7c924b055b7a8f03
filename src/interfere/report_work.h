// The matrices from which one UE's report is made, and the operations on them that every precoding needs.
// A matrix is [sending port][receiving port] on one subband, in the units of the whole-number H.
#pragma once

#include "interfere/covariance.h"

// Offsets into one subband's part of ClusterStep.report_work.
typedef struct {
  uint32_t whitened, known; // the channel over the interference, and the estimate that picks the directions
  uint32_t directions;      // [layer][sending port]
  uint32_t responses;       // [layer or Type II beam][receiving port]
  uint32_t coefficients;    // Type II: [layer][beam]
  uint32_t gram, vectors;
  uint32_t figures; // floats: the layers' SINRs, and the best rate so far
  uint32_t size;
} ReportLayout;

MODEL ReportLayout report_layout(const SpatialRules *rules, bool uplink) {
  uint32_t small = rules->ue.ports, large = rules->sector.ports,
           basis = rules->precoding == PRECODING_TYPE2 ? 2 * TYPE2_BEAMS : 0;
  ReportLayout it;
  it.whitened = 0;
  it.known = small * large;
  it.directions = it.known + small * large;
  it.responses = it.directions + rules->ue_layers * (uplink ? small : large);
  it.coefficients = it.responses + (basis ? basis : rules->ue_layers) * (uplink ? large : small);
  it.gram = it.coefficients + rules->ue_layers * basis;
  it.vectors = it.gram + triangle_size(small);
  it.figures = it.vectors + small * small;
  it.size = it.figures + MAX_UE_LAYERS / 2 + 1;
  return it;
}

enum { JACOBI_VALUES = 1024 };

typedef struct {
  const ClusterStep *step;
  ThreadGroup threads;
  size_t at;
  uint32_t subbands, senders, receivers; // the last two are ports
  bool uplink;
  float amplitude, power; // of the serving link, and that which the layers share
  ReportLayout layout;
  Complex *work, *jacobi; // the second has JACOBI_VALUES, in the group's scratch memory
} ReportWork;

MODEL ReportWork open_report(ThreadGroup threads, const ClusterStep *step, size_t at, Complex *jacobi) {
  const SpatialRules *rules = &step->spatial.rules;
  ReportWork it;
  it.step = step;
  it.threads = threads;
  it.at = at;
  it.jacobi = jacobi;
  it.uplink = step->spatial.mac.rules.uplink;
  it.subbands = rules->subbands;
  it.senders = it.uplink ? rules->ue.ports : rules->sector.ports;
  it.receivers = it.uplink ? rules->sector.ports : rules->ue.ports;
  it.amplitude = link_gain(step, at, 0).amplitude;
  it.power = it.uplink ? step->soundings[at].power_mw : 1.0f;
  it.layout = report_layout(rules, it.uplink);
  it.work = step->report_work + at * it.subbands * it.layout.size;
  return it;
}

MODEL Complex *part_of(const ReportWork *it, uint32_t subband, uint32_t offset) {
  return it->work + subband * it->layout.size + offset;
}

MODEL float *figures_of(const ReportWork *it, uint32_t subband) {
  return (float *)part_of(it, subband, it->layout.figures);
}

// Of each subband's Gram matrix. The rotations rewrite every entry many times, so they work on copies in
// scratch memory, as many at once as fit.
MODEL void find_eigenvectors(const ReportWork *it, uint32_t order) {
  uint32_t size = (triangle_size(order) + order * order) | 1;
  ThreadGroup busy = {it->threads.rank, min_u32(it->threads.size, JACOBI_VALUES / size)};
  FOR_STRIDED (subband, busy.rank < busy.size ? it->subbands : 0, busy) {
    Complex *gram = it->jacobi + busy.rank * size, *vectors = gram + triangle_size(order);
    copy_vector(gram, part_of(it, subband, it->layout.gram), triangle_size(order));
    diagonalise(gram, vectors, order);
    copy_vector(part_of(it, subband, it->layout.vectors), vectors, order * order);
  }
  sync_group(it->threads);
}

// The leading right singular vectors of a matrix with `columns` columns, from its smaller Gram matrix.
MODEL void find_singular_vectors(const ReportWork *it, uint32_t matrix, uint32_t columns, uint32_t into) {
  uint32_t rows = it->receivers, order = min_u32(rows, columns), layers = it->step->spatial.rules.ue_layers;
  FOR_STRIDED (task, it->subbands * triangle_size(order), it->threads) {
    uint32_t subband = task / triangle_size(order), place = task % triangle_size(order);
    uint32_t i = triangle_row(place), j = place - triangle_size(i);
    const Complex *values = part_of(it, subband, matrix);
    Complex sum =
        columns <= rows ? inner_product(values + i * rows, values + j * rows, rows) : complex_zero();
    for (uint32_t column = 0; columns > rows && column < columns; column++)
      sum = multiply_add(values[column * rows + i], conjugate(values[column * rows + j]), sum);
    part_of(it, subband, it->layout.gram)[place] = sum;
  }
  sync_group(it->threads);
  find_eigenvectors(it, order);
  FOR_STRIDED (task, it->subbands * layers * columns, it->threads) {
    uint32_t subband = task / (layers * columns), layer = task / columns % layers, column = task % columns;
    const Complex *vector = part_of(it, subband, it->layout.vectors) + layer * order;
    part_of(it, subband, into)[layer * columns + column] =
        columns <= rows ? vector[column]
                        : inner_product(part_of(it, subband, matrix) + column * rows, vector, rows);
  }
  sync_group(it->threads);
  FOR_STRIDED (task, it->subbands * layers, it->threads)
    normalise(part_of(it, task / layers, into) + task % layers * columns, columns, task % layers);
  sync_group(it->threads);
}

// The responses of a matrix to `rank` vectors: `common` ones, or else each subband's directions.
MODEL void respond(const ReportWork *it, uint32_t matrix, const Complex *common, uint32_t rank,
                   float amplitude) {
  FOR_STRIDED (task, it->subbands * rank * it->receivers, it->threads) {
    uint32_t subband = task / (rank * it->receivers), layer = task / it->receivers % rank,
             port = task % it->receivers;
    const Complex *values = part_of(it, subband, matrix) + port,
                  *vector =
                      (common ? common : part_of(it, subband, it->layout.directions)) + layer * it->senders;
    Complex sum = complex_zero();
    for (uint32_t sender = 0; sender < it->senders; sender++)
      sum = multiply_add(values[sender * it->receivers], vector[sender], sum);
    part_of(it, subband, it->layout.responses)[layer * it->receivers + port] = scaled(sum, amplitude);
  }
  sync_group(it->threads);
}

// Leaves each subband's SINRs in its figures, for `rank` layers that share the power.
MODEL void predict_sinrs(const ReportWork *it, uint32_t matrix, const Complex *common, uint32_t rank) {
  respond(it, matrix, common, rank, it->amplitude * sqrtf(it->power / (float)rank));
  FOR_STRIDED (subband, it->subbands, it->threads) {
    Complex *gram = part_of(it, subband, it->layout.gram);
    gram_matrix(one_thread(), part_of(it, subband, it->layout.responses), rank, it->receivers, it->receivers,
                gram);
    layer_sinrs(one_thread(), gram, rank, it->step->spatial.rules.irc,
                part_of(it, subband, it->layout.vectors), figures_of(it, subband));
  }
  sync_group(it->threads);
}

// Of the SINRs just predicted.
MODEL float subband_rate(const ReportWork *it, uint32_t subband, uint32_t rank) {
  const MacRules *rules = &it->step->spatial.mac.rules;
  float rate = 0.0f;
  for (uint32_t layer = 0; layer < rank; layer++)
    rate += min_float(strict_log2_1p(figures_of(it, subband)[layer]), rules->limits.max_bits);
  return rate * (float)rules->bands.groups[subband].rbs;
}

MODEL float *best_rate(const ReportWork *it, uint32_t subband) {
  return figures_of(it, subband) + MAX_UE_LAYERS;
}

// The sum of the best rates, which every thread gets.
MODEL float wideband_rate(const ReportWork *it) {
  float sum = 0.0f;
  sync_group(it->threads);
  for (uint32_t subband = 0; subband < it->subbands; subband++)
    sum += *best_rate(it, subband);
  return sum;
}
