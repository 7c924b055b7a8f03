// The precoders of one sector on one subband, for the layers that pairing granted, and the SINRs that they
// plan.
#pragma once

#include "schedule/pairing.h"

// Gram matrix, inverse and vectors follow it.
typedef struct {
  alignas(8) uint32_t local_ue[MAX_LAYERS];
  float sinr[MAX_LAYERS];
  uint32_t layers, ue[MAX_LAYERS], ue_layer[MAX_LAYERS]; // as in the Transmission, which is slower to read
} PrecodingState;

typedef struct {
  const SpatialStep *step;
  const Cell *cell;
  uint32_t subband, stride;
  Transmission *sent;
  PrecodingState *state;
  Complex *gram, *inverse, *signatures, *weights; // the last two are [layer][port], `stride` apart
} Precoder;

MODEL uint32_t precoding_bytes(const SpatialRules *rules) {
  uint32_t layers = rules->max_layers;
  return (uint32_t)(sizeof(PrecodingState) +
                    sizeof(Complex) *
                        (triangle_size(layers) + layers * (layers + 2 * (rules->sector.ports | 1))));
}

MODEL Precoder open_precoder(const SpatialStep *step, const Cell *cell, uint32_t subband, void *scratch) {
  uint32_t layers = step->rules.max_layers;
  Precoder it;
  it.step = step;
  it.cell = cell;
  it.subband = subband;
  it.stride = step->rules.sector.ports | 1;
  it.sent = &step->state.transmissions[cell_subband(step, cell->index, subband)];
  it.state = (PrecodingState *)scratch;
  it.gram = (Complex *)(it.state + 1);
  it.inverse = it.gram + triangle_size(layers);
  it.signatures = it.inverse + layers * layers;
  it.weights = it.signatures + layers * it.stride;
  return it;
}

// Those of the sector's first UEs.
MODEL uint32_t count_layers(const Precoder *it, uint32_t ues) {
  uint32_t count = 0;
  for (uint32_t local_ue = 0; local_ue < ues; local_ue++)
    count += subband_grant(it->step, ue_at(it->cell, it->cell->ues[local_ue].ue), it->subband)->layers;
  return count;
}

MODEL void list_layers(const Precoder *it) {
  const Cell *cell = it->cell;
  FOR_STRIDED (local_ue, cell->ue_count, cell->threads) {
    uint32_t ue = cell->ues[local_ue].ue;
    SubbandGrant *grant = subband_grant(it->step, ue_at(cell, ue), it->subband);
    uint32_t layers = grant->layers, first = layers ? count_layers(it, local_ue) : 0;
    grant->first_layer = (uint8_t)first;
    for (uint32_t layer = 0; layer < layers; layer++) {
      it->state->local_ue[first + layer] = local_ue;
      it->state->ue[first + layer] = it->sent->ue[first + layer] = ue;
      it->state->ue_layer[first + layer] = it->sent->ue_layer[first + layer] = layer;
    }
  }
  if (reversed(cell->threads).rank == 0) {
    it->state->layers = it->sent->layers = count_layers(it, cell->ue_count);
    it->sent->power = it->state->layers ? it->sent->allowed_power : 0.0f;
  }
  sync_group(cell->threads);
}

// Uplink: a UE's layers on the subband share its power.
MODEL float uplink_amplitude(const Precoder *it, uint32_t layer) {
  const UeState *ue = &it->cell->ues[it->state->local_ue[layer]];
  return sqrtf(power_per_rb_mw(cell_power_control(it->cell), ue->single_rb_mw, ue->rbs) /
               (float)subband_grant(it->step, ue_at(it->cell, ue->ue), it->subband)->layers);
}

MODEL void gather_signatures(const Precoder *it, uint32_t layers) {
  uint32_t ports = it->step->rules.sector.ports;
  FOR_STRIDED (task, layers * ports, it->cell->threads) {
    uint32_t layer = task / ports, port = task % ports;
    Complex value = signature(it->step, ue_at(it->cell, it->state->ue[layer]), it->subband,
                              it->state->ue_layer[layer])[port];
    it->signatures[layer * it->stride + port] =
        it->cell->rules->uplink ? scaled(value, uplink_amplitude(it, layer)) : value;
  }
  sync_group(it->cell->threads);
}

// W = S (S^H S + layers / power I)^-1, or without nulls S itself.
MODEL void zero_force(const Precoder *it, uint32_t layers) {
  ThreadGroup threads = it->cell->threads;
  uint32_t ports = it->step->rules.sector.ports;
  bool nulls = it->step->rules.nulls;
  if (nulls) {
    gram_matrix(threads, it->signatures, layers, ports, it->stride, it->gram);
    factorise(threads, it->gram, layers, (float)layers / it->sent->power);
    FOR_STRIDED (layer, layers, threads)
      inverse_column(it->gram, layers, layer, it->inverse + layer * layers);
    sync_group(threads);
  }
  FOR_STRIDED (task, layers * ports, threads) {
    uint32_t layer = task / ports, port = task % ports;
    Complex sum = nulls ? complex_zero() : it->signatures[layer * it->stride + port];
    for (uint32_t other = 0; nulls && other < layers; other++)
      sum = multiply_add(it->signatures[other * it->stride + port], it->inverse[layer * layers + other], sum);
    it->weights[layer * it->stride + port] = sum;
  }
  sync_group(threads);
}

