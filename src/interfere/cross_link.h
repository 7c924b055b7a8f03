// Cross-link interference between two TDD networks (TR 38.828): where one sends while the other receives,
// sectors hear sectors, and UEs hear UEs.
#pragma once

#include "base/hermitian.h"
#include "interfere/coexistence_step.h"

// The sectors of the other network than a sector's or UE's.
typedef struct {
  uint32_t first, count;
} Others;

MODEL Others other_sectors(const CoexistenceStep *step, uint32_t network) {
  Others others = {network ? 0 : step->own_sectors, network ? step->own_sectors : step->second_sectors};
  return others;
}

// In [drop][own][second], from a victim's index among both networks and an aggressor's within its own.
MODEL size_t pair_at(uint32_t drop, uint32_t own_count, uint32_t second_count, uint32_t victim,
                     uint32_t other) {
  return victim < own_count ? ((size_t)drop * own_count + victim) * second_count + other
                            : ((size_t)drop * own_count + other) * second_count + (victim - own_count);
}

MODEL const Ue *placed_ue(const CoexistenceStep *step, uint32_t drop, uint32_t ue) {
  return &step->arrays.placed[(size_t)drop * (step->own_ues + step->second_ues) + ue];
}

MODEL void link_ues(const CoexistenceStep *step, uint32_t drop, uint32_t own, uint32_t second) {
  const LargeScale *model = &step->drop.large_scale;
  const Ue *from = placed_ue(step, drop, own), *to = placed_ue(step, drop, step->own_ues + second);
  CrossPath path =
      cross_path(model, &step->model.between_ues, from->position, to->position, model->wrap_around,
                 draw(model->seed, DRAW_UE_PATH, step->drop.batch.first_drop + drop, own, second));
  float loss_db = path.loss_db + from->penetration_loss_db + to->penetration_loss_db;
  step->arrays.ue_gains[pair_at(drop, step->own_ues, step->second_ues, own, second)] =
      over_noise(-loss_db - step->model.ue_isolation_db, model->noise_dbm - to_db((float)step->rbs));
}

MODEL Complex *mast_steering(const CoexistenceStep *step, size_t pair, uint32_t network) {
  return step->subbands ? step->arrays.mast_steering + (2 * pair + network) * step->spatial.sector.positions
                        : NULL;
}

// The sectors of two sites share line of sight and shadowing.
MODEL void link_masts(const CoexistenceStep *step, uint32_t drop, uint32_t own, uint32_t second) {
  const LargeScale *model = &step->drop.large_scale;
  const Sector *from = &model->sectors[own], *to = &model->sectors[step->own_sectors + second];
  size_t pair = pair_at(drop, step->own_sectors, step->second_sectors, own, second);
  MastLink *link = &step->arrays.mast_links[pair];
  float loss_db = step->model.site_coupling_loss_db;
  link->co_sited = from->site == to->site;
  if (!link->co_sited) {
    CrossPath path = cross_path(
        model, &step->model.path_rules[step->model.mast_paths], from->position, to->position,
        model->wrap_around,
        draw(model->seed, DRAW_MAST_PATH, step->drop.batch.first_drop + drop, from->site, to->site));
    loss_db = path.loss_db + from->feeder_loss_db + to->feeder_loss_db -
              aim_panel(step, from, path.direction, mast_steering(step, pair, OWN_NETWORK)) -
              aim_panel(step, to, opposite(path.direction), mast_steering(step, pair, SECOND_NETWORK));
  }
  loss_db += step->model.mast_isolation_db + to_db((float)step->rbs);
  link->heard_by[OWN_NETWORK] = over_noise(to->power_dbm - loss_db, from->rb_noise_dbm);
  link->heard_by[SECOND_NETWORK] = over_noise(from->power_dbm - loss_db, to->rb_noise_dbm);
}

// It counts the same on all of a UE's ports.
MODEL void hear_ues(const CoexistenceStep *step, uint32_t drop, uint32_t ue, uint32_t band) {
  uint32_t network = ue >= step->own_ues;
  Others others = other_sectors(step, network);
  float sum = 0.0f, share = step->down.crossed[network];
  for (uint32_t other = 0; share > 0.0f && other < others.count; other++) {
    size_t sent = sector_band(step, drop, others.first + other, band);
    for (uint32_t layer = 0; layer < uplink_layers(step, sent); layer++) {
      uint32_t sender = uplink_ue(step, sent, layer) - (network ? 0 : step->own_ues);
      sum = fmaf(uplink_power_mw(step, sent, layer),
                 step->arrays.ue_gains[pair_at(drop, step->own_ues, step->second_ues, ue, sender)], sum);
    }
  }
  size_t at = ((size_t)drop * step->down.ues + ue) * step->bands + band;
  step->arrays.further.at_ues[at] = sum * share;
  if (step->measured)
    step->arrays.ue_cross_sums[at] += (double)(sum * share) * band_at(step, band).rbs;
}

