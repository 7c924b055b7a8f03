// Lets tests/test_linear_algebra.py call the factors, eigenvectors and pairing on matrices of its own.
#include "schedule/pairing.h"

#include <stdlib.h>

void driver_factorise(Complex *triangle, uint32_t order, float loading) {
  factorise(one_thread(), triangle, order, loading);
}

void driver_invert(const Complex *factor, uint32_t order, Complex *columns) {
  for (uint32_t column = 0; column < order; column++)
    inverse_column(factor, order, column, columns + (size_t)column * order);
}

void driver_diagonalise(Complex *triangle, uint32_t order, Complex *vectors) {
  diagonalise(triangle, vectors, order);
}

enum { MOST_UES = 32 };

// One downlink subband at a power of 1 under proportional fair, without limits on the rate. `signatures` is
// [ue][layer][port]. Writes each layer's UE and SINR in the order of their choice, and returns their number.
uint32_t driver_pair(Complex *signatures, const float *average_rates, uint32_t ues, uint32_t rank,
                     uint32_t ports, uint32_t max_layers, uint32_t *layer_ue, float *sinr) {
  UeState *states = calloc(ues, sizeof *states);
  if (!states)
    return 0;
  uint8_t ranks[MOST_UES];
  SubbandGrant grants[MOST_UES];
  float metrics[MOST_UES];
  for (uint32_t ue = 0; ue < ues; ue++) {
    states[ue] = (UeState){.ue = ue, .average_rate = average_rates[ue], .wants_rbs = true};
    ranks[ue] = (uint8_t)rank;
  }
  RbGroup group = {0, 1, COMMON_BAND};
  Transmission sent = {.allowed_power = 1.0f};
  SpatialStep step = {
      .mac.rules = {.scheduler = PROPORTIONAL_FAIR,
                    .fairness_exponent = 1.0f,
                    .limits.max_bits = 100.0f,
                    .bands = {.group_count = 1, .groups = &group, .power[0][COMMON_BAND] = 1.0f}},
      .rules = {.nulls = true,
                .sector.ports = ports,
                .max_layers = max_layers,
                .ue_layers = rank,
                .max_ues = max_layers,
                .subbands = 1},
      .state = {.grants = grants, .metrics = metrics, .transmissions = &sent},
      .report = {.rank = ranks, .signatures = signatures}};
  Cell cell = {.step = &step.mac,
               .rules = &step.mac.rules,
               .threads = one_thread(),
               .network = OWN_NETWORK,
               .ues = states,
               .ue_count = ues};
  void *scratch = calloc(1, pairing_bytes(&step.rules));
  if (!scratch) {
    free(states);
    return 0;
  }
  Pairing it = open_pairing(&step, &cell, 0, scratch);
  pair_subband(&it);
  uint32_t layers = it.state->layers;
  for (uint32_t layer = 0; layer < layers; layer++) {
    layer_ue[layer] = it.state->candidates[it.state->member[layer]].local_ue;
    sinr[layer] = it.state->sinr[layer];
  }
  free(scratch);
  free(states);
  return layers;
}
