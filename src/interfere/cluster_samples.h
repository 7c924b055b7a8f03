// One sector's part of /samples with the cluster channel.
#pragma once

#include "interfere/receiver.h"

enum { UNROLLED_RBS = 8 }; // a GPU needs several reads in flight to fill its memory bus

MODEL const float *ue_sinrs(const SpatialStep *step, size_t at, uint32_t rb) {
  return step->state.sinr + at * ue_entries(step) + rb * step->rules.ue_layers;
}

// The one SINR with the mean log2(1 + SINR) of a UE's layers; 0 without any.
MODEL void record_sinrs(const SpatialStep *step, const Cell *cell) {
  uint32_t rbs = cell->rules->rbs;
  FOR_STRIDED (task, cell->ue_count * rbs, cell->threads) {
    uint32_t ue = cell->ues[task / rbs].ue, rb = task % rbs;
    uint32_t layers = subband_grant(step, ue_at(cell, ue), group_of_rb(cell->rules, rb))->layers;
    float bits = 0.0f;
    for (uint32_t layer = 0; layer < layers; layer++)
      bits += strict_log2_1p(ue_sinrs(step, ue_at(cell, ue), rb)[layer]) / (float)layers;
    cell->step->sinr_samples[(sample_slot(cell->step, cell->drop) * cell->step->batch.ues + ue) * rbs + rb] =
        strict_exp2m1(bits);
  }
}

// The field over the noise that a link without any loss has at a power of 1.
MODEL float lossless_amplitude(const ClusterStep *step, uint32_t index) {
  const MacStep *mac = &step->spatial.mac;
  const Sector *sector = &mac->sectors[index];
  return from_db(0.5f * (mac->rules.uplink ? -sector->rb_noise_dbm : sector->power_dbm - step->noise_dbm));
}

typedef struct {
  Complex *first;  // [rb][ue_port][sector_port]
  float amplitude; // of a stored whole number
} LinkSamples;

// Where all links are kept, they are stored in the order of their sectors.
MODEL LinkSamples open_link_samples(ThreadGroup threads, const ClusterStep *step, uint32_t at,
                                    uint32_t link) {
  const MacStep *mac = &step->spatial.mac;
  uint32_t links = step->shape.links, ues = mac->batch.ues;
  LinkGain gain = link_gain(step, at, link);
  uint32_t place = links == mac->rules.linked_sectors ? gain.sector : link;
  if (step->samples.link_sector && threads.rank == 0)
    step->samples.link_sector[(size_t)at * links + place] = (int32_t)gain.sector;
  size_t index = (sample_slot(mac, at / ues) * ues + at % ues) * links + place;
  LinkSamples samples = {step->samples.channel +
                             index * step->shape.rbs * step->shape.columns * step->shape.positions,
                         gain.amplitude / lossless_amplitude(step, gain.sector)};
  return samples;
}

MODEL void record_channel(ThreadGroup threads, const ClusterStep *step, size_t at, uint32_t link) {
  const SpatialRules *rules = &step->spatial.rules;
  const MacStep *mac = &step->spatial.mac;
  uint32_t rbs = step->shape.rbs, ports = rules->sector.ports, entries = rules->ue.ports * ports;
  LinkSamples samples = open_link_samples(threads, step, (uint32_t)at, link);
  // A thread keeps to one entry, and so divides only once.
  uint32_t rows = divide_up(threads.size, entries), stride = channel_entries(&step->shape);
  bool by_rb = !link || step->shape.subbands == rbs;
  const Whole *first = channel_row(step, at, link ? subband_row(&step->shape, link, 0) : 0);
  FOR_STRIDED (task, rows * entries, threads) {
    uint32_t entry = task % entries;
    const Whole *words = first + channel_place(rules, entry / ports, entry % ports);
    for (uint32_t rb = task / entries; rb < rbs; rb += UNROLLED_RBS * rows) {
      Whole read[UNROLLED_RBS];
      for (uint32_t i = 0, own = rb; i < UNROLLED_RBS; i++, own += rows)
        read[i] = own < rbs ? words[(size_t)(by_rb ? own : group_of_rb(&mac->rules, own)) * stride] : 0;
      for (uint32_t i = 0, own = rb; i < UNROLLED_RBS; i++, own += rows)
        if (own < rbs)
          samples.first[own * entries + entry] = scaled(unpack_whole(read[i]), samples.amplitude);
    }
  }
}

MODEL void record_channels(const ClusterStep *step, const Cell *cell) {
  for (size_t at = ue_at(cell, 0); at < ue_at(cell, cell->step->batch.ues); at++)
    record_channel(cell->threads, step, at,
                   (uint32_t)step->links.link_index[ue_sector(step, at, cell->sector)]);
}

MODEL void record_layers(const ClusterStep *step, const Cell *cell) {
  const SpatialStep *spatial = &step->spatial;
  const SpatialRules *rules = &spatial->rules;
  uint32_t rbs = cell->rules->rbs, ports = cell->rules->uplink ? rules->ue.ports : rules->sector.ports;
  FOR_STRIDED (task, rbs * rules->max_layers, cell->threads) {
    uint32_t rb = task / rules->max_layers, layer = task % rules->max_layers,
             subband = group_of_rb(cell->rules, rb);
    const Transmission *sent = transmission(step, cell->index, subband);
    size_t row = (sample_slot(cell->step, cell->drop) * cell->rules->sector_count + cell->sector) * rbs + rb;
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
                       sent->amplitude[layer] * lossless_amplitude(step, cell->sector));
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
