// What the MAC layer keeps from slot to slot, and one sector's view of it.
#pragma once

#include "base/bit_masks.h"
#include "base/thread_group.h"
#include "drop/drop.h"
#include "schedule/counters.h"
#include "schedule/grants.h"
#include "schedule/rules.h"
#include "schedule/stepping.h"

typedef struct {
  uint64_t unsent_bits, head_delivered_bits;
  uint32_t files, head; // a ring of arrival slots
} Queue;

enum { PADDED_RBS = (MAX_RBS + 31) / 32 * 32 };

typedef struct {
  alignas(16) uint32_t ue;
  bool cell_edge;
  float single_rb_mw; // uplink power on one RB
  uint32_t max_rbs;
  float average_rate, offset_db;
  double spare_bits; // Shannon: the fraction of a bit left over from the last slot
  Queue queue;

  // In this slot:
  bool wants_rbs;
  uint32_t rbs, mcs;
  uint32_t rb_marks[PADDED_RBS / 32]; // with one antenna, a bit for each RB that it has
  uint64_t planned_bits;
  float power_mw;                   // uplink, on each RB
  uint32_t block_rbs;               // of its block: each RB counts once for each layer
  float weakest_sinr, mean_sinr;    // on those: as reported, and then the first as received
  float capacity, usable, too_weak; // as settle_ue takes them
  UeCounters counters;
} UeState;

// One HARQ process of one UE.
typedef struct {
  uint32_t bits;
  uint8_t mcs, transmissions; // 0 if the process is free
  bool outage;
} HarqProcess;

// One HARQ process on one RB. A block is resent on the same RBs, so their SINRs add up here.
typedef struct {
  int32_t local_ue;
  float sinr;
} SoftBuffer;

typedef struct {
  uint32_t first_ue, ue_count; // its UEs' places in MacState.ues
  uint32_t edge_count;
  uint32_t next_sender; // the next sector of its lane that has UEs, or one past all
  SectorCounters counters;
  uint64_t sinr_counts[SINR_BINS], mcs_counts[MAX_MCS];
} SectorState;

// Arrays over the batch's drops. UEs are sorted by sector.
typedef struct {
  SectorState *sectors; // [drop][sector]
  UeState *ues;         // [drop][ue]
  HarqProcess *harq;    // [drop][ue][process]
  SoftBuffer *soft;     // [drop][sector][process][rb]
  uint32_t *arrivals;   // [drop][ue][queue_files]
  uint64_t *ue_counts;  // [drop][ue][SINR_BINS + MAX_MCS], with ue_histograms
  Grant *grants;        // [drop][sector][rb]
  float *power;         // as schedule/grants.h lays it out
} MacState;

typedef enum {
  PHASE_START,
  PHASE_SCHEDULE,
  PHASE_RECEIVE,
  PHASE_FINISH,
  PHASE_OBSERVE, // these two serve a caller that steps
  PHASE_CHECK,
  PHASE_ADD_FURTHER, // to the measurement
  PHASE_KEEP_REPORT, // with TDD, whose networks report in different slots
} Phase;

enum { BOTH_NETWORKS = 1 << OWN_NETWORK | 1 << SECOND_NETWORK };

typedef struct {
  MacRules rules;
  MacState state;
  const Sector *sectors;

  Batch batch;
  uint32_t slot;       // from the start of the warm-up
  Measurement channel; // the report for PHASE_SCHEDULE, this slot's for PHASE_RECEIVE
  Measurement report;  // for PHASE_KEEP_REPORT
  FurtherInterference further;
  uint32_t process;                              // the HARQ process whose turn it is
  uint32_t skipped_networks, reporting_networks; // a bit for each network
  bool idle, unheard;  // the slot has no symbols of this direction: for the step's network, and for the first
  DropResults dropped; // for PHASE_START
  MacResults results;
  float *sinr_samples; // [drop][slot][ue][rb], or NULL
  Actions actions;
  Observation observation;
} MacStep;

// In [drop][slot].
MODEL size_t sample_slot(const MacStep *step, uint32_t drop) {
  return (size_t)drop * step->batch.slots + (step->slot - step->batch.first_slot);
}

enum { KEPT_METRICS = 6 * PADDED_RBS };

// A thread group's working arrays. A UE is named by its index in the sector, or by an OWNER_ value.
typedef struct {
  // Scheduling, by RB group:
  alignas(16) int32_t owner[PADDED_RBS];
  int32_t claimant[PADDED_RBS];    // the UE that ranks first in this round
  float claim_rate[PADDED_RBS];    // its reported log2(1 + SINR) an RB
  uint32_t claim_bits[PADDED_RBS]; // what the group would carry for it
  union {
    float metrics[KEPT_METRICS]; // [ue][group], as far as they fit, until the groups have their owners
    struct {
      float owner_rate[PADDED_RBS]; // the owner's reported usable rate
      // By RB:
      int32_t rb_owner[PADDED_RBS];
      float reported_sinr[PADDED_RBS];
      float combined_sinr[PADDED_RBS]; // as received, plus that of the block's earlier transmissions
      float received_bits[PADDED_RBS]; // log2(1 + SINR) of this transmission
      float eesm_terms[PADDED_RBS];
    };
  };
} Scratch;

enum { OWNER_NONE = -1, OWNER_OFF = -2, OWNER_ALL = -3 };

