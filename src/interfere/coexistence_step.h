// What the steps of coexistence read and write. They have no fast fading, and work on bands: RBs with one
// antenna, and subbands with clusters.
#pragma once

#include "drop/coexistence.h"
#include "interfere/tapped_links.h"
#include "schedule/spatial_state.h"

// The grants of one direction in this slot.
typedef struct {
  MacState mac;
  const Transmission *transmissions; // these three with clusters, or else NULL
  const Whole *precoders;
  const Complex *ue_precoders;
  uint32_t ues;     // in a drop
  float own_share;  // of the slot's symbols, for the network itself
  float crossed[2]; // by network: the share of its symbols in which the other network has the other direction
  double band_slots; // the network's RBs in this direction, over all measured slots
} DirectionState;

// From a sector of the network to one of the second.
typedef struct {
  float heard_by[2]; // by network: I / N at that end, from the other's port at a power of 1
  bool co_sited;
} MastLink;

// What a panel sends one way, by polarisation. With one, the other two are 0.
typedef struct {
  float power[2];
  Complex product;
} BeamPower;

// A snapshot's served UE, and how its sector steers at it.
typedef struct {
  Ue ue;
  int32_t index; // negative for none
  float up, left, rb_power_mw;
} Beam;

// Arrays over the batch's drops, with [drop] first. "Own" and "second" are the two networks' sectors or UEs.
typedef struct {
  // From the drop:
  Ue *placed;               // [ue], of both networks
  float *ue_gains;          // [own][second]: I / N at either, for 1 mW on an RB
  MastLink *mast_links;     // [own][second]
  Complex *mast_steering;   // [own][second][network][position]
  float *sector_to_victim;  // [receiver][own]: I / N from one port at a power of 1
  Complex *victim_steering; // [receiver][own][position]
  float *ue_to_victim;      // [receiver][own]: I / N for 1 mW
  uint32_t *serving;        // snapshots: [ue]
  Beam *beams;              // snapshots: [sector][beam]
  // Of the slot:
  FurtherInterference further;
  BeamPower *beam_powers; // [sector][subband][sector of the other network]
  uint16_t *edge_rbs;     // [ue]: from its nearest RB to the other network's band
  float *heard;           // [receiver][own]: each sector's part of I / N
  // Over the measured slots: I / N times RBs.
  double *ue_cross_sums, *sector_cross_sums, *leakage_sums; // [ue][band], and [sector][band]
} CoexistenceArrays;

// What coexistence adds to a batch's results.
typedef struct {
  float *victim_inr_db;                         // [drop][slot][receiver]
  float *ue_cross_inr_db, *sector_cross_inr_db; // [drop][ue] and [drop][sector]
} CoexistenceResults;

// The shares of a sample's aggregate are whole numbers of these, so their order cannot matter.
#define SHARE_UNITS 0x1p24f

typedef struct CoexistenceStep {
  DropStep drop;
  Coexistence model;
  CoexistenceArrays arrays;
  CoexistenceResults results;
  uint64_t *victim_shares; // [all samples, or those above the criterion][receiver][own sector], added to
  DirectionState down, up;
  uint32_t sectors, own_sectors, own_ues; // in a drop; the first with all the aggressors
  uint32_t second_sectors, second_ues;    // 0 in a pass without them
  uint32_t rbs, bands;
  const RbGroup *subbands; // NULL with one antenna, which has a panel of one port in `spatial`
  SpatialRules spatial;
  uint32_t slot; // in the batch
  bool measured;
  // For stepped leakage: the uplink's links, one way or the other.
  const LinkRow *links;
  const float *mean_gains;
  float link_scales[2]; // Fading's, without and with a direct ray
  uint32_t link_stride, linked_sectors;
  bool leaks;
  SectorCounters *sector_counters;
  // For snapshots:
  PowerControl power_control;
} CoexistenceStep;

MODEL RbGroup band_at(const CoexistenceStep *step, uint32_t band) {
  RbGroup rb = {(uint16_t)band, 1, 0};
  return step->subbands ? step->subbands[band] : rb;
}

// In [drop][sector][band].
MODEL size_t sector_band(const CoexistenceStep *step, uint32_t drop, uint32_t sector, uint32_t band) {
  return ((size_t)drop * step->sectors + sector) * step->bands + band;
}

// `at` is a sector_band, here and below. Against the sector's power spread over the whole band.
MODEL float downlink_power(const CoexistenceStep *step, size_t at) {
  return step->subbands ? step->down.transmissions[at].power : step->down.mac.grants[at].power;
}

MODEL uint32_t uplink_layers(const CoexistenceStep *step, size_t at) {
  return step->subbands ? step->up.transmissions[at].layers : step->up.mac.grants[at].local_ue >= 0;
}

MODEL uint32_t uplink_ue(const CoexistenceStep *step, size_t at, uint32_t layer) {
  return step->subbands ? step->up.transmissions[at].ue[layer] : step->up.mac.grants[at].ue;
}

// On each RB.
MODEL float uplink_power_mw(const CoexistenceStep *step, size_t at, uint32_t layer) {
  uint32_t ports = step->spatial.ue.ports;
  return step->subbands
             ? vector_power(step->up.ue_precoders + (at * step->spatial.max_layers + layer) * ports, ports)
             : step->up.mac.grants[at].power;
}

// One port's gain towards a direction. With clusters it also writes the phasor of each position.
MODEL float aim_panel(const CoexistenceStep *step, const Sector *sector, Vector to, Complex *steering) {
  const Pattern *patterns = step->drop.large_scale.patterns;
  const Panel *panel = &step->spatial.sector;
  if (!step->subbands)
    return gain_along(&sector->antenna, patterns, to.east, to.north, to.up);
  PanelAxes axes = sector_axes(&sector->antenna);
  PortSteps steps = sector_port_steps(&sector->antenna, panel, &axes, to);
  for (uint32_t position = 0; position < panel->positions; position++) {
    uint32_t row = position % panel->rows, column = position / panel->rows;
    steering[position] = phasor_of(fmaf((float)row, steps.row_turns, (float)column * steps.column_turns));
  }
  return to_db(max_float(port_power(&sector->antenna, patterns, panel, to), 1e-20f));
}

// Through the precoders that the sector has scheduled, against one port at a power of 1.
MODEL BeamPower beam_towards(const CoexistenceStep *step, size_t at, const Complex *steering) {
  const SpatialRules *rules = &step->spatial;
  const Transmission *sent = &step->down.transmissions[at];
  const Whole *words = step->down.precoders + at * precoder_words(rules);
  BeamPower beam = {{0.0f, 0.0f}, {0.0f, 0.0f}};
  for (uint32_t layer = 0; layer < sent->layers; layer++) {
    Complex first = complex_zero(), second = first;
    for (uint32_t position = 0; position < rules->sector.positions; position++) {
      first = multiply_add(steering[position], unpack_whole(words[precoder_place(position, layer)]), first);
      if (rules->sector.polarisations == 2)
        second = multiply_add(steering[position],
                              unpack_whole(words[precoder_place(rules->padded_positions + position, layer)]),
                              second);
    }
    first = scaled(first, sent->amplitude[layer]), second = scaled(second, sent->amplitude[layer]);
    beam.power[0] += power_of(first);
    beam.power[1] += power_of(second);
    beam.product = multiply_add(second, conjugate(first), beam.product);
  }
  return beam;
}
