// One sector's part of /samples with the cluster channel.
#pragma once

#include "interfere/receiver.h"

// In [drop][slot].
MODEL size_t sample_slot(const Cell *cell) {
  const Batch *batch = &cell->step->batch;
  return (size_t)cell->drop * batch->slots + (cell->step->slot - batch->first_slot);
}

MODEL const float *ue_sinrs(const SpatialStep *step, size_t at, uint32_t rb) {
  return step->state.sinr + at * ue_entries(step) + rb * step->rules.ue_layers;
}

// The one SINR with the mean log2(1 + SINR) of a UE's layers; 0 without any.
MODEL void record_sinrs(const SpatialStep *step, const Cell *cell) {
  uint32_t rbs = cell->rules->rbs;
  FOR_STRIDED (task, cell->ue_count * rbs, cell->threads) {
    uint32_t ue = cell->ues[task / rbs].ue, rb = task % rbs;
    uint32_t layers = subband_grant(step, ue_at(cell, ue), subband_of_rb(cell->rules, rb))->layers;
    float bits = 0.0f;
    for (uint32_t layer = 0; layer < layers; layer++)
      bits += strict_log2_1p(ue_sinrs(step, ue_at(cell, ue), rb)[layer]) / (float)layers;
    cell->step->sinr_samples[(sample_slot(cell) * cell->step->batch.ues + ue) * rbs + rb] =
        strict_exp2m1(bits);
  }
}

// The field over the noise that a link without any loss has at a power of 1.
MODEL float lossless_amplitude(const ClusterStep *step, const Cell *cell) {
  const Sector *sector = &cell->step->sectors[cell->sector];
  return from_db(0.5f * (cell->rules->uplink ? -sector->rb_noise_dbm : sector->power_dbm - step->noise_dbm));
}

MODEL void record_channels(const ClusterStep *step, const Cell *cell) {
  const SpatialRules *rules = &step->spatial.rules;
  uint32_t rbs = cell->rules->rbs, sectors = cell->rules->sector_count, ues = cell->step->batch.ues;
  uint32_t ports = rules->sector.ports, entries = rules->ue.ports * ports;
  for (uint32_t ue = 0; ue < ues; ue++) {
    size_t at = ue_at(cell, ue);
    uint32_t link = (uint32_t)step->links.link_index[ue_sector(step, at, cell->sector)];
    float amplitude = link_gain(step, at, link).amplitude / lossless_amplitude(step, cell);
    Complex *stored =
        step->samples.channel + ((sample_slot(cell) * ues + ue) * sectors + cell->sector) * rbs * entries;
    FOR_STRIDED (task, rbs * entries, cell->threads) {
      uint32_t rb = task / entries,
               row = link ? subband_row(&step->shape, link, subband_of_rb(cell->rules, rb)) : rb;
      stored[task] = scaled(
          channel_entry(step, channel_row(step, at, row), task % entries / ports, task % ports), amplitude);
    }
  }
}

MODEL void record_layers(const ClusterStep *step, const Cell *cell) {
  const SpatialStep *spatial = &step->spatial;
  const SpatialRules *rules = &spatial->rules;
  uint32_t rbs = cell->rules->rbs, ports = cell->rules->uplink ? rules->ue.ports : rules->sector.ports;
  FOR_STRIDED (task, rbs * rules->max_layers, cell->threads) {
    uint32_t rb = task / rules->max_layers, layer = task % rules->max_layers,
             subband = subband_of_rb(cell->rules, rb);
    const Transmission *sent = transmission(step, cell->index, subband);
    size_t row = (sample_slot(cell) * cell->rules->sector_count + cell->sector) * rbs + rb;
    bool used = layer < sent->layers;
    step->samples.layer_ue[row * rules->max_layers + layer] = used ? (int32_t)sent->ue[layer] : -1;
    step->samples.layer_sinr[row * rules->max_layers + layer] =
        used ? ue_sinrs(spatial, ue_at(cell, sent->ue[layer]), rb)[sent->ue_layer[layer]] : 0.0f;
    for (uint32_t port = 0; port < ports; port++)
      step->samples.precoder[(row * ports + port) * rules->max_layers + layer] =
          !used ? complex_zero()
          : cell->rules->uplink
              ? ue_precoder(spatial, cell->index, subband, layer)[port]
              : scaled(unpack_whole(sector_precoder(
                           spatial, cell->index, subband)[precoder_place(padded_port(rules, port), layer)]),
                       sent->amplitude[layer] * lossless_amplitude(step, cell));
  }
}

MODEL void record_cluster_samples(const ClusterStep *step, const Cell *cell) {
  if (cell->step->sinr_samples)
    record_sinrs(&step->spatial, cell);
  if (step->samples.channel) {
    record_channels(step, cell);
    record_layers(step, cell);
  }
}