MODEL BeamPower *beam_powers(const CoexistenceStep *step, uint32_t drop, uint32_t sector, uint32_t band) {
  return step->arrays.beam_powers +
         sector_band(step, drop, sector, band) * max_u32(step->own_sectors, step->second_sectors);
}

// With clusters: what one sector of the other network sends along the straight line to this one, over the
// noise.
MODEL void hear_beam(const CoexistenceStep *step, uint32_t drop, uint32_t sector, uint32_t band,
                     uint32_t other) {
  uint32_t network = sector >= step->own_sectors;
  Others others = other_sectors(step, network);
  if (other >= others.count || step->up.crossed[network] == 0.0f)
    return;
  size_t pair = pair_at(drop, step->own_sectors, step->second_sectors, sector, other);
  const MastLink *link = &step->arrays.mast_links[pair];
  if (link->co_sited)
    return;
  BeamPower beam = beam_towards(step, sector_band(step, drop, others.first + other, band),
                                mast_steering(step, pair, !network));
  float gain = link->heard_by[network] * step->up.crossed[network];
  BeamPower heard = {{beam.power[0] * gain, beam.power[1] * gain}, scaled(beam.product, gain)};
  beam_powers(step, drop, sector, band)[other] = heard;
}

// Returns the part that has no direction: with clusters, that of the sectors on the same site.
MODEL float hear_sectors(const CoexistenceStep *step, uint32_t drop, uint32_t sector, uint32_t band) {
  uint32_t network = sector >= step->own_sectors;
  Others others = other_sectors(step, network);
  float share = step->up.crossed[network], white = 0.0f, directed = 0.0f;
  if (share == 0.0f)
    return 0.0f;
  for (uint32_t other = 0; other < others.count; other++) {
    const MastLink *link =
        &step->arrays.mast_links[pair_at(drop, step->own_sectors, step->second_sectors, sector, other)];
    if (step->subbands && !link->co_sited) {
      const BeamPower *beam = &beam_powers(step, drop, sector, band)[other];
      directed += (beam->power[0] + beam->power[1]) / (float)step->spatial.sector.polarisations;
    } else {
      white = fmaf(link->heard_by[network] * share,
                   downlink_power(step, sector_band(step, drop, others.first + other, band)), white);
    }
  }
  if (step->measured)
    step->arrays.sector_cross_sums[sector_band(step, drop, sector, band)] +=
        (double)(white + directed) * band_at(step, band).rbs;
  return white;
}

// One entry of the covariance that those beams have at the sector's ports. Each keeps its polarisation.
MODEL void sum_beam_covariance(const CoexistenceStep *step, uint32_t drop, uint32_t sector, uint32_t band,
                               uint32_t place) {
  uint32_t network = sector >= step->own_sectors, positions = step->spatial.sector.positions;
  uint32_t row = triangle_row(place), column = place - triangle_size(row);
  uint32_t row_side = row / positions, column_side = column / positions;
  uint32_t count = step->up.crossed[network] > 0.0f ? other_sectors(step, network).count : 0;
  Complex sum = complex_zero();
  for (uint32_t other = 0; other < count; other++) {
    size_t pair = pair_at(drop, step->own_sectors, step->second_sectors, sector, other);
    if (step->arrays.mast_links[pair].co_sited)
      continue;
    const BeamPower *beam = &beam_powers(step, drop, sector, band)[other];
    const Complex *steering = mast_steering(step, pair, network);
    sum =
        multiply_add(multiplied(steering[row - row_side * positions],
                                conjugate(steering[column - column_side * positions])),
                     row_side == column_side ? complex_of(beam->power[row_side], 0.0f) : beam->product, sum);
  }
  step->arrays.further
      .covariance[sector_band(step, drop, sector, band) * triangle_size(step->spatial.sector.ports) + place] =
      sum;
}

// Of one UE or sector.
MODEL double sum_over_bands(const CoexistenceStep *step, const double *sums, size_t at) {
  double sum = 0.0;
  for (uint32_t band = 0; band < step->bands; band++)
    sum += sums[at * step->bands + band];
  return sum;
}
