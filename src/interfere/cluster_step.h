// What the steps of one slot read and write with the cluster channel.
#pragma once

#include "interfere/channel_samples.h"
#include "interfere/cluster_fading.h"
#include "interfere/codebooks.h"
#include "schedule/spatial_state.h"

// Of one UE's sounding.
typedef struct {
  float error;    // the variance of an estimate of its whole-number H
  float power_mw; // on one RB of one subband
} Sounding;

// [ue] is [drop][ue], and [cell] is [drop][sector]. Powers are over the noise.
typedef struct {
  SpatialStep spatial;
  LinkShape shape;
  ClusterLinks links;
  const Whole *channels; // this slot's: [ue][row][entry]
  Codebook codebook;
  Sounding *soundings;  // [ue]
  Complex *report_work; // [ue][subband][ReportLayout]
  // Downlink:

  bool has_mean;            // mean_interference is in use
  float *covariance;        // [ue][subband][port][port], as interfere/covariance.h packs it
  float *mean_interference; // [ue][subband], from the links that are not faded
  Complex *own_layers;      // [ue][rb][layer][port]: H W of the serving sector
  // Uplink:
  Complex *factors; // [cell][subband][triangle]: the Cholesky factor of the covariance with the noise
  float noise_dbm;  // at a UE
  uint32_t own_ues, first_counted_ue; // the second starts those whose energy SLOT_FINISH sums
  ChannelSamples samples;
} ClusterStep;

MODEL uint32_t step_ues(const ClusterStep *step) {
  return step->spatial.mac.batch.drops * step->spatial.mac.batch.ues;
}

// `networks` has a bit for each.
MODEL bool is_ue_of(const ClusterStep *step, size_t at, uint32_t networks) {
  return networks >> ((uint32_t)at % step->spatial.mac.batch.ues >= step->own_ues) & 1;
}

// It then needs its covariance even without a grant.
MODEL bool is_reporting(const ClusterStep *step, size_t at) {
  return is_ue_of(step, at, step->spatial.mac.reporting_networks);
}

MODEL const Whole *channel_row(const ClusterStep *step, size_t at, uint32_t row) {
  return step->channels + at * ue_channel_words(&step->shape) + (size_t)row * channel_entries(&step->shape);
}

MODEL uint32_t channel_place(const SpatialRules *rules, uint32_t ue_port, uint32_t sector_port) {
  return ue_port * padded_ports(rules) + padded_port(rules, sector_port);
}

MODEL Complex channel_entry(const ClusterStep *step, const Whole *row, uint32_t ue_port,
                            uint32_t sector_port) {
  return unpack_whole(row[channel_place(&step->spatial.rules, ue_port, sector_port)]);
}

MODEL LinkGain link_gain(const ClusterStep *step, size_t at, uint32_t link) {
  return step->links.gains[at * step->shape.links + link];
}

// In the tables by UE and sector.
MODEL size_t ue_sector(const ClusterStep *step, size_t at, uint32_t sector) {
  return at * step->spatial.mac.rules.linked_sectors + sector;
}

// A sector of the UE's drop.
MODEL size_t cell_of(const ClusterStep *step, size_t at, uint32_t sector) {
  const MacStep *mac = &step->spatial.mac;
  return (size_t)((uint32_t)at / mac->batch.ues) * mac->rules.sector_count + sector;
}

MODEL const Transmission *transmission(const ClusterStep *step, size_t cell, uint32_t subband) {
  return &step->spatial.state.transmissions[cell_subband(&step->spatial, cell, subband)];
}

MODEL Complex *own_layers(const ClusterStep *step, size_t at, uint32_t rb) {
  const SpatialRules *rules = &step->spatial.rules;
  return step->own_layers + (at * step->shape.rbs + rb) * rules->max_layers * rules->ue.ports;
}

MODEL Complex *uplink_factor(const ClusterStep *step, size_t cell, uint32_t subband) {
  return step->factors +
         cell_subband(&step->spatial, cell, subband) * triangle_size(step->spatial.rules.sector.ports);
}

// The draws of one receiver in this slot. `index` counts in [ue] or [cell], of which a drop has `per_drop`.
typedef struct {
  uint64_t seed;
  uint32_t drop, who, slot;
} SlotDraws;

MODEL SlotDraws slot_draws(const MacStep *mac, size_t index, uint32_t per_drop) {
  SlotDraws draws = {mac->rules.seed, mac->batch.first_drop + (uint32_t)index / per_drop,
                     (uint32_t)index % per_drop, mac->slot - mac->rules.warmup_slots};
  return draws;
}

// `frequency` is an RB or a subband.
MODEL Words entry_draw(const SlotDraws *draws, DrawPurpose purpose, uint32_t frequency, uint32_t entry) {
  return draw_part(draws->seed, purpose, frequency << 12 | entry, draws->drop, draws->who, draws->slot);
}

MODEL Complex entry_noise(const SlotDraws *draws, DrawPurpose purpose, uint32_t frequency, uint32_t entry) {
  Words words = entry_draw(draws, purpose, frequency, entry);
  return complex_normal(words.a, words.b);
}
