// A slot of the cluster channel, as phases. Every backend runs these same functions; only fading and the
// downlink's products H W have kernels of their own. engine/cluster_loop.c gives the order.
#pragma once

#include "interfere/cluster_drop.h"
#include "interfere/cluster_samples.h"
#include "interfere/cluster_uplink.h"
#include "interfere/reports.h"
#include "schedule/spatial_slot.h"

typedef enum {
  // For each sector:
  SLOT_START, // before the first slot
  SLOT_OPEN,
  SLOT_PAIR_IN_TURN,
  SLOT_ADAPT,
  SLOT_SETTLE,
  SLOT_RECORD,
  SLOT_OBSERVE, // for a caller that steps
  SLOT_FINISH,  // after the last
  // For each sector and subband:
  SLOT_PAIR,
  SLOT_PRECODE,
  SLOT_UPLINK_COVARIANCE,
  // Others:
  SLOT_UPLINK_RECEIVE,    // each sector and RB
  SLOT_MEAN_INTERFERENCE, // each UE and subband
  SLOT_DOWNLINK_RECEIVE,  // each UE and RB
  SLOT_REPORT,            // each UE
  SLOT_EXPORT,            // each UE and link, for a caller that takes channels alone
  SLOT_PHASES
} SlotPhase;

enum { SETTLING_THREADS = 384 };

MODEL PhaseShape slot_phase_shape(const ClusterStep *step, SlotPhase phase) {
  const SpatialRules *rules = &step->spatial.rules;
  size_t cells = (size_t)step->spatial.mac.batch.drops * step->spatial.mac.rules.sector_count,
         ues = step_ues(step);
  switch (phase) {
  case SLOT_START:
  case SLOT_FINISH:
    return phase_shape(cells, 1, 0);
  case SLOT_OPEN:
    return phase_shape(cells, 32, sizeof(Scratch));
  case SLOT_PAIR_IN_TURN:
    return phase_shape(cells, 128, pairing_bytes(rules));
  case SLOT_PAIR:
    return phase_shape(cells * rules->subbands, 128, pairing_bytes(rules));
  case SLOT_PRECODE:
    return phase_shape(cells * rules->subbands, 96, precoding_bytes(rules));
  case SLOT_UPLINK_COVARIANCE:
    return phase_shape(cells * rules->subbands, 128, uplink_covariance_bytes(rules));
  case SLOT_UPLINK_RECEIVE:
    return phase_shape(cells * step->shape.rbs, 32,
                       sizeof(Complex) * receiver_values(rules->sector.ports, rules->max_layers));
  case SLOT_MEAN_INTERFERENCE:
    return phase_shape(ues * rules->subbands, 1, 0);
  case SLOT_DOWNLINK_RECEIVE: // odd, for the banks of shared memory
    return phase_shape(ues * step->shape.rbs, 1, sizeof(Complex) * (ue_receiver_values(rules) | 1));
  case SLOT_EXPORT:
    return phase_shape(ues * step->shape.links, 128, 0);
  case SLOT_REPORT: // so few threads that five UEs fit an SM
    return phase_shape(ues, 96, sizeof(SearchScratch));
  case SLOT_SETTLE:
    return phase_shape(cells, SETTLING_THREADS, 0);
  default:
    return phase_shape(cells, 256, 0);
  }
}

// The first report is measured with the powers of start_cell, and without precoders.
MODEL void start_spatial_cell(const ClusterStep *step, const Cell *cell) {
  for (uint32_t subband = 0; subband < step->shape.subbands; subband++)
    step->spatial.state.transmissions[cell_subband(&step->spatial, cell->index, subband)].power =
        mean_granted_power(cell, cell->rules->bands.groups[subband]);
  if (cell->ue_count && cell->network != EXTERNAL)
    plan_sounding(step, cell);
}

MODEL void run_cell_phase(const ClusterStep *step, SlotPhase phase, const Cell *cell, uint32_t subband,
                          void *scratch) {
  const SpatialStep *spatial = &step->spatial;
  if (phase == SLOT_START) {
    start_spatial_cell(step, cell);
  } else if (phase == SLOT_OPEN) {
    open_spatial_slot(spatial, cell);
  } else if (phase == SLOT_PAIR_IN_TURN) {
    pair_subbands_in_turn(spatial, cell, scratch);
  } else if (phase == SLOT_PAIR) {
    Pairing pairing = open_pairing(spatial, cell, subband, scratch);
    pair_subband(&pairing);
  } else if (phase == SLOT_PRECODE) {
    Precoder precoder = open_precoder(spatial, cell, subband, scratch);
    precode_subband(&precoder);
  } else if (phase == SLOT_ADAPT) {
    adapt_spatial_links(spatial, cell);
  } else if (phase == SLOT_UPLINK_COVARIANCE) {
    if (cell->network != EXTERNAL)
      sum_uplink_covariance(cell->threads, step, cell->index, subband, (Complex *)scratch);
  } else if (phase == SLOT_SETTLE) {
    settle_spatial_slot(spatial, cell);
  } else if (phase == SLOT_RECORD) {
    record_cluster_samples(step, cell);
  } else if (phase == SLOT_OBSERVE) {
    observe_spatial_cell(spatial, cell);
  } else if (cell->network != EXTERNAL) {
    sum_aggressor_rays(step, cell);
  }
}

MODEL void run_slot_phase(const ClusterStep *step, SlotPhase phase, size_t task, ThreadGroup threads,
                          void *scratch) {
  uint32_t subbands = phase < SLOT_PAIR ? 1 : step->shape.subbands, rbs = step->shape.rbs,
           skipped = step->spatial.mac.skipped_networks;
  if (phase == SLOT_UPLINK_RECEIVE) {
    receive_uplink(threads, step, task / rbs, (uint32_t)(task % rbs), (Complex *)scratch);
  } else if (phase == SLOT_MEAN_INTERFERENCE) {
    if (!is_ue_of(step, task / subbands, skipped))
      sum_mean_interference(step, task / subbands, (uint32_t)(task % subbands));
  } else if (phase == SLOT_DOWNLINK_RECEIVE) {
    receive_downlink(step, task / rbs, (uint32_t)(task % rbs), (Complex *)scratch);
  } else if (phase == SLOT_REPORT) {
    if (!is_ue_of(step, task, skipped))
      make_report(threads, step, task, (SearchScratch *)scratch);
  } else if (phase == SLOT_EXPORT) {
    record_channel(threads, step, task / step->shape.links, (uint32_t)(task % step->shape.links));
  } else {
    Cell cell = open_cell(&step->spatial.mac, task / subbands, threads, (Scratch *)scratch);
    if (!is_skipped(&cell))
      run_cell_phase(step, phase, &cell, (uint32_t)(task % subbands), scratch);
  }
}
