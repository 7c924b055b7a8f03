// The reference backend: the model as plain loops. Every other backend must give its bits.
#include "cpu/backends.h"
#include "cpu/host_device.h"

#include <stdio.h>

// |H|^2 of one link on every RB.
static void fade_link(const InterferenceStep *step, Link link, uint32_t slot, float power[MAX_RBS]) {
  const Fading *fading = &step->fading;
  Tap taps[MAX_TAPS];
  for (uint32_t tap = 0; tap < fading->tap_count; tap++)
    taps[tap] = link_tap(fading, link, slot, tap);
  const PairSums *ray = link_ray(fading, link, slot);

  for (uint32_t rb = 0; rb < step->rbs; rb++) {
    uint32_t column = column_of_rb(rb, step->rbs);
    const Phasor *phasors = fading->phasors + (size_t)(column / 2) * MAX_TAPS;
    int32_t re = (int32_t)ray->re_cos, im = (int32_t)ray->im_cos;
    for (uint32_t tap = 0; tap < fading->tap_count; tap++) {
      int32_t cos = phasors[tap].cos, sin = column % 2 ? -phasors[tap].sin : phasors[tap].sin;
      re += taps[tap].re * cos - taps[tap].im * sin;
      im += taps[tap].re * sin + taps[tap].im * cos;
    }
    power[rb] = squared_norm((float)re, (float)im);
  }
}

static void receive(const InterferenceStep *step, uint32_t receiver, uint32_t slot) {
  const LinkRow *rows = step->links + first_row(receiver / TILE_UES, step->sector_count);
  float power[MAX_RBS], lanes[LANES][MAX_RBS] = {{0}};

  for (uint32_t sector = 0; sector < step->sector_count; sector++) {
    Link link = rows[sector_row(sector)].to[receiver % TILE_UES];
    fade_link(step, link, step->batch.first_slot + slot, power);
    for (uint32_t rb = 0; rb < step->rbs; rb++)
      lanes[sector % LANES][rb] = fmaf(power[rb], link.gain, lanes[sector % LANES][rb]);
  }

  Link serving = rows[SERVING_ROW].to[receiver % TILE_UES];
  fade_link(step, serving, step->batch.first_slot + slot, power);
  float *samples = sinr_samples(step, receiver, slot);
  BitSums sums = {0, 0};
  for (uint32_t rb = 0; rb < step->rbs; rb++) {
    float interference = add_lanes(lanes[0][rb], lanes[1][rb], lanes[2][rb], lanes[3][rb]);
    float sinr = sinr_of(power[rb] * serving.gain, interference);
    add_sample(&sums, &step->limits, sinr);
    if (samples)
      samples[rb] = sinr;
  }
  add_bit_sums(&step->bit_sums[receiver], sums);
}

static void interfere(Session *session, const InterferenceStep *step) {
#pragma omp parallel for collapse(2) num_threads(session_threads(session))
  for (uint32_t receiver = 0; receiver < step->batch.drops * step->batch.stride; receiver++)
    for (uint32_t slot = 0; slot < step->batch.slots; slot++)
      if (batch_receiver(&step->batch, receiver).real)
        receive(step, receiver, slot);
}

static void drop(Session *session, const DropStep *step) {
#pragma omp parallel for num_threads(session_threads(session))
  for (uint32_t receiver = 0; receiver < batch_tiles(&step->batch) * TILE_UES; receiver++)
    drop_receiver(step, receiver);
}

static BackendStatus probe(const Backend *backend, const BackendOptions *options) {
  (void)backend;
  BackendStatus status = {.usable = true};
  int threads = host_thread_count(options);
  snprintf(status.detail, sizeof status.detail, "CPU, %d thread%s", threads, threads == 1 ? "" : "s");
  return status;
}

const Backend reference_backend = {.name = "reference",
                                   .summary = "plain C loops that define the result",
                                   .batch_samples = 3e6,
                                   .per_thread = true,
                                   .device = &host_device,
                                   .probe = probe,
                                   .drop = drop,
                                   .interfere = interfere};