typedef struct {
  const MacStep *step;
  const MacRules *rules;
  ThreadGroup threads;
  Scratch *scratch;
  uint32_t drop, sector; // the drop counts within the batch
  size_t index;          // in [drop][sector]
  uint32_t reuse_group, network;
  SectorState *state;
  size_t first_ue; // in [drop][ue]
  UeState *ues;
  uint32_t ue_count;
} Cell;

MODEL Cell open_cell(const MacStep *step, size_t index, ThreadGroup threads, Scratch *scratch) {
  Cell cell;
  cell.step = step;
  cell.rules = &step->rules;
  cell.threads = threads;
  cell.scratch = scratch;
  cell.drop = (uint32_t)index / step->rules.sector_count;
  cell.sector = (uint32_t)index % step->rules.sector_count;
  cell.index = index;
  cell.reuse_group = step->sectors[cell.sector].reuse_group;
  cell.network = step->sectors[cell.sector].network;
  cell.state = &step->state.sectors[index];
  cell.first_ue = (size_t)cell.drop * step->batch.ues + cell.state->first_ue;
  cell.ues = step->state.ues + cell.first_ue;
  cell.ue_count = cell.state->ue_count;
  return cell;
}

MODEL bool is_skipped(const Cell *cell) {
  return cell->step->skipped_networks >> cell->network & 1;
}

// Draws are keyed by the measured slot, which is negative in the warm-up.
MODEL Words cell_draw(const Cell *cell, DrawPurpose purpose, uint32_t who) {
  return draw(cell->rules->seed, purpose, cell->step->batch.first_drop + cell->drop, who,
              cell->step->slot - cell->rules->warmup_slots);
}

// In [drop][ue], and in [drop][sector][rb].
MODEL size_t ue_at(const Cell *cell, uint32_t ue) {
  return (size_t)cell->drop * cell->step->batch.ues + ue;
}
MODEL size_t cell_rb(const Cell *cell, uint32_t rb) {
  return cell->index * cell->rules->rbs + rb;
}

// Its index in the sector, or OWNER_NONE if the sector does not serve it.
MODEL int32_t find_ue(const Cell *cell, int32_t ue) {
  for (uint32_t local_ue = 0; local_ue < cell->ue_count; local_ue++)
    if ((int32_t)cell->ues[local_ue].ue == ue)
      return (int32_t)local_ue;
  return OWNER_NONE;
}

MODEL Grant *cell_grants(const Cell *cell) {
  return cell->step->state.grants + cell_rb(cell, 0);
}

MODEL void set_grant(const Cell *cell, uint32_t rb, Grant grant) {
  const MacRules *rules = cell->rules;
  cell_grants(cell)[rb] = grant;
  if (cell->sector < rules->linked_sectors)
    cell->step->state
        .power[power_row(cell->drop, sector_row(cell->sector), rules->linked_sectors, rules->rbs) +
               column_of_rb(rb, rules->rbs)] = grant.power;
}

MODEL const PowerControl *cell_power_control(const Cell *cell) {
  return &cell->rules->power_control[cell->network != OWN_NETWORK];
}

MODEL float band_power(const Cell *cell, RbGroup group) {
  return cell->rules->bands.power[cell->reuse_group][group.band];
}

// The band's, unless a stepping caller chooses it.
MODEL float chosen_power(const Cell *cell, RbGroup group, uint32_t rb) {
  const float *chosen = cell->step->actions.relative_power;
  if (!chosen)
    return band_power(cell, group);
  return chosen[cell_rb(cell, rb)] < MIN_RELATIVE_POWER ? 0.0f : chosen[cell_rb(cell, rb)];
}

MODEL float chosen_weight(const Cell *cell, const UeState *ue) {
  return cell->step->actions.weights ? cell->step->actions.weights[ue_at(cell, ue->ue)] : 1.0f;
}

// `power` is in the units of Grant.power.
MODEL float sinr_at_power(const Cell *cell, uint32_t ue, uint32_t rb, float power) {
  const Measurement *channel = &cell->step->channel;
  float sinr = channel->unit_sinr[ue_at(cell, ue) * cell->rules->rbs + rb] * power;
  return cell->rules->uplink ? sinr_of(sinr, channel->interference[cell_rb(cell, rb)]) : sinr;
}

MODEL HarqProcess *harq_processes(const Cell *cell, uint32_t local_ue) {
  return cell->step->state.harq + (cell->first_ue + local_ue) * cell->rules->link.harq_slots;
}

// The HARQ processes take turns, slot by slot.
MODEL HarqProcess *current_process(const Cell *cell, uint32_t local_ue) {
  return harq_processes(cell, local_ue) + cell->step->process;
}

MODEL SoftBuffer *current_soft_buffers(const Cell *cell) {
  uint32_t processes = cell->rules->link.harq_slots;
  return cell->step->state.soft + (cell->index * processes + cell->step->process) * cell->rules->rbs;
}

MODEL bool is_resending(const Cell *cell, uint32_t local_ue) {
  return cell->rules->link.count && current_process(cell, local_ue)->transmissions > 0;
}

// SINR bins, then MCS bins; NULL unless they are wanted.
MODEL uint64_t *ue_histograms(const Cell *cell, uint32_t local_ue) {
  return cell->rules->ue_histograms
             ? cell->step->state.ue_counts + (cell->first_ue + local_ue) * (SINR_BINS + MAX_MCS)
             : NULL;
}
