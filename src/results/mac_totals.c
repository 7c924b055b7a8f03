#include "results/mac_totals.h"

#define SILENT_POWER_DBM (-200.0f)

void total_ue(const OutputSpec *spec, double slot_s, const UeCounters *counters, const DropTotals *totals,
              size_t at) {
  double mbps_per_bit = 1e-6 / slot_s; // for a bit in each slot
  totals->throughput_mbps[at] = (float)((double)counters->delivered_bits / spec->slots * mbps_per_bit);
  totals->effective_sinr_db[at] =
      effective_sinr_db((float)ratio_or_zero(counters->capacity_bits, counters->rbs));
  totals->rb_share[at] = (float)(counters->rbs / spec->slots / spec->rbs);
  totals->outage[at] = (float)ratio_or_zero(counters->outage_rbs, counters->rbs);
  totals->cell_edge[at] = counters->cell_edge;
  if (totals->mean_rank)
    totals->mean_rank[at] = counters->rbs > 0 ? (float)((double)counters->layer_rbs / counters->rbs) : NAN;
  totals->offered_bits[at] = counters->offered_bits;
  totals->delivered_bits[at] = counters->delivered_bits;
  totals->queued_bits[at] = counters->queued_bits;
  totals->dropped_bits[at] = counters->dropped_bits;
  if (totals->tx_power_dbm)
    totals->tx_power_dbm[at] =
        counters->slots ? to_db((float)(counters->power_mw / (double)counters->slots)) : SILENT_POWER_DBM;
  if (totals->blocks) {
    totals->blocks[at] = counters->blocks;
    totals->bler[at] = (float)ratio_or_zero((double)counters->block_errors, (double)counters->blocks);
    totals->mean_mcs[at] = (float)ratio_or_zero((double)counters->mcs_sum, (double)counters->blocks);
  }
  if (totals->files) {
    totals->files[at] = counters->files;
    totals->perceived_throughput_mbps[at] =
        (float)(ratio_or_zero(counters->file_bits_per_slot, (double)counters->files) * mbps_per_bit);
    totals->file_delay_ms[at] =
        (float)(ratio_or_zero(counters->file_slots, (double)counters->files) * slot_s * 1e3);
  }
}

void total_sector(const OutputSpec *spec, const SectorCounters *counters, const DropTotals *totals,
                  size_t cell) {
  double rb_slots = (double)spec->slots * spec->rbs;
  totals->sector_rb_use[cell] = (float)((double)counters->used_rbs / rb_slots);
  if (totals->sector_mean_layers)
    totals->sector_mean_layers[cell] =
        counters->used_rbs ? (float)((double)counters->layer_rbs / (double)counters->used_rbs) : NAN;
  if (totals->sector_inr_db)
    totals->sector_inr_db[cell] = inr_db(counters->aggressor_energy / rb_slots);
  if (totals->sector_iot_db)
    totals->sector_iot_db[cell] = to_db((float)(counters->noise_rise / rb_slots));
}
