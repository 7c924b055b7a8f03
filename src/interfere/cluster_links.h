// A link of the cluster channel as its fading kernels read it: each ray's coefficient in whole numbers, and
// its phase steps in time and across the sector's panel.
//
// Each tap is scaled so that its coefficients' magnitudes sum to at most 4000, and then weighted so that the
// taps' bounds sum to at most 2000. Whatever the phases, rays and taps then stay within 511 and H within
// 2047, and every sum far below 2^24.
#pragma once

#include "base/whole_complex.h"
#include "drop/ray_gain.h"

#define MAX_COEFFICIENT 507.0f
#define MAX_COEFFICIENT_SUM 4000.0f
#define ROUNDING_ALLOWANCE 60.0f // on that sum, for the rounding of 20 rays and their phasors
#define TAP_DIVISOR 8.0f         // of a sum of rays
#define MAX_TAP_WEIGHT 3.99f
#define MAX_CHANNEL_BOUND 2000.0f

enum { LINK_RAYS = MAX_CLUSTER_TAPS * CLUSTER_RAYS }; // a tap with fewer rays is filled with zeros

// Column = UE port x sector polarisations + sector polarisation. H is [column][padded position].
typedef struct {
  uint32_t links; // kept for each UE. The first is the serving link
  uint32_t columns, padded_positions;
  uint32_t panel_rows, positions;
  uint32_t rbs, subbands;
} LinkShape;

typedef struct {
  alignas(8) uint32_t sector;
  float amplitude; // from its whole-number H to the field over the noise, at a power of 1
} LinkGain;

typedef struct {
  uint32_t count;
  float step;                       // from its whole-number H to the field with the antennas' gains alone
  uint32_t delay[MAX_CLUSTER_TAPS]; // phase for each half subcarrier, in 2^-32 turns
  float weight[MAX_CLUSTER_TAPS];
} LinkTaps;

typedef struct {
  alignas(8) uint32_t doppler; // for each slot, in 2^-32 turns
  uint32_t steps;              // for each row in the low half and column in the high one, in 2^-16 turns
} RayPhases;

// [ue] is [drop][ue].
typedef struct {
  RayGain *ray_gains;  // [ue][sector]
  float *mean_gains;   // [ue][sector]: port 0's mean power over the noise, at a power of 1
  int32_t *link_index; // [ue][sector]; negative if it is not kept
  LinkGain *gains;     // [ue][link]
  LinkTaps *taps;      // [ue][link]
  RayPhases *phases;   // [ue][link][tap][ray]
  Whole *coefficients; // [ue][link][tap][column][ray]
} ClusterLinks;

// The rays of one tap and column. `link` counts in [ue][link], here and below.
MODEL Whole *tap_coefficients(const ClusterLinks *links, const LinkShape *shape, size_t link, uint32_t tap,
                              uint32_t column) {
  return links->coefficients + link * LINK_RAYS * shape->columns +
         (tap * shape->columns + column) * CLUSTER_RAYS;
}

typedef struct {
  Clusters clusters;
  float field[MAX_RAYS], largest[MAX_RAYS];
  Complex coupled[4][MAX_RAYS]; // by the UE's polarisation x 2 + the sector's
  float ue_row_turns[MAX_RAYS], ue_column_turns[MAX_RAYS];
  uint32_t doppler[MAX_RAYS], steps[MAX_RAYS];
  float scale[MAX_CLUSTER_TAPS], bound[MAX_CLUSTER_TAPS];
} LinkScratch;

// To the nearest 2^-22 turns, for |turns| < 2^22.
MODEL uint32_t phase_word(float turns) {
  return (uint32_t)(int32_t)round_float((turns - round_float(turns)) * 0x1p22f) << 10;
}

MODEL void couple_rays(ThreadGroup threads, const RayPath *it, const Sector *sector, LinkScratch *scratch) {
  const Clusters *clusters = &scratch->clusters;
  const ClusterModel channel = *it->channel;
  const Antenna antenna = sector->antenna;
  RayConstants constants = ray_constants(it, clusters);
  PanelAxes axes = sector_axes(&antenna);
  Complex first_slant = sector_slant(&channel.sector, 0), second_slant = sector_slant(&channel.sector, 1);
  Complex heading = scaled(phasor_of(it->dropped.ue.heading_turns),
                           it->dropped.ue.in_car ? channel.car_waves_per_slot : channel.waves_per_slot);
  Vector motion = vector_of(heading.im, heading.re, 0.0f);
  float second_counts = channel.ue.polarisations == 2 ? 1.0f : 0.0f;
  uint32_t rays = clusters->ray_count;
  port_fields(threads, it, sector, clusters, scratch->field);
  INDEPENDENT_ITERATIONS
  FOR_STRIDED (ray, rays, threads) {
    Direction departure = departure_of(clusters, ray), arrival = arrival_of(clusters, ray);
    UeResponse ue = ue_response(&constants, ray, arrival);
    Polarisation upright =
        scaled(upright_polarisation(&axes, departure), scratch->field[ray] * sqrtf(clusters->power[ray]));
    Polarisation first = multiplied(upright, first_slant), second = multiplied(upright, second_slant);
    Complex a = coupling(ue.first, first), b = coupling(ue.first, second), c = coupling(ue.second, first),
            d = coupling(ue.second, second);
    scratch->coupled[0][ray] = a, scratch->coupled[1][ray] = b, scratch->coupled[2][ray] = c,
    scratch->coupled[3][ray] = d;
    scratch->largest[ray] = sqrtf(
        max_float(max_float(power_of(a), power_of(b)), second_counts * max_float(power_of(c), power_of(d))));
    PortSteps at_sector = sector_port_steps(&antenna, &channel.sector, &axes, unit_vector(departure));
    PortSteps at_ue = port_steps(&channel.ue, &constants.ue_axes, channel.ue.column_spacing_wavelengths,
                                 unit_vector(arrival));
    scratch->ue_row_turns[ray] = at_ue.row_turns;
    scratch->ue_column_turns[ray] = at_ue.column_turns;
    scratch->doppler[ray] = phase_word(along(motion, unit_vector(arrival)));
    scratch->steps[ray] = (phase_word(at_sector.row_turns) + 0x8000) >> 16 |
                          ((phase_word(at_sector.column_turns) + 0x8000) & 0xffff0000);
  }
  sync_group(threads);
}

