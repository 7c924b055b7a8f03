// A batch is the part of a job that a backend holds at one time.
#pragma once

#include "base/portable.h"

enum { TILE_UES = 32 };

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

MODEL uint32_t batch_ues(const Batch *batch) {
  return batch->drops * batch->ues;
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