// Each layer gets an equal share of the power, as measured after rounding.
MODEL void round_precoder(const Precoder *it, uint32_t layer, uint32_t layers) {
  const SpatialRules *rules = &it->step->rules;
  Whole *words = sector_precoder(it->step, it->cell->index, it->subband);
  Complex *weights = it->weights + layer * it->stride;
  normalise(weights, rules->sector.ports, layer);
  for (uint32_t port = 0; port < rules->sector.ports; port++) {
    weights[port] = rounded(scaled(weights[port], PRECODER_NORM));
    words[precoder_place(padded_port(rules, port), layer)] = pack_whole(weights[port]);
  }
  it->sent->amplitude[layer] =
      sqrtf(it->sent->power / ((float)layers * vector_power(weights, rules->sector.ports)));
}

MODEL void precode_downlink(const Precoder *it, uint32_t layers) {
  ThreadGroup threads = it->cell->threads;
  zero_force(it, layers);
  FOR_STRIDED (layer, MAX_LAYERS, threads)
    if (layer < layers)
      round_precoder(it, layer, layers);
    else
      it->sent->amplitude[layer] = 0.0f;
  sync_group(threads);
  FOR_STRIDED (task, layers * layers, threads)
    it->inverse[task] =
        scaled(inner_product(it->signatures + task / layers * it->stride,
                             it->weights + task % layers * it->stride, it->step->rules.sector.ports),
               it->sent->amplitude[task % layers]);
  sync_group(threads);
  FOR_STRIDED (layer, layers, threads) {
    const Complex *heard = it->inverse + layer * layers;
    it->state->sinr[layer] =
        sinr_of(power_of(heard[layer]),
                vector_power(heard, layer) + vector_power(heard + layer + 1, layers - layer - 1));
  }
  sync_group(threads);
}

MODEL void precode_uplink(const Precoder *it, uint32_t layers) {
  const SpatialStep *step = it->step;
  uint32_t ports = step->rules.ue.ports;
  FOR_STRIDED (task, layers * ports, it->cell->threads) {
    uint32_t layer = task / ports, port = task % ports;
    ue_precoder(step, it->cell->index, it->subband, layer)[port] =
        scaled(ue_direction(step, ue_at(it->cell, it->sent->ue[layer]), it->subband,
                            it->sent->ue_layer[layer])[port],
               uplink_amplitude(it, layer));
  }
  gram_matrix(it->cell->threads, it->signatures, layers, step->rules.sector.ports, it->stride, it->gram);
  layer_sinrs(it->cell->threads, it->gram, layers, step->rules.nulls, it->inverse, it->state->sinr);
}

// A resent block keeps the layers that it had.
MODEL void note_planned_sinrs(const Precoder *it) {
  const SpatialStep *step = it->step;
  const Cell *cell = it->cell;
  FOR_STRIDED (local_ue, cell->ue_count, cell->threads) {
    size_t at = ue_at(cell, cell->ues[local_ue].ue);
    SubbandGrant grant = *subband_grant(step, at, it->subband);
    for (uint32_t layer = 0; layer < step->rules.ue_layers; layer++)
      step->state.planned_sinr[ue_subband(step, at, it->subband) * step->rules.ue_layers + layer] =
          layer < grant.layers ? it->state->sinr[grant.first_layer + layer] : -1.0f;
    if (!is_resending(cell, local_ue))
      block_layers(step, at)[it->subband] = grant.layers;
  }
}

MODEL float mean_granted_power(const Cell *cell, RbGroup group) {
  float sum = 0.0f;
  for (uint32_t rb = group.first_rb; rb < (uint32_t)group.first_rb + group.rbs; rb++)
    sum += cell_grants(cell)[rb].power;
  return sum / (float)group.rbs;
}

// An interferer sends from its first port, with its mean power over the subband.
MODEL void precode_interferer(const Precoder *it) {
  Transmission *sent = it->sent;
  sent->power = mean_granted_power(it->cell, it->cell->rules->bands.groups[it->subband]);
  sent->layers = sent->power > 0.0f;
  sent->ue[0] = it->cell->rules->uplink ? it->cell->ues[0].ue : 0;
  sent->amplitude[0] = sqrtf(sent->power) / PRECODER_NORM;
  if (it->cell->rules->uplink)
    *ue_precoder(it->step, it->cell->index, it->subband, 0) = complex_of(sqrtf(sent->power), 0.0f);
  else
    *sector_precoder(it->step, it->cell->index, it->subband) = pack_whole(complex_of(PRECODER_NORM, 0.0f));
}

MODEL void precode_subband(const Precoder *it) {
  if (it->cell->network == EXTERNAL) {
    if (it->cell->threads.rank == 0)
      precode_interferer(it);
    return;
  }
  list_layers(it);
  uint32_t layers = it->state->layers;
  gather_signatures(it, layers);
  if (it->cell->rules->uplink)
    precode_uplink(it, layers);
  else
    precode_downlink(it, layers);
  note_planned_sinrs(it);
}
