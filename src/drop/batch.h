// A batch is the part of a job that a backend holds at one time, and Results is what it yields.
#ifndef SECTORSIM_DROP_BATCH_H
#define SECTORSIM_DROP_BATCH_H

#include "interfere/fading.h"
#include "schedule/counters.h"
#include "schedule/rate.h"

// Receivers are the batch's UEs, drop after drop, `stride` apart; those between drops are padding.
// Slots count from the start of the warm-up, if there is one.
typedef struct {
  uint32_t first_drop, drops;
  uint32_t first_ue, ues, stride;
  uint32_t first_slot, slots;
} Batch;

MODEL uint32_t batch_tiles(const Batch *batch) {
  return divide_up(batch->drops * batch->stride, TILE_UES);
}

// A receiver's drop and UE, counted within the batch.
typedef struct {
  uint32_t drop, ue;
  bool real;
} Receiver;

MODEL Receiver batch_receiver(const Batch *batch, uint32_t index) {
  Receiver receiver = {index / batch->stride, index % batch->stride, false};
  receiver.real = receiver.drop < batch->drops && receiver.ue < batch->ues;
  return receiver;
}

// Each tile of receivers has a row for its serving links, then a row for each sector. There the
// serving link has no gain, so an interference sum needs no test for it.
#define SERVING_ROW 0
MODEL uint32_t sector_row(uint32_t sector) {
  return sector + 1;
}
MODEL size_t first_row(uint32_t tile, uint32_t sector_count) {
  return (size_t)tile * (sector_count + 1);
}

// It has no gain if the sector is the UE's own.
MODEL const Link *batch_link(const LinkRow *links, const Batch *batch, uint32_t sector_count, uint32_t drop,
                             uint32_t ue, uint32_t sector) {
  uint32_t receiver = drop * batch->stride + ue;
  return &links[first_row(receiver / TILE_UES, sector_count) + sector_row(sector)].to[receiver % TILE_UES];
}

// Arrays over the batch; NULL where the job does not ask for one. src/results/fields.c describes them.
typedef struct {
  // [drop][ue]
  float *x_m, *y_m, *height_m, *heading_deg;
  uint8_t *indoor, *high_loss;
  float *indoor_distance_m, *penetration_loss_db;
  int32_t *serving_sector;
  float *coupling_loss_db, *geometry_db, *sir_db, *inr_db;
  uint32_t *links_out_of_range;
  // [drop][ue][sector]
  float *link_path_loss_db, *link_shadowing_db, *link_antenna_gain_db, *link_coupling_loss_db;
  float *link_environment_height_m;
  uint8_t *link_los;
  // [y][x]: a map has these instead
  int32_t *best_server, *servers;
  float *rsrp_dbm, *map_sinr_db;
  // [receiver], over the batch's slots
  BitSums *bit_sums;
  // [drop][slot][ue][rb]
  float *sinr;
  // The closed loop's, at the end of a drop: [drop][ue] and [drop][sector], and then [bin]
  UeCounters *ue_counters;
  SectorCounters *sector_counters;
  uint64_t *ue_sinr_counts, *ue_mcs_counts, *sector_sinr_counts, *sector_mcs_counts;
} Results;

#endif
