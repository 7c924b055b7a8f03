// What the MAC layer keeps with several antennas, beside its MacState. A subband is a group of the band plan,
// and carries several layers, for one UE or more.
#pragma once

#include "base/hermitian.h"
#include "base/whole_complex.h"
#include "drop/panel.h"
#include "schedule/state.h"

// A precoder is whole numbers, of this norm. With 64 ports and channels within 2047, sums stay below 2^24.
#define PRECODER_NORM 1000.0f

typedef struct {
  Precoding precoding;
  bool irc, realistic;
  bool in_turn; // subbands are given out one by one, as queues or power limits tie them together
  bool nulls;   // the sector nulls its layers against each other, by its precoders or its receiver
  Panel sector, ue;
  uint32_t padded_positions; // of the sector's panel, in a stored channel
  uint32_t max_layers, ue_layers, max_ues;
  uint32_t subbands, processes;
  uint32_t covariance_samples;
  float estimation_gain, sounding_gain;
} SpatialRules;

// One sector's layers on one subband, UE by UE.
typedef struct {
  uint32_t layers;
  float allowed_power, power; // against the sector's power spread over the whole band
  uint32_t ue[MAX_LAYERS];
  uint32_t ue_layer[MAX_LAYERS]; // which of that UE's it is
  float amplitude[MAX_LAYERS];   // downlink: of the whole-number precoder; 0 for an unused layer
} Transmission;

typedef struct {
  uint8_t layers, first_layer;
} SubbandGrant;

// Over a UE's layers and RBs on one subband: as received in this slot, and then for its block.
typedef struct {
  float capacity, usable;
  uint32_t too_weak;
  float weakest, eesm_terms;
} GrantSums;

// What each UE last reported, or its sector worked out from its sounding.
typedef struct {
  uint8_t *rank; // [ue]
  Complex *
      signatures; // [ue][subband][layer][sector port]: a layer's direction, of power its SINR at a power of 1
  Complex *directions; // uplink: [ue][subband][layer][ue port], the UE's precoder
} Report;

// [ue] is [drop][ue], by UE index, and [cell] is [drop][sector].
typedef struct {
  SubbandGrant *grants;        // [ue][subband]
  float *metrics;              // [ue][subband], of each UE alone
  Transmission *transmissions; // [cell][subband]
  Whole *precoders;            // downlink: [cell][subband][precoder_place]
  Complex *ue_precoders;       // uplink: [cell][subband][layer][ue port], in sqrt(mW)
  float *planned_sinr;         // [ue][subband][layer]; negative without a grant
  float *sinr;                 // [ue][rb][layer]
  uint8_t *block_layers;       // [ue][process][subband]
  float *block_sinr;           // [ue][process][rb][layer], summed over the block's transmissions
  GrantSums *sums;             // [ue][subband]
  float *noise_rise;           // uplink: [cell][subband], (I + N) / N over the ports
} SpatialState;

typedef struct {
  MacStep mac;
  SpatialRules rules;
  SpatialState state;
  Report report;
} SpatialStep;

// A stored channel pads each polarisation, so that kernels move four ports at once.
MODEL uint32_t padded_port(const SpatialRules *rules, uint32_t port) {
  return port < rules->sector.positions ? port : port - rules->sector.positions + rules->padded_positions;
}
MODEL uint32_t padded_ports(const SpatialRules *rules) {
  return rules->sector.polarisations * rules->padded_positions;
}

enum { PORT_CHUNK = 16 };

// On a GPU, in the order of a tensor core's operand: [chunk][pair of ports][layer mod 8][four
// ports][port][layer / 8]. A CPU's vector holds the layers of one port.
MODEL uint32_t precoder_place(uint32_t padded, uint32_t layer) {
#ifdef __CUDA_ARCH__
  return padded / PORT_CHUNK * 256 + padded / 2 % 2 * 128 + layer % 8 * 16 + padded / 4 % 4 * 4 +
         padded % 2 * 2 + layer / 8;
#else
  return padded * MAX_LAYERS + layer;
#endif
}
MODEL uint32_t precoder_words(const SpatialRules *rules) {
  return divide_up(padded_ports(rules), PORT_CHUNK) * PORT_CHUNK * MAX_LAYERS;
}

MODEL size_t ue_subband(const SpatialStep *step, size_t at, uint32_t subband) {
  return at * step->rules.subbands + subband;
}
MODEL size_t cell_subband(const SpatialStep *step, size_t cell, uint32_t subband) {
  return cell * step->rules.subbands + subband;
}
MODEL SubbandGrant *subband_grant(const SpatialStep *step, size_t at, uint32_t subband) {
  return &step->state.grants[ue_subband(step, at, subband)];
}

MODEL Complex *signature(const SpatialStep *step, size_t at, uint32_t subband, uint32_t layer) {
  return step->report.signatures +
         (ue_subband(step, at, subband) * step->rules.ue_layers + layer) * step->rules.sector.ports;
}
MODEL Complex *ue_direction(const SpatialStep *step, size_t at, uint32_t subband, uint32_t layer) {
  return step->report.directions +
         (ue_subband(step, at, subband) * step->rules.ue_layers + layer) * step->rules.ue.ports;
}
MODEL Whole *sector_precoder(const SpatialStep *step, size_t cell, uint32_t subband) {
  return step->state.precoders + cell_subband(step, cell, subband) * precoder_words(&step->rules);
}
MODEL Complex *ue_precoder(const SpatialStep *step, size_t cell, uint32_t subband, uint32_t layer) {
  return step->state.ue_precoders +
         (cell_subband(step, cell, subband) * step->rules.max_layers + layer) * step->rules.ue.ports;
}

// A UE's entries in the arrays by RB and layer.
MODEL uint32_t ue_entries(const SpatialStep *step) {
  return step->mac.rules.rbs * step->rules.ue_layers;
}
MODEL size_t current_block(const SpatialStep *step, size_t at) {
  return at * step->rules.processes + step->mac.process;
}
MODEL uint8_t *block_layers(const SpatialStep *step, size_t at) {
  return step->state.block_layers + current_block(step, at) * step->rules.subbands;
}
MODEL float *block_sinrs(const SpatialStep *step, size_t at) {
  return step->state.block_sinr + current_block(step, at) * ue_entries(step);
}

// The SINR of each of `count` layers, from the Gram matrix of their channels over the noise. A linear MMSE
// receiver leaves 1 / [(I + G)^-1]_kk - 1, and matched filters G_kk^2 / (G_kk + sum |G_kj|^2). The matrix is
// spent. `work` has `count` values for each thread that takes a layer.
MODEL void layer_sinrs(ThreadGroup threads, Complex *gram, uint32_t count, bool nulls, Complex *work,
                       float *sinr) {
  if (nulls)
    factorise(threads, gram, count, 1.0f);
  FOR_STRIDED (layer, count, threads) {
    if (nulls) {
      Complex *x = work + threads.rank * count;
      set_unit_vector(x, count, layer);
      solve_lower(gram, count, x);
      sinr[layer] = max_float(1.0f / vector_power(x, count) - 1.0f, 0.0f);
      continue;
    }
    float own = max_float(gram[triangle_at(layer, layer)].re, 1e-20f), leakage = 1.0f;
    for (uint32_t other = 0; other < count; other++)
      if (other != layer)
        leakage += power_of(scaled(
            gram[other < layer ? triangle_at(layer, other) : triangle_at(other, layer)], 1.0f / sqrtf(own)));
    sinr[layer] = own / leakage;
  }
  sync_group(threads);
}
