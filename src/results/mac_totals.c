#include "results/mac_totals.h"

// A slot in which FTP withheld all RBs from a weak UE counts as wholly in outage.
static float outage_share(const UeCounters *counters) {
  if (!counters->weak_slots)
    return ratio_or_nan(counters->outage_rbs, counters->rbs, 1);
  double served = counters->slots ? (double)counters->slots * counters->outage_rbs / counters->rbs : 0;
  return (float)((served + (double)counters->weak_slots) / (double)(counters->slots + counters->weak_slots));
}

void total_ue(const OutputSpec *spec, double slot_s, const UeCounters *counters, const DropTotals *totals,
              size_t at) {
  double mbps_per_bit = 1e-6 / slot_s; // for a bit in each slot
  totals->throughput_mbps[at] = (float)((double)counters->delivered_bits / spec->slots * mbps_per_bit);
  totals->effective_sinr_db[at] =
      counters->rbs > 0 ? effective_sinr_db((float)(counters->capacity_bits / counters->rbs)) : NAN;
  totals->rb_share[at] = (float)(counters->rbs / fmax(active_slots(spec), 1) / spec->rbs);
  totals->outage[at] = outage_share(counters);
  totals->cell_edge[at] = counters->cell_edge;
  if (totals->mean_rank)
    totals->mean_rank[at] = counters->rbs > 0 ? (float)((double)counters->layer_rbs / counters->rbs) : NAN;
  totals->offered_bits[at] = counters->offered_bits;
  totals->delivered_bits[at] = counters->delivered_bits;
  totals->queued_bits[at] = counters->queued_bits;
  totals->dropped_bits[at] = counters->dropped_bits;
  if (totals->tx_power_dbm)
    totals->tx_power_dbm[at] =
        counters->slots ? to_db((float)(counters->power_mw / (double)counters->slots)) : NAN;
  if (totals->blocks) {
    totals->blocks[at] = counters->blocks;
    totals->bler[at] = ratio_or_nan((double)counters->block_errors, (double)counters->blocks, 1);
    totals->mean_mcs[at] = ratio_or_nan((double)counters->mcs_sum, (double)counters->blocks, 1);
  }
  if (totals->files) {
    totals->files[at] = counters->files;
    totals->perceived_throughput_mbps[at] =
        ratio_or_nan(counters->file_bits_per_slot, (double)counters->files, mbps_per_bit);
    totals->file_delay_ms[at] =
        counters->files ? (float)(counters->file_slots / (double)counters->files * slot_s * 1e3) : NAN;
  }
}

void total_sector(const OutputSpec *spec, const SectorCounters *counters, const DropTotals *totals,
                  size_t cell) {
  double rb_slots = fmax(active_slots(spec), 1) * spec->rbs;
  totals->sector_rb_use[cell] = (float)((double)counters->used_rbs / rb_slots);
  if (totals->sector_mean_layers)
    totals->sector_mean_layers[cell] =
        counters->used_rbs ? (float)((double)counters->layer_rbs / (double)counters->used_rbs) : NAN;
  if (totals->sector_inr_db)
    totals->sector_inr_db[cell] = inr_db(counters->aggressor_energy / rb_slots);
  if (totals->sector_iot_db)
    totals->sector_iot_db[cell] =
        counters->noise_rise > 0 ? to_db((float)(counters->noise_rise / rb_slots)) : NAN;
}
