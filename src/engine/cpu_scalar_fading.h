// One link's fading as plain loops: H = ray + sum over taps of tap x phasor, in integers.
#pragma once

#include "interfere/fading.h"
#include "schedule/grants.h"

typedef struct {
  Tap taps[MAX_TAPS];
  const PairSums *ray;
} FadedLink;

static inline FadedLink fade_link(const Fading *fading, Link link, uint32_t slot) {
  FadedLink faded = {.ray = link_ray(fading, link, slot)};
  for (uint32_t tap = 0; tap < fading->tap_count; tap++)
    faded.taps[tap] = link_tap(fading, link, slot, tap);
  return faded;
}

// |H|^2 on one RB.
static inline float faded_power(const Fading *fading, const FadedLink *link, uint32_t rb, uint32_t rbs) {
  uint32_t column = column_of_rb(rb, rbs);
  const Phasor *phasors = fading->phasors + (size_t)(column / 2) * MAX_TAPS;
  int32_t re = (int32_t)link->ray->re_cos, im = (int32_t)link->ray->im_cos, sign = column % 2 ? -1 : 1;
  for (uint32_t tap = 0; tap < fading->tap_count; tap++) {
    int32_t cos = phasors[tap].cos, sin = sign * phasors[tap].sin;
    re += link->taps[tap].re * cos - link->taps[tap].im * sin;
    im += link->taps[tap].re * sin + link->taps[tap].im * cos;
  }
  return squared_norm((float)re, (float)im);
}
