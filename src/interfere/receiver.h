// Linear receivers, MMSE-IRC and MRC, for both directions. With y = G x + z, a filter f leaves layer k the
// SINR |f^H g_k|^2 / (sum over the others of |f^H g_j|^2 + f^H R f). A realistic receiver builds f from
// estimates of G and R. All is worked out after whitening by the true R, where the estimates' errors are
// white too.
#pragma once

#include "interfere/covariance.h"

typedef struct {
  uint32_t ports, layers, stride;
  const Complex *factor;                   // of R
  Complex *channels, *estimates, *filters; // [layer][port], `stride` apart; the caller fills in the first
  Complex *sampled, *gram, *inverse;
  float *sinr;
} LinearReceiver;

MODEL uint32_t receiver_values(uint32_t ports, uint32_t layers) {
  return 3 * layers * (ports | 1) + triangle_size(ports) + triangle_size(layers) + layers * layers +
         (layers + 1) / 2;
}

MODEL LinearReceiver open_receiver(uint32_t ports, uint32_t layers, const Complex *factor, Complex *scratch) {
  LinearReceiver it;
  it.ports = ports;
  it.layers = layers;
  it.stride = ports | 1;
  it.factor = factor;
  it.channels = scratch;
  it.estimates = it.channels + layers * it.stride;
  it.filters = it.estimates + layers * it.stride;
  it.sampled = it.filters + layers * it.stride;
  it.gram = it.sampled + triangle_size(ports);
  it.inverse = it.gram + triangle_size(layers);
  it.sinr = (float *)(it.inverse + layers * layers);
  return it;
}

// The Cholesky factor of a covariance that was averaged over `samples` white vectors, by Bartlett's
// decomposition. Its squared diagonal is gamma distributed, here by Wilson and Hilferty's cube.
MODEL Complex sampled_factor_entry(Words words, uint32_t samples, uint32_t place) {
  uint32_t row = triangle_row(place);
  Complex normal = complex_normal(words.a, words.b);
  if (place != triangle_at(row, row))
    return scaled(normal, 1.0f / sqrtf((float)samples));
  float shape = (float)(samples - row), variance = 1.0f / (9.0f * shape);
  float root = max_float(fmaf(normal.re, sqrtf(2.0f * variance), 1.0f - variance), 0.01f);
  return factor_diagonal(shape * root * root * root / (float)samples);
}

MODEL void estimate_layer(const SpatialRules *rules, const LinearReceiver *it, const SlotDraws *draws,
                          uint32_t rb, uint32_t layer) {
  Complex *channel = it->channels + layer * it->stride, *estimate = it->estimates + layer * it->stride;
  solve_lower(it->factor, it->ports, channel);
  for (uint32_t port = 0; port < it->ports; port++)
    estimate[port] = rules->realistic
                         ? scale_add(entry_noise(draws, DRAW_CHANNEL_ERROR, rb, layer * it->ports + port),
                                     1.0f / sqrtf(rules->estimation_gain), channel[port])
                         : channel[port];
  if (rules->realistic && rules->irc)
    solve_lower(it->sampled, it->ports, estimate);
}

// IRC: R^-1 G (I + G^H R^-1 G)^-1. MRC: g.
MODEL void build_filter(const SpatialRules *rules, const LinearReceiver *it, uint32_t layer) {
  Complex *filter = it->filters + layer * it->stride, *column = it->inverse + layer * it->layers;
  if (rules->irc)
    inverse_column(it->gram, it->layers, layer, column);
  for (uint32_t port = 0; port < it->ports; port++) {
    Complex sum = rules->irc ? complex_zero() : it->estimates[layer * it->stride + port];
    for (uint32_t other = 0; rules->irc && other < it->layers; other++)
      sum = multiply_add(it->estimates[other * it->stride + port], column[other], sum);
    filter[port] = sum;
  }
  if (!rules->irc)
    multiply_by_factors(it->factor, it->ports, filter);
  else if (rules->realistic)
    solve_upper(it->sampled, it->ports, filter);
  normalise(filter, it->ports, 0);
}

