// The delay and angle spreads of a path's rays, without antenna patterns: TR 38.901 clause 7.8.2.
#pragma once

#include "drop/clusters.h"

enum { SPREAD_SHIFTS = 36 };

// The root mean square about the mean, with the circle cut opposite `centre_deg`: TR 25.996 Annex A.
MODEL float angle_spread_deg(const Clusters *clusters, uint32_t angle, float centre_deg) {
  const float *angles_deg = clusters->angles_deg[angle];
  float total = 0.0f, sum = 0.0f, squares = 0.0f;
  for (uint32_t ray = 0; ray < clusters->ray_count; ray++) {
    total += clusters->power[ray];
    sum = fmaf(clusters->power[ray], wrapped_deg(angles_deg[ray] - centre_deg, false), sum);
  }
  float mean_deg = centre_deg + sum / total;
  for (uint32_t ray = 0; ray < clusters->ray_count; ray++) {
    float offset_deg = wrapped_deg(angles_deg[ray] - mean_deg, false);
    squares = fmaf(clusters->power[ray], offset_deg * offset_deg, squares);
  }
  return sqrtf(squares / total);
}

MODEL float delay_spread_ns(const Clusters *clusters) {
  float total = 0.0f, sum = 0.0f, squares = 0.0f;
  for (const RayTap *tap = clusters->taps; tap < clusters->taps + clusters->tap_count; tap++) {
    total += clusters->power[tap->first_ray] * (float)tap->rays;
    sum = fmaf(clusters->power[tap->first_ray] * (float)tap->rays, tap->delay_ns, sum);
  }
  for (const RayTap *tap = clusters->taps; tap < clusters->taps + clusters->tap_count; tap++) {
    float offset_ns = tap->delay_ns - sum / total;
    squares = fmaf(clusters->power[tap->first_ray] * (float)tap->rays, offset_ns * offset_ns, squares);
  }
  return sqrtf(squares / total);
}

typedef struct {
  float by_shift[2 * SPREAD_SHIFTS];
  float angle_deg[ANGLES], delay_ns;
} Spreads;

// An azimuth's spread is the least over all cuts. Zeniths span half a circle, and need no search.
MODEL void measure_spreads(ThreadGroup threads, const Clusters *clusters, Spreads *spreads) {
  FOR_STRIDED (task, 2 * SPREAD_SHIFTS, threads)
    spreads->by_shift[task] = angle_spread_deg(clusters, task / SPREAD_SHIFTS,
                                               (float)(task % SPREAD_SHIFTS) * (360.0f / SPREAD_SHIFTS));
  sync_group(threads);
  FOR_STRIDED (angle, ANGLES, threads) {
    float least = angle < ZOD ? INFINITY : angle_spread_deg(clusters, angle, 90.0f);
    for (uint32_t shift = 0; angle < ZOD && shift < SPREAD_SHIFTS; shift++)
      least = min_float(least, spreads->by_shift[angle * SPREAD_SHIFTS + shift]);
    spreads->angle_deg[angle] = least;
  }
  if (threads.rank == 0)
    spreads->delay_ns = delay_spread_ns(clusters);
  sync_group(threads);
}
