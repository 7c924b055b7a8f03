// A ray's polarisation and its coupling to the UE: TR 38.901 clause 7.5, steps 9 to 11.
#pragma once

#include "drop/clusters.h"

// The matrix of equation 7.5-22. The phases are from theta and from phi into theta, and then into phi.
typedef struct {
  float turns[4];
  float cross; // 1 / sqrt(XPR)
} RayPolarisation;

// What all the rays of a path share, as plain values, so that loops over rays become vector code.
typedef struct {
  uint64_t seed;
  uint32_t drop, key, site, direct_ray;
  float xpr_db, xpr_sigma_db, direct_turns;
  PanelAxes ue_axes;
} RayConstants;

// Clockwise from north.
MODEL float ue_azimuth_deg(const LargeScale *model, const ClusterModel *channel, const DroppedUe *dropped) {
  return channel->ue_azimuth_deg >= 0.0f
             ? channel->ue_azimuth_deg
             : 360.0f * uniform(draw(model->seed, DRAW_UE_PANEL, dropped->drop, dropped->key, 0).a);
}

MODEL RayConstants ray_constants(const RayPath *it, const Clusters *clusters) {
  const LinkStatistics *table = link_statistics(it);
  double waves = (double)it->path.geometry.distance_3d_m * it->channel->waves_per_m;
  Complex azimuth = phasor_of(ue_azimuth_deg(it->model, it->channel, &it->dropped) / 360.0f),
          tilt = phasor_of(it->channel->ue_tilt_deg / 360.0f);
  RayConstants constants = {it->model->seed,
                            it->dropped.drop,
                            it->dropped.key,
                            it->site,
                            clusters->state == STATE_LOS ? clusters->ray_count - 1 : (uint32_t)MAX_RAYS,
                            table->xpr_db,
                            table->xpr_sigma_db,
                            (float)((double)(int64_t)waves - waves),
                            panel_axes(azimuth.im, azimuth.re, tilt.im, tilt.re)};
  return constants;
}

MODEL float turns_of_16_bits(uint32_t word) {
  return (float)(int32_t)(word & 0xffff) * 0x1p-16f;
}

// The direct ray has diag(1, -1), and the phase of its length: equation 7.5-29.
MODEL RayPolarisation ray_polarisation(const RayConstants *path, uint32_t ray) {
  Words words = draw_part(path->seed, DRAW_RAY, ray, path->drop, path->key, path->site);
  bool direct = ray == path->direct_ray;
  float cross = from_db(-0.5f * fmaf(path->xpr_sigma_db, standard_normal(words.c, words.d), path->xpr_db));
  RayPolarisation it = {{direct ? path->direct_turns : turns_of_16_bits(words.a),
                         turns_of_16_bits(words.a >> 16), turns_of_16_bits(words.b),
                         direct ? path->direct_turns + 0.5f : turns_of_16_bits(words.b >> 16)},
                        direct ? 0.0f : cross};
  return it;
}

// What one element of the UE receives of a unit field that leaves the mast along theta, and along phi.
typedef struct {
  Complex theta, phi;
} Response;

typedef struct {
  Response first, second; // of its polarisations
} UeResponse;

MODEL UeResponse ue_response(const RayConstants *path, uint32_t ray, Direction arrival) {
  RayPolarisation it = ray_polarisation(path, ray);
  Complex theta_theta = phasor_of(it.turns[0]), theta_phi = scaled(phasor_of(it.turns[1]), it.cross),
          phi_theta = scaled(phasor_of(it.turns[2]), it.cross), phi_phi = phasor_of(it.turns[3]);
  Polarisation first = upright_polarisation(&path->ue_axes, arrival), second = ue_polarisation(first, 1);
  UeResponse response = {{scale_add(theta_theta, first.re, scaled(phi_theta, first.im)),
                          scale_add(theta_phi, first.re, scaled(phi_phi, first.im))},
                         {scale_add(theta_theta, second.re, scaled(phi_theta, second.im)),
                          scale_add(theta_phi, second.re, scaled(phi_phi, second.im))}};
  return response;
}

MODEL Complex coupling(Response response, Polarisation sent) {
  return scale_add(response.theta, sent.re, scaled(response.phi, sent.im));
}

MODEL Direction departure_of(const Clusters *clusters, uint32_t ray) {
  return direction_of(clusters->angles_deg[AOD][ray], clusters->angles_deg[ZOD][ray]);
}
MODEL Direction arrival_of(const Clusters *clusters, uint32_t ray) {
  return direction_of(clusters->angles_deg[AOA][ray], clusters->angles_deg[ZOA][ray]);
}

// The field of one of the sector's ports towards each ray. An interferer's is its own column, whatever the
// panel.
MODEL void port_fields(ThreadGroup threads, const RayPath *it, const Sector *sector, const Clusters *clusters,
                       float *field) {
  Antenna antenna = sector->antenna;
  Panel panel = it->channel->sector;
  PanelAxes axes = sector_axes(&antenna);
  uint32_t rays = clusters->ray_count;
  panel.subarray_columns = sector->network == EXTERNAL ? 1 : panel.subarray_columns;
  if (antenna.kind == ANTENNA_3GPP) {
    INDEPENDENT_ITERATIONS
    FOR_STRIDED (ray, rays, threads)
      field[ray] = subarray_field(&antenna, &panel, &axes, unit_vector(departure_of(clusters, ray)));
  } else {
    FOR_STRIDED (ray, rays, threads)
      field[ray] = pattern_field(&antenna, it->model->patterns, unit_vector(departure_of(clusters, ray)));
  }
}