// The covariance is sampled once for a subband, and the channel on each RB.
MODEL void receive_layers(ThreadGroup threads, const SpatialRules *rules, const LinearReceiver *it,
                          const SlotDraws *draws, uint32_t subband, uint32_t rb) {
  FOR_STRIDED (place, rules->realistic && rules->irc ? triangle_size(it->ports) : 0, threads)
    it->sampled[place] = sampled_factor_entry(entry_draw(draws, DRAW_COVARIANCE_ERROR, subband, place),
                                              rules->covariance_samples, place);
  sync_group(threads);
  FOR_STRIDED (layer, it->layers, threads)
    estimate_layer(rules, it, draws, rb, layer);
  sync_group(threads);
  if (rules->irc) {
    gram_matrix(threads, it->estimates, it->layers, it->ports, it->stride, it->gram);
    factorise(threads, it->gram, it->layers, 1.0f);
  }
  FOR_STRIDED (layer, it->layers, threads) {
    build_filter(rules, it, layer);
    float signal = 0.0f, interference = 0.0f;
    for (uint32_t other = 0; other < it->layers; other++) {
      float power = power_of(
          inner_product(it->filters + layer * it->stride, it->channels + other * it->stride, it->ports));
      signal = other == layer ? power : signal;
      interference += other == layer ? 0.0f : power;
    }
    it->sinr[layer] = sinr_of(signal, interference);
  }
}

MODEL uint32_t ue_receiver_values(const SpatialRules *rules) {
  return triangle_size(rules->ue.ports) + receiver_values(rules->ue.ports, rules->ue_layers);
}

// The layers that a UE's sector sends to others are interference.
MODEL void add_other_layers(Complex *__restrict covariance, const Complex *__restrict heard, uint32_t layers,
                            SubbandGrant grant, uint32_t ports) {
  for (uint32_t other = 0; other < layers - grant.layers; other++) {
    const Complex *vector = heard + (other < grant.first_layer ? other : other + grant.layers) * ports;
    UNROLLED
    for (uint32_t row = 0; row < ports; row++) {
      UNROLLED
      for (uint32_t column = 0; column <= row; column++)
        covariance[triangle_at(row, column)] =
            multiply_add(vector[row], conjugate(vector[column]), covariance[triangle_at(row, column)]);
    }
  }
}

// One UE on one RB, on one thread.
MODEL void receive_downlink(const ClusterStep *step, size_t at, uint32_t rb, Complex *scratch) {
  const SpatialStep *spatial = &step->spatial;
  uint32_t subband = group_of_rb(&spatial->mac.rules, rb), ports = spatial->rules.ue.ports;
  SubbandGrant grant = *subband_grant(spatial, at, subband);
  if (!grant.layers)
    return;
  const Complex *heard = own_layers(step, at, rb);
  uint32_t layers = transmission(step, cell_of(step, at, link_gain(step, at, 0).sector), subband)->layers;
  LinearReceiver it = open_receiver(ports, grant.layers, scratch, scratch + triangle_size(ports));
  load_covariance(step, at, subband, scratch);
  if (ports == COMMON_ORDER) // so that the compiler can keep the sums in registers
    add_other_layers(scratch, heard, layers, grant, COMMON_ORDER);
  else
    add_other_layers(scratch, heard, layers, grant, ports);
  for (uint32_t layer = 0; layer < grant.layers; layer++)
    copy_vector(it.channels + layer * it.stride, heard + (grant.first_layer + layer) * ports, ports);
  factorise(one_thread(), scratch, ports, 1.0f);
  SlotDraws draws = slot_draws(&spatial->mac, at, spatial->mac.batch.ues);
  receive_layers(one_thread(), &spatial->rules, &it, &draws, subband, rb);
  for (uint32_t layer = 0; layer < grant.layers; layer++)
    spatial->state.sinr[at * ue_entries(spatial) + rb * spatial->rules.ue_layers + layer] = it.sinr[layer];
}
