// The reference backend: the model as plain loops. Every other backend must give its bits.
#include "engine/cpu_scalar_steps.h"
#include "engine/cpu_search.h"

#include <stdio.h>

// Adds gain x power x |H|^2 of one link on every RB.
static void add_link(const InterferenceStep *step, uint32_t receiver, uint32_t row, uint32_t slot,
                     float sums[MAX_RBS]) {
  uint32_t tile = receiver / TILE_UES;
  Link link = step->links[first_row(tile, step->sector_count) + row].to[receiver % TILE_UES];
  FadedLink faded = fade_link(&step->fading, link, step->batch.first_slot + slot);
  const float *power = step->power ? tile_power(step, tile) + (size_t)row * power_stride(step->rbs) : NULL;
  for (uint32_t rb = 0; rb < step->rbs; rb++) {
    float gain = power ? link.gain * power[column_of_rb(rb, step->rbs)] : link.gain;
    sums[rb] = fmaf(faded_power(&step->fading, &faded, rb, step->rbs), gain, sums[rb]);
  }
}

static void receive(const InterferenceStep *step, uint32_t receiver, uint32_t slot) {
  float signal[MAX_RBS] = {0}, lanes[LANES][MAX_RBS] = {{0}};
  add_link(step, receiver, SERVING_ROW, slot, signal);
  for (uint32_t sector = 0; sector < step->interfering_sectors; sector++)
    add_link(step, receiver, sector_row(sector), slot, lanes[sector % LANES]);

  float *samples = sinr_samples(step, receiver, slot);
  BitSums sums = {0, 0};
  for (uint32_t rb = 0; rb < step->rbs; rb++) {
    float interference = add_lanes(lanes[0][rb], lanes[1][rb], lanes[2][rb], lanes[3][rb]);
    float sinr = sinr_of(signal[rb], interference);
    add_sample(&sums, &step->limits, sinr);
    if (samples)
      samples[rb] = sinr;
  }
  if (step->bit_sums)
    add_bit_sums(&step->bit_sums[receiver], sums);
}

static void interfere(Session *session, const InterferenceStep *step) {
#pragma omp parallel for collapse(2) num_threads(session_threads(session))
  for (uint32_t receiver = 0; receiver < step->batch.drops * step->batch.stride; receiver++)
    for (uint32_t slot = 0; slot < step->batch.slots; slot++)
      if (batch_receiver(&step->batch, receiver).real && !session_stopped(session))
        receive(step, receiver, slot);
}

static BackendStatus probe(const Backend *backend, const BackendOptions *options) {
  (void)backend;
  BackendStatus status = {.usable = true};
  int threads = host_threads(options);
  snprintf(status.detail, sizeof status.detail, "CPU, %d thread%s", threads, threads == 1 ? "" : "s");
  return status;
}

static const Kernels *kernels(void) {
  static const struct TappedKernels tapped = {NULL, drop_on_host, interfere, uplink_on_host,
                                              aggressors_on_host};
  static const Kernels all = {terrain_on_host,      map_on_host,     matrix_on_host,
                              phase_on_host,        &tapped,         &reference_cluster_kernels,
                              &host_search_kernels, coexist_on_host, NULL};
  return &all;
}

const Backend reference_backend = {.name = "reference",
                                   .summary = "plain C loops that define the result",
                                   .batch_samples = 3e6,
                                   .per_thread = true,
                                   .device = &host_device,
                                   .probe = probe,
                                   .kernels = kernels};
