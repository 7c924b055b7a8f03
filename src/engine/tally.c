#include "engine/tally.h"

#include <stdlib.h>

// 64 bits hold one batch's sums, but not a long drop's.
__extension__ typedef unsigned __int128 WideSum;

struct UeTally {
  WideSum capacity, usable;
  int32_t sector;
};

bool tally_create(Tally *tally, const Job *job, uint32_t most_drops, Error *error) {
  Batch drops = {.drops = most_drops, .ues = job->ues};
  *tally = (Tally){.job = job,
                   .ues = allocate((size_t)most_drops * job->ues, sizeof *tally->ues, error),
                   .sector_mbps = allocate(job->sectors, sizeof *tally->sector_mbps, error),
                   .totals = allocate(place_fields(job, &drops, FROM_TALLY, NULL, NULL), 1, error)};
  return tally->ues && tally->sector_mbps && tally->totals;
}

void tally_free(Tally *tally) {
  free(tally->ues);
  free(tally->sector_mbps);
  free(tally->totals);
}

void tally_add(Tally *tally, const Batch *batch, const Results *results) {
  for (size_t drop = 0; drop < batch->drops; drop++)
    for (size_t ue = 0; ue < batch->ues; ue++) {
      struct UeTally *total = &tally->ues[drop * tally->job->ues + batch->first_ue + ue];
      if (batch->first_slot == 0) {
        *total = (struct UeTally){.sector = results->serving_sector[drop * batch->ues + ue]};
        tally->links_out_of_range += results->links_out_of_range[drop * batch->ues + ue];
      }
      if (results->bit_sums) {
        total->capacity += results->bit_sums[drop * batch->stride + ue].capacity;
        total->usable += results->bit_sums[drop * batch->stride + ue].usable;
      }
    }
}

// equal_share: a UE's mean full-band rate, divided by the number of UEs in its sector.
static void share_equally(const Tally *tally, size_t drop, const Totals *totals) {
  const Job *job = tally->job;
  double units_per_bit = (double)BIT_UNITS * job->slots * job->rbs;
  double mbps_per_bit = job->scenario.link.efficiency * job->rbs * job->rb_hz / 1e6;
  memset(tally->sector_mbps, 0, job->sectors * sizeof *tally->sector_mbps);
  for (size_t at = drop * job->ues; at < (drop + 1) * job->ues; at++) {
    const struct UeTally *ue = &tally->ues[at];
    double mbps = (double)ue->usable / units_per_bit * mbps_per_bit /
                  totals->sector_ues[drop * job->sectors + (size_t)ue->sector];
    totals->effective_sinr_db[at] = effective_sinr_db((float)((double)ue->capacity / units_per_bit));
    totals->throughput_mbps[at] = (float)mbps;
    tally->sector_mbps[ue->sector] += mbps;
  }
  for (size_t sector = 0; sector < job->sectors; sector++)
    totals->sector_throughput_mbps[drop * job->sectors + sector] = (float)tally->sector_mbps[sector];
}

bool tally_write(Tally *tally, const Batch *batch, const Sink *sink, Error *error) {
  const Job *job = tally->job;
  Batch drops = {.first_drop = batch->first_drop, .drops = batch->drops, .ues = job->ues};
  Totals totals = {0};
  memset(tally->totals, 0, place_fields(job, &drops, FROM_TALLY, tally->totals, &totals));
  for (size_t drop = 0; drop < drops.drops; drop++) {
    for (size_t ue = 0; ue < job->ues; ue++)
      totals.sector_ues[drop * job->sectors + (size_t)tally->ues[drop * job->ues + ue].sector]++;
    if (job->slots)
      share_equally(tally, drop, &totals);
  }
  return write_fields(job, &drops, FROM_TALLY, &totals, sink, error);
}
