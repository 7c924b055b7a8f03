// The reference backend's cluster channel: its products as plain loops.
#include "engine/cpu_cluster_phases.h"

static Complex fade_tap(const FadeStep *step, size_t link, uint32_t tap, const Complex *rays,
                        uint32_t position) {
  const RayPhases *phases = step->links.phases + link * LINK_RAYS + (size_t)tap * CLUSTER_RAYS;
  uint32_t place = panel_place(&step->shape, position);
  Complex sum = complex_zero();
  for (uint32_t ray = 0; ray < CLUSTER_RAYS; ray++)
    sum = multiply_add(rays[ray], step->tables->phasors[steering_index(phases[ray].steps, place)], sum);
  return rounded_tap(sum);
}

static void fade_column(const FadeStep *step, size_t link, uint32_t slot, uint32_t column) {
  const LinkShape *shape = &step->shape;
  const LinkTaps *taps = &step->links.taps[link];
  const Complex *phasors = step->tables->phasors;
  Complex faded[MAX_CLUSTER_TAPS][MAX_SECTOR_PORTS], rays[CLUSTER_RAYS], delays[MAX_CLUSTER_TAPS];
  for (uint32_t tap = 0; tap < taps->count; tap++) {
    for (size_t ray = 0, at = link * LINK_RAYS + (size_t)tap * CLUSTER_RAYS; ray < CLUSTER_RAYS; ray++, at++)
      rays[ray] =
          turned_ray(unpack_whole(tap_coefficients(&step->links, shape, link, tap, column)[ray]),
                     phasors[phasor_index(step->links.phases[at].doppler * (step->first_slot + slot))]);
    for (uint32_t position = 0; position < shape->positions; position++)
      faded[tap][position] = fade_tap(step, link, tap, rays, position);
  }
  LinkRows rows = link_rows(step, link);
  Whole *row = rows.first + slot * slot_words(step) + (size_t)column * shape->padded_positions;
  for (uint32_t index = 0; index < rows.count; index++, row += channel_entries(shape)) {
    for (uint32_t tap = 0; tap < taps->count; tap++)
      delays[tap] = weighted_phasor(taps, tap, phasors[delay_index(taps, tap, rows.frequencies[index])]);
    for (uint32_t position = 0; position < shape->positions; position++) {
      Complex sum = complex_zero();
      for (uint32_t tap = 0; tap < taps->count; tap++)
        sum = multiply_add(faded[tap][position], delays[tap], sum);
      row[position] = pack_whole(rounded_channel(sum));
    }
  }
}

static void fade(Session *session, const FadeStep *step) {
#pragma omp parallel for schedule(dynamic) num_threads(session_threads(session))
  for (size_t link = 0; link < (size_t)step->ues * step->shape.links; link++)
    for (uint32_t slot = 0; slot < step->slots && !session_stopped(session); slot++)
      for (uint32_t column = 0; column < step->shape.columns; column++)
        fade_column(step, link, slot, column);
}

// One layer of the link's sector at each of the UE's ports.
static void hear_layer(const ClusterStep *step, size_t at, uint32_t link, uint32_t subband, uint32_t row,
                       uint32_t layer, Complex *heard) {
  const SpatialRules *rules = &step->spatial.rules;
  LinkGain gain = link_gain(step, at, link);
  size_t cell = cell_of(step, at, gain.sector);
  const Whole *channel = channel_row(step, at, row),
              *precoder = sector_precoder(&step->spatial, cell, subband);
  for (uint32_t ue_port = 0; ue_port < rules->ue.ports; ue_port++) {
    Complex sum = complex_zero();
    for (uint32_t port = 0; port < rules->sector.ports; port++)
      sum = multiply_add(channel_entry(step, channel, ue_port, port),
                         unpack_whole(precoder[precoder_place(padded_port(rules, port), layer)]), sum);
    heard[ue_port] = received_layer(sum, gain.amplitude, transmission(step, cell, subband)->amplitude[layer]);
  }
}

static uint32_t layers_of(const ClusterStep *step, size_t at, uint32_t link, uint32_t subband) {
  return transmission(step, cell_of(step, at, link_gain(step, at, link).sector), subband)->layers;
}

static void sum_covariance(const ClusterStep *step, size_t at, uint32_t subband) {
  uint32_t ports = step->spatial.rules.ue.ports;
  float sums[MAX_UE_PORTS * MAX_UE_PORTS][LAYER_LANES] = {{0}};
  Complex heard[MAX_UE_PORTS];
  for (uint32_t link = 1; link < step->shape.links; link++)
    for (uint32_t layer = 0; layer < layers_of(step, at, link, subband); layer++) {
      hear_layer(step, at, link, subband, subband_row(&step->shape, link, subband), layer, heard);
      for (uint32_t row = 0; row < ports; row++)
        for (uint32_t column = 0; column < ports; column++) {
          float *sum = &sums[row * ports + column][layer % LAYER_LANES];
          *sum = add_outer_product(*sum, heard[row], heard[column], row < column);
        }
    }
  for (uint32_t entry = 0; entry < ports * ports; entry++)
    packed_covariance(step, at, subband)[entry] = add_layer_lanes(sums[entry]);
}

static void apply_precoders(Session *session, const ClusterStep *step) {
#pragma omp parallel for collapse(2) schedule(dynamic) num_threads(session_threads(session))
  for (size_t at = 0; at < step_ues(step); at++)
    for (uint32_t subband = 0; subband < step->shape.subbands; subband++) {
      if (session_stopped(session))
        continue;
      RbGroup group = step->spatial.mac.rules.bands.groups[subband];
      bool granted = is_granted(step, at, subband);
      if (granted || is_reporting(step, at))
        sum_covariance(step, at, subband);
      for (uint32_t rb = group.first_rb; granted && rb < (uint32_t)group.first_rb + group.rbs; rb++)
        for (uint32_t layer = 0; layer < layers_of(step, at, 0, subband); layer++)
          hear_layer(step, at, 0, subband, rb, layer,
                     own_layers(step, at, rb) + (size_t)layer * step->spatial.rules.ue.ports);
    }
}

const struct ClusterKernels reference_cluster_kernels = {
    drop_phase_on_host, slot_phase_on_host, fade, apply_precoders, NULL, NULL, NULL};
