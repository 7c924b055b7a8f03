// The uplink with several antennas. The links are the downlink's, with H transposed.
#pragma once

#include "interfere/receiver.h"

// One layer at one of a sector's ports.
MODEL Complex uplink_layer(const ClusterStep *step, const Whole *row, const Complex *precoder,
                           uint32_t port) {
  Complex sum = complex_zero();
  for (uint32_t ue_port = 0; ue_port < step->spatial.rules.ue.ports; ue_port++)
    sum = multiply_add(channel_entry(step, row, ue_port, port), precoder[ue_port], sum);
  return sum;
}

MODEL uint32_t uplink_covariance_bytes(const SpatialRules *rules) {
  return (uint32_t)(sizeof(Complex) *
                        (triangle_size(rules->sector.ports) + rules->max_layers * rules->sector.ports) +
                    sizeof(float) * MAX_LAYERS);
}

// Writes what `sector` hears of a sender's layers, and says whether any is faded. The others add to `means`.
MODEL bool hear_sender(ThreadGroup threads, const ClusterStep *step, uint32_t sector, size_t sender,
                       uint32_t subband, Complex *heard, float *means) {
  const SpatialStep *spatial = &step->spatial;
  const Transmission *sent = transmission(step, sender, subband);
  uint32_t ports = spatial->rules.sector.ports, sectors = spatial->mac.rules.sector_count;
  bool faded = false;
  FOR_STRIDED (task, sent->layers * ports, threads) {
    uint32_t layer = task / ports, port = task % ports;
    size_t at = (size_t)((uint32_t)sender / sectors) * spatial->mac.batch.ues + sent->ue[layer];
    const Complex *precoder = ue_precoder(spatial, sender, subband, layer);
    int32_t link = step->links.link_index[ue_sector(step, at, sector)];
    faded |= link >= 0;
    heard[task] =
        link < 0
            ? complex_zero()
            : scaled(uplink_layer(step,
                                  channel_row(step, at, subband_row(&step->shape, (uint32_t)link, subband)),
                                  precoder, port),
                     link_gain(step, at, (uint32_t)link).amplitude);
    if (link < 0 && port == 0)
      means[layer] = fmaf(step->links.mean_gains[ue_sector(step, at, sector)],
                          vector_power(precoder, spatial->rules.ue.ports), means[layer]);
  }
  return any_thread(faded);
}

// Sums the other sectors' UEs, in the order of SectorState.next_sender, and factorises the result.
MODEL void sum_uplink_covariance(ThreadGroup threads, const ClusterStep *step, size_t cell, uint32_t subband,
                                 Complex *matrix) {
  const SpatialStep *spatial = &step->spatial;
  uint32_t ports = spatial->rules.sector.ports, sectors = spatial->mac.rules.sector_count,
           sector = (uint32_t)cell % sectors;
  const FurtherInterference *further = &spatial->mac.further;
  size_t at = cell_subband(spatial, cell, subband);
  Complex *heard = matrix + triangle_size(ports);
  float *means = (float *)(heard + spatial->rules.max_layers * ports);
  FOR_STRIDED (place, triangle_size(ports), threads)
    matrix[place] =
        further->covariance ? further->covariance[at * triangle_size(ports) + place] : complex_zero();
  FOR_STRIDED (layer, MAX_LAYERS, threads)
    means[layer] = further->at_sectors && layer == 0 ? further->at_sectors[at] : 0.0f;
  sync_group(threads);
  for (uint32_t next = 0, lane = 0; lane < LANES;) {
    if (next >= sectors) {
      next = ++lane;
      continue;
    }
    size_t sender = cell - sector + next;
    next = spatial->mac.state.sectors[sender].next_sender;
    if (sender == cell ||
        leaks_in_steps(spatial->mac.rules.stepped, (uint32_t)(sender - (cell - sector)), sector) ||
        !hear_sender(threads, step, sector, sender, subband, heard, means))
      continue;
    uint32_t values = transmission(step, sender, subband)->layers * ports;
    FOR_STRIDED (place, triangle_size(ports), threads) {
      uint32_t row = triangle_row(place), column = place - triangle_size(row);
      Complex sum = matrix[place];
      for (uint32_t first = 0; first < values; first += ports)
        sum = multiply_add(heard[first + row], conjugate(heard[first + column]), sum);
      matrix[place] = sum;
    }
    sync_group(threads);
  }
  if (threads.rank == 0) {
    float mean = 0.0f, trace = 0.0f;
    for (uint32_t layer = 0; layer < MAX_LAYERS; layer++)
      mean += means[layer];
    for (uint32_t port = 0; port < ports; port++)
      trace += matrix[triangle_at(port, port)].re += mean;
    spatial->state.noise_rise[at] = 1.0f + trace / (float)ports;
  }
  sync_group(threads);
  factorise(threads, matrix, ports, 1.0f);
  FOR_STRIDED (place, triangle_size(ports), threads)
    uplink_factor(step, cell, subband)[place] = matrix[place];
}

// All of one sector's layers on one RB.
MODEL void receive_uplink(ThreadGroup threads, const ClusterStep *step, size_t cell, uint32_t rb,
                          Complex *scratch) {
  const SpatialStep *spatial = &step->spatial;
  uint32_t subband = group_of_rb(&spatial->mac.rules, rb), ports = spatial->rules.sector.ports,
           sectors = spatial->mac.rules.sector_count;
  const Transmission *sent = transmission(step, cell, subband);
  if (!sent->layers || spatial->mac.sectors[(uint32_t)cell % sectors].network == EXTERNAL)
    return;
  size_t first_ue = (size_t)((uint32_t)cell / sectors) * spatial->mac.batch.ues;
  LinearReceiver it = open_receiver(ports, sent->layers, uplink_factor(step, cell, subband), scratch);
  FOR_STRIDED (task, it.layers * ports, threads) {
    uint32_t layer = task / ports, port = task % ports;
    size_t at = first_ue + sent->ue[layer];
    it.channels[layer * it.stride + port] = scaled(
        uplink_layer(step, channel_row(step, at, rb), ue_precoder(spatial, cell, subband, layer), port),
        link_gain(step, at, 0).amplitude);
  }
  SlotDraws draws = slot_draws(&spatial->mac, cell, sectors);
  receive_layers(threads, &spatial->rules, &it, &draws, subband, rb);
  FOR_STRIDED (layer, it.layers, threads)
    spatial->state.sinr[(first_ue + sent->ue[layer]) * ue_entries(spatial) + rb * spatial->rules.ue_layers +
                        sent->ue_layer[layer]] = it.sinr[layer];
}

// The energy that a sector has received from the aggressors' UEs, without fast fading, over one RB's noise.
MODEL void sum_aggressor_rays(const ClusterStep *step, const Cell *cell) {
  const MacStep *mac = cell->step;
  double energy = 0.0;
  for (uint32_t place = step->first_counted_ue; place < mac->batch.ues; place++) {
    const UeState *ue = &mac->state.ues[ue_at(cell, place)];
    energy +=
        ue->counters.power_mw * step->links.mean_gains[ue_sector(step, ue_at(cell, ue->ue), cell->sector)];
  }
  mac->results.sector_counters[cell->index].aggressor_energy = energy;
}
