#include "results/drop_totals.h"

#include "results/mac_totals.h"

#include "results/statistics.h"

#include <stdlib.h>

// 64 bits hold one batch's sums, but not a long drop's.
__extension__ typedef unsigned __int128 WideSum;

struct UeSums {
  WideSum capacity, usable;
  int32_t sector;
};

// Over one sector's UEs.
struct SectorSums {
  double mbps, mbps_squared, blocks, block_errors;
};

static size_t ue_sum_count(const OutputSpec *spec, uint32_t drops) {
  return has(spec, HAS_DROPS) ? (size_t)drops * spec->ues : 0;
}

static size_t totals_bytes(const OutputSpec *spec, uint32_t drops) {
  return place_fields(spec, &(Batch){.drops = drops, .ues = spec->ues}, FROM_TOTALS, NULL, NULL);
}

size_t drop_sums_bytes(const OutputSpec *spec, uint32_t most_drops) {
  return ue_sum_count(spec, most_drops) * sizeof(struct UeSums) + totals_bytes(spec, most_drops);
}

bool drop_sums_create(DropSums *sums, const Network *network, const OutputSpec *spec, uint32_t most_drops,
                      Error *error) {
  *sums = (DropSums){.network = network,
                     .spec = spec,
                     .ues = allocate(ue_sum_count(spec, most_drops), sizeof *sums->ues, error),
                     .served = allocate(spec->all_sectors, sizeof *sums->served, error),
                     .sectors = allocate(spec->sectors, sizeof *sums->sectors, error),
                     .totals = allocate(totals_bytes(spec, most_drops), 1, error)};
  return sums->ues && sums->served && sums->sectors && sums->totals;
}

void drop_sums_free(DropSums *sums) {
  free(sums->ues);
  free(sums->served);
  free(sums->sectors);
  free(sums->totals);
  *sums = (DropSums){0};
}

void drop_sums_restart(DropSums *sums) {
  sums->links_out_of_range = 0;
  memset(sums->served, 0, sums->spec->sectors * sizeof *sums->served);
}

void drop_sums_add(DropSums *sums, const Batch *batch, const Results *results) {
  for (size_t at = 0;
       batch->first_slot == 0 && results->drop.links_out_of_range && at < (size_t)batch->drops * batch->ues;
       at++)
    sums->links_out_of_range += results->drop.links_out_of_range[at];
  if (!has(sums->spec, HAS_DROPS))
    return;
  for (size_t drop = 0; (batch->first_slot == 0 || results->bit_sums) && drop < batch->drops; drop++)
    for (size_t ue = 0; ue < batch->ues; ue++) {
      struct UeSums *total = &sums->ues[drop * sums->spec->ues + batch->first_ue + ue];
      if (batch->first_slot == 0) {
        *total = (struct UeSums){.sector = results->drop.serving_sector[drop * batch->ues + ue]};
        sums->served[total->sector]++;
      }
      if (results->bit_sums) {
        total->capacity += results->bit_sums[drop * batch->stride + ue].capacity;
        total->usable += results->bit_sums[drop * batch->stride + ue].usable;
      }
    }
}

// equal_share: a UE's mean full-band rate, divided by the number of UEs in its sector.
static void share_equally(const Network *network, const OutputSpec *spec, const struct UeSums *ue,
                          int32_t sharers, const DropTotals *totals, size_t at) {
  double units_per_bit = (double)BIT_UNITS * spec->slots * spec->rbs;
  double mbps_per_bit = network->scenario.link.efficiency * network->rbs * network->rb_hz / 1e6;
  totals->effective_sinr_db[at] = effective_sinr_db((float)((double)ue->capacity / units_per_bit));
  totals->throughput_mbps[at] = (float)((double)ue->usable / units_per_bit * mbps_per_bit / sharers);
}

static void total_drop(const DropSums *sums, size_t drop, const Results *results, const DropTotals *totals) {
  const OutputSpec *spec = sums->spec;
  double per_hz = spectral_efficiency_per_mbps(spec, sums->network->rb_hz);
  const int32_t *ue_counts = totals->sector_ues + drop * spec->sectors;
  memset(sums->sectors, 0, spec->sectors * sizeof *sums->sectors);
  for (size_t at = drop * spec->ues; at < (drop + 1) * spec->ues; at++) {
    struct SectorSums *sector = &sums->sectors[sums->ues[at].sector];
    if (has(spec, HAS_MAC)) {
      total_ue(spec, sums->network->slot_s, &results->mac.ue_counters[at], totals, at);
      sector->blocks += (double)results->mac.ue_counters[at].blocks;
      sector->block_errors += (double)results->mac.ue_counters[at].block_errors;
    } else {
      share_equally(sums->network, spec, &sums->ues[at], ue_counts[sums->ues[at].sector], totals, at);
    }
    double mbps = totals->throughput_mbps[at];
    totals->spectral_efficiency_bps_hz[at] = (float)(mbps * per_hz);
    sector->mbps += mbps;
    sector->mbps_squared += mbps * mbps;
  }
  for (size_t s = 0, cell = drop * spec->sectors; s < spec->sectors; s++, cell++) {
    const struct SectorSums *sector = &sums->sectors[s];
    totals->sector_throughput_mbps[cell] = (float)sector->mbps;
    totals->sector_spectral_efficiency_bps_hz[cell] = (float)(sector->mbps * per_hz);
    totals->sector_fairness[cell] = (float)jain_fairness(sector->mbps, sector->mbps_squared, ue_counts[s]);
    if (has(spec, HAS_MAC))
      total_sector(spec, &results->mac.sector_counters[cell], totals, cell);
    if (totals->sector_bler)
      totals->sector_bler[cell] = ratio_or_nan(sector->block_errors, sector->blocks, 1);
  }
}

bool write_drop_totals(DropSums *sums, const Batch *batch, const Results *results, const Sink *sink,
                       Error *error) {
  const OutputSpec *spec = sums->spec;
  Batch drops = {.first_drop = batch->first_drop, .drops = batch->drops, .ues = spec->ues};
  DropTotals totals = {0};
  memset(sums->totals, 0, place_fields(spec, &drops, FROM_TOTALS, sums->totals, &totals));
  for (size_t drop = 0; drop < drops.drops; drop++) {
    for (size_t ue = 0; ue < spec->ues; ue++)
      totals.sector_ues[drop * spec->sectors + (size_t)sums->ues[drop * spec->ues + ue].sector]++;
    if (spec->slots)
      total_drop(sums, drop, results, &totals);
  }
  return write_fields(spec, &drops, FROM_TOTALS, &totals, sink, error);
}
