// The antenna gain of a link as the sum over its rays, for port 0 and the mean of the UE's elements:
// TR 36.873 equation 8.1-1. With a grid of beams, also the best beam.
#pragma once

#include "drop/rays.h"

#define MIN_RAY_GAIN 1e-12f
enum { RAY_LANES = 16 }; // ray r adds to lane r mod 16, and the lanes are added in order

typedef struct {
  Clusters clusters;
  // A ray's power at the UE, as a quadratic form in the polarisation that is sent:
  float theta[MAX_RAYS], phi[MAX_RAYS], mixed[MAX_RAYS];
  float received[MAX_RAYS], lanes[RAY_LANES];
  float beams[MAX_GRID_BEAMS], beam_factors[RAY_LANES][MAX_GRID_BEAMS / MAX_BEAM_OVERSAMPLING + 1];
} GainScratch;

MODEL float real_product(Complex a, Complex b) {
  return fmaf(a.re, b.re, a.im * b.im);
}

// Once for all the sectors of a mast.
MODEL void prepare_ray_gains(ThreadGroup threads, const RayPath *it, GainScratch *scratch) {
  const Clusters *clusters = &scratch->clusters;
  draw_clusters(threads, it, &scratch->clusters);
  RayConstants constants = ray_constants(it, clusters);
  float second = it->channel->ue.polarisations == 2 ? 0.5f : 0.0f, first = 1.0f - second;
  uint32_t rays = clusters->ray_count;
  INDEPENDENT_ITERATIONS
  FOR_STRIDED (ray, rays, threads) {
    UeResponse ue = ue_response(&constants, ray, arrival_of(clusters, ray));
    float power = clusters->power[ray];
    scratch->theta[ray] = power * fmaf(first, power_of(ue.first.theta), second * power_of(ue.second.theta));
    scratch->phi[ray] = power * fmaf(first, power_of(ue.first.phi), second * power_of(ue.second.phi));
    scratch->mixed[ray] = 2.0f * power *
                          fmaf(first, real_product(ue.first.theta, ue.first.phi),
                               second * real_product(ue.second.theta, ue.second.phi));
  }
}

// A beam's gain is the product of a factor for the columns and one for the rows, tabled for a few rays at
// once.
MODEL void sum_beams(ThreadGroup threads, const ClusterModel *channel, const Antenna *antenna,
                     GainScratch *scratch) {
  const Panel *panel = &channel->sector;
  BeamGrid grid = channel->attachment_beams;
  PanelAxes axes = sector_axes(antenna);
  uint32_t factors = grid.columns + grid.rows;
  for (uint32_t first = 0; first < scratch->clusters.ray_count; first += RAY_LANES) {
    uint32_t rays = min_u32(RAY_LANES, scratch->clusters.ray_count - first);
    FOR_STRIDED (ray, rays, threads) {
      PortSteps steps = sector_port_steps(antenna, panel, &axes,
                                          unit_vector(departure_of(&scratch->clusters, first + ray)));
      for (uint32_t index = 0; index < factors; index++) {
        float field =
            index < grid.columns
                ? array_factor((float)panel->columns, steps.column_turns + (float)index / (float)grid.columns)
                : array_factor((float)panel->rows,
                               steps.row_turns + (float)(index - grid.columns) / (float)grid.rows);
        scratch->beam_factors[ray][index] = field * field;
      }
    }
    sync_group(threads);
    FOR_STRIDED (beam, grid.columns * grid.rows, threads) {
      float sum = first ? scratch->beams[beam] : 0.0f;
      for (uint32_t ray = 0; ray < rays; ray++)
        sum = fmaf(scratch->beam_factors[ray][beam / grid.rows] *
                       scratch->beam_factors[ray][grid.columns + beam % grid.rows],
                   scratch->received[first + ray], sum);
      scratch->beams[beam] = sum;
    }
    sync_group(threads);
  }
}

// Of equal beams, the first is taken.
MODEL void sum_ray_gain(ThreadGroup threads, const RayPath *it, const Sector *sector, GainScratch *scratch,
                        RayGain *result) {
  const Clusters *clusters = &scratch->clusters;
  PanelAxes axes = sector_axes(&sector->antenna);
  Complex slant = sector_slant(&it->channel->sector, 0);
  uint32_t rays = clusters->ray_count,
           beams = it->channel->attachment_beams.columns * it->channel->attachment_beams.rows;
  port_fields(threads, it, sector, clusters, scratch->received);
  INDEPENDENT_ITERATIONS
  FOR_STRIDED (ray, rays, threads) {
    Polarisation sent = scaled(multiplied(upright_polarisation(&axes, departure_of(clusters, ray)), slant),
                               scratch->received[ray]);
    scratch->received[ray] = fmaf(sent.re, fmaf(sent.re, scratch->theta[ray], sent.im * scratch->mixed[ray]),
                                  sent.im * sent.im * scratch->phi[ray]);
  }
  sync_group(threads);
  FOR_STRIDED (lane, RAY_LANES, threads) {
    float sum = 0.0f;
    for (uint32_t ray = lane; ray < rays; ray += RAY_LANES)
      sum += scratch->received[ray];
    scratch->lanes[lane] = sum;
  }
  if (beams)
    sum_beams(threads, it->channel, &sector->antenna, scratch);
  sync_group(threads);
  if (threads.rank > 0)
    return;
  float sum = 0.0f;
  for (uint32_t lane = 0; lane < RAY_LANES; lane++)
    sum += scratch->lanes[lane];
  RayGain gain = {to_db(max_float(sum, MIN_RAY_GAIN)), 0.0f, 0};
  for (uint32_t beam = 1; beam < beams; beam++)
    gain.beam = scratch->beams[beam] > scratch->beams[gain.beam] ? beam : gain.beam;
  if (beams)
    gain.beam_db = to_db(max_float(scratch->beams[gain.beam], MIN_RAY_GAIN)) - gain.gain_db;
  *result = gain;
}

// Fills in `gains`, by sector, for the mast whose first sector is given. Any other sector has nothing to do.
MODEL void sum_mast_gains(ThreadGroup threads, const LargeScale *model, const ClusterModel *channel,
                          uint32_t drop, uint32_t ue, uint32_t sector, GainScratch *scratch, RayGain *gains) {
  if (model->sectors[sector].same_position)
    return;
  RayPath it = ray_path(model, channel, drop, ue, sector);
  prepare_ray_gains(threads, &it, scratch);
  do
    sum_ray_gain(threads, &it, &model->sectors[sector], scratch, &gains[sector]);
  while (++sector < model->sector_count && model->sectors[sector].same_position);
}