MODEL void scale_tap(LinkScratch *scratch, uint32_t index) {
  RayTap tap = scratch->clusters.taps[index];
  float sum = 1e-15f, largest = 1e-15f;
  for (uint32_t ray = tap.first_ray; ray < (uint32_t)tap.first_ray + tap.rays; ray++) {
    sum += scratch->largest[ray];
    largest = max_float(largest, scratch->largest[ray]);
  }
  scratch->scale[index] = min_float(MAX_COEFFICIENT / largest, MAX_COEFFICIENT_SUM / sum);
  scratch->bound[index] = sum + ROUNDING_ALLOWANCE / scratch->scale[index];
}

// As LinkTaps.step.
MODEL float link_step(const LinkScratch *scratch) {
  float bound = 0.0f, least_scale = INFINITY;
  for (uint32_t tap = 0; tap < scratch->clusters.tap_count; tap++) {
    bound += scratch->bound[tap];
    least_scale = min_float(least_scale, scratch->scale[tap]);
  }
  return max_float(TAP_DIVISOR / MAX_TAP_WEIGHT / least_scale, bound / MAX_CHANNEL_BOUND);
}

MODEL void weigh_taps(ThreadGroup threads, const LinkScratch *scratch, double half_subcarrier_ghz,
                      LinkTaps *taps) {
  uint32_t count = scratch->clusters.tap_count;
  if (threads.rank >= MAX_CLUSTER_TAPS)
    return;
  float step = link_step(scratch);
  if (threads.rank == 0) {
    taps->count = count;
    taps->step = step;
  }
  FOR_STRIDED (tap, MAX_CLUSTER_TAPS, threads) {
    taps->weight[tap] = tap < count ? TAP_DIVISOR / (scratch->scale[tap] * step) : 0.0f;
    taps->delay[tap] =
        tap < count
            ? (uint32_t)(int64_t)(-0x1p32 * half_subcarrier_ghz * scratch->clusters.taps[tap].delay_ns)
            : 0;
  }
}

MODEL void store_ray(const ClusterModel *channel, const LinkShape *shape, const LinkScratch *scratch,
                     const ClusterLinks *links, size_t link, uint32_t place) {
  const Panel *ue = &channel->ue;
  RayTap tap = scratch->clusters.taps[place / CLUSTER_RAYS];
  bool real = place % CLUSTER_RAYS < tap.rays;
  uint32_t ray = tap.first_ray + (real ? place % CLUSTER_RAYS : 0),
           polarisations = channel->sector.polarisations;
  RayPhases own = {scratch->doppler[ray], scratch->steps[ray]};
  links->phases[link * LINK_RAYS + place] = own;
  Whole *coefficients = tap_coefficients(links, shape, link, place / CLUSTER_RAYS, 0) + place % CLUSTER_RAYS;
  for (uint32_t position = 0; position < ue->positions; position++) {
    uint32_t row = position % ue->rows, column = position / ue->rows;
    Complex phasor = scaled(phasor_of(fmaf((float)row, scratch->ue_row_turns[ray],
                                           (float)column * scratch->ue_column_turns[ray])),
                            real ? scratch->scale[place / CLUSTER_RAYS] : 0.0f);
    for (uint32_t own_side = 0; own_side < ue->polarisations; own_side++)
      for (uint32_t far_side = 0; far_side < polarisations; far_side++)
        coefficients[((own_side * ue->positions + position) * polarisations + far_side) * CLUSTER_RAYS] =
            pack_whole(rounded(multiplied(scratch->coupled[2 * own_side + far_side][ray], phasor)));
  }
}

MODEL void store_link(ThreadGroup threads, const RayPath *it, const Sector *sector, const LinkShape *shape,
                      const ClusterLinks *links, size_t link, LinkScratch *scratch) {
  couple_rays(threads, it, sector, scratch);
  FOR_STRIDED (tap, scratch->clusters.tap_count, threads)
    scale_tap(scratch, tap);
  sync_group(threads);
  weigh_taps(reversed(threads), scratch, it->channel->half_subcarrier_ghz, &links->taps[link]);
  FOR_STRIDED (place, scratch->clusters.tap_count * CLUSTER_RAYS, threads)
    store_ray(it->channel, shape, scratch, links, link, place);
}
