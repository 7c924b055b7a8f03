// The MAC layer's one entry for the backends: a phase of one sector of one drop.
#pragma once

#include "schedule/check_actions.h"
#include "schedule/receive.h"

MODEL void attach_ue(const Cell *cell, UeState *ue, uint32_t index) {
  const MacRules *rules = cell->rules;
  size_t at = ue_at(cell, index);
  ue->ue = index;
  ue->cell_edge =
      rules->bands.separates_edge && cell->step->dropped.geometry_db[at] < rules->bands.edge_geometry_db;
  ue->max_rbs = rules->rbs;
  if (rules->uplink) {
    ue->single_rb_mw = rb_power_mw(cell_power_control(cell), cell->step->sectors[cell->sector].p0_offset_db,
                                   cell->step->dropped.coupling_loss_db[at]);
    ue->max_rbs = max_uplink_rbs(cell_power_control(cell), ue->single_rb_mw, rules->rbs);
  }
  cell->state->edge_count += ue->cell_edge;
}

MODEL void attach_ues(const Cell *cell) {
  const Batch *batch = &cell->step->batch;
  const int32_t *serving = cell->step->dropped.serving_sector + (size_t)cell->drop * batch->ues;
  uint32_t first = 0, count = 0, next_sender = UINT32_MAX;
  for (uint32_t ue = 0; ue < batch->ues; ue++) {
    uint32_t sector = (uint32_t)serving[ue];
    first += sector < cell->sector;
    if (sector > cell->sector && sector % LANES == cell->sector % LANES)
      next_sender = min_u32(next_sender, sector);
  }
  for (uint32_t ue = 0; ue < batch->ues; ue++)
    if (serving[ue] == (int32_t)cell->sector)
      attach_ue(cell, &cell->step->state.ues[(size_t)cell->drop * batch->ues + first + count++], ue);
  cell->state->first_ue = first;
  cell->state->ue_count = count;
  cell->state->next_sender = next_sender;
}

// In the uplink the interferers are the last UEs, in the order of their sectors.
MODEL void attach_interferer(const Cell *cell) {
  const Batch *batch = &cell->step->batch;
  uint32_t ue = batch->ues - (cell->rules->sector_count - cell->sector);
  cell->step->state.ues[(size_t)cell->drop * batch->ues + ue].ue = ue;
  cell->state->first_ue = ue;
  cell->state->ue_count = 1;
  cell->state->next_sender = cell->sector + LANES;
}

// The state comes zeroed. The first report is measured with every sector that has UEs at full downlink load.
MODEL void start_cell(const Cell *cell) {
  const MacRules *rules = cell->rules;
  if (cell->network != EXTERNAL)
    attach_ues(cell);
  else if (rules->uplink)
    attach_interferer(cell);
  bool sends = cell->state->ue_count || cell->network == EXTERNAL;
  for (uint32_t index = 0; index < rules->bands.group_count; index++) {
    cell->scratch->owner[index] = sends && !rules->uplink ? OWNER_ALL : OWNER_NONE;
    grant_group(cell, index);
  }
  float *serving_power =
      cell->step->state.power + power_row(cell->drop, SERVING_ROW, rules->linked_sectors, rules->rbs);
  for (uint32_t column = 0; cell->sector == 0 && column < rules->rbs; column++)
    serving_power[column] = 1.0f;
}

MODEL void copy_counts(uint64_t *to, size_t row, const uint64_t *from, uint32_t bins) {
  for (uint32_t bin = 0; to && bin < bins; bin++)
    to[row * bins + bin] = from[bin];
}

MODEL void finish_cell(const Cell *cell) {
  const MacResults *results = &cell->step->results;
  uint32_t mcs_count = cell->rules->link.count;
  FOR_STRIDED (local_ue, cell->ue_count, cell->threads) {
    size_t at = ue_at(cell, cell->ues[local_ue].ue);
    UeCounters *counters = &results->ue_counters[at];
    *counters = cell->ues[local_ue].counters;
    counters->cell_edge = cell->ues[local_ue].cell_edge;
    counters->queued_bits = backlog_bits(cell, local_ue);
    count_unfinished_files(cell, local_ue, counters);
    if (ue_histograms(cell, local_ue)) {
      copy_counts(results->ue_sinr_counts, at, ue_histograms(cell, local_ue), SINR_BINS);
      copy_counts(results->ue_mcs_counts, at, ue_histograms(cell, local_ue) + SINR_BINS, mcs_count);
    }
  }
  if (cell->threads.rank == 0) {
    results->sector_counters[cell->index] = cell->state->counters;

    copy_counts(results->sector_sinr_counts, cell->index, cell->state->sinr_counts, SINR_BINS);
    copy_counts(results->sector_mcs_counts, cell->index, cell->state->mcs_counts, mcs_count);
  }
}

// The fading kernels give the downlink's SINR, and not its parts, so the signal is measured again alone.
MODEL void add_further_interference(const Cell *cell) {
  const MacStep *step = cell->step;
  uint32_t rbs = cell->rules->rbs;
  FOR_STRIDED (rb, step->further.at_sectors ? rbs : 0, cell->threads)
    step->channel.interference[cell_rb(cell, rb)] += step->further.at_sectors[cell_rb(cell, rb)];
  FOR_STRIDED (task, step->further.at_ues ? cell->ue_count * rbs : 0, cell->threads) {
    size_t at = ue_at(cell, cell->ues[task / rbs].ue) * rbs + task % rbs;
    float *sinr = &step->channel.unit_sinr[at];
    if (*sinr > 0.0f)
      *sinr = sinr_of(*sinr, step->further.at_ues[at] * (*sinr / step->further.signal[at]));
  }
}

MODEL void keep_report(const Cell *cell) {
  const MacStep *step = cell->step;
  uint32_t rbs = cell->rules->rbs;
  FOR_STRIDED (rb, cell->rules->uplink ? rbs : 0, cell->threads)
    step->report.interference[cell_rb(cell, rb)] = step->channel.interference[cell_rb(cell, rb)];
  FOR_STRIDED (task, cell->ue_count * rbs, cell->threads) {
    size_t at = ue_at(cell, cell->ues[task / rbs].ue) * rbs + task % rbs;
    step->report.unit_sinr[at] = step->channel.unit_sinr[at];
  }
}

MODEL size_t cell_count(const MacStep *step) {
  return (size_t)step->batch.drops * step->rules.sector_count;
}

// PHASE_START takes a group of one thread.
MODEL void run_in_cell(const Cell *cell, Phase phase) {
  if (is_skipped(cell))
    return;
  if (phase == PHASE_START)
    start_cell(cell);
  else if (phase == PHASE_SCHEDULE)
    schedule_cell(cell);
  else if (phase == PHASE_RECEIVE)
    receive_cell(cell);
  else if (phase == PHASE_FINISH)
    finish_cell(cell);
  else if (phase == PHASE_OBSERVE)
    observe_cell(cell);
  else if (phase == PHASE_CHECK)
    check_actions(cell);
  else if (phase == PHASE_ADD_FURTHER)
    add_further_interference(cell);
  else
    keep_report(cell);
}

MODEL void run_phase(const MacStep *step, Phase phase, size_t index, ThreadGroup threads, Scratch *scratch) {
  Cell cell = open_cell(step, index, threads, scratch);
  run_in_cell(&cell, phase);
}
