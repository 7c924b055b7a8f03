// The interference step: for each receiver, slot and RB,
//   SINR = gain |H|^2 of the serving link / (sum of gain |H|^2 over the other sectors + 1).
// Floating-point sums depend on their order, so it is fixed: sector s adds to lane s mod 4 with one fma,
// in ascending order, and the lanes are then added in order.
#pragma once

#include "interfere/tapped_links.h"
#include "schedule/grants.h"
#include "schedule/rate.h"

typedef struct {
  Fading fading;
  Batch batch;
  uint32_t sector_count, rbs;
  uint32_t interfering_sectors; // all; with powers, it may be none for the signal alone
  const LinkRow *links;
  ShannonLimits limits;
  // Exactly one of these two is given.
  BitSums *bit_sums;  // added to, when every sector sends on every RB
  const float *power; // [drop][row][column]: a factor on the gains of each row of links
  float *sinr;        // may be NULL
} InterferenceStep;

// The powers of a tile's first row. Where there are powers, every drop starts on a tile.
MODEL const float *tile_power(const InterferenceStep *step, uint32_t tile) {
  return step->power + power_row(tile / (step->batch.stride / TILE_UES), 0, step->sector_count, step->rbs);
}

MODEL float add_lanes(float first, float second, float third, float fourth) {
  return ((first + second) + third) + fourth;
}

// Where a receiver's RBs go in `sinr`, or NULL. `slot` counts within the batch.
MODEL float *sinr_samples(const InterferenceStep *step, uint32_t index, uint32_t slot) {
  if (!step->sinr)
    return NULL;
  const Batch *batch = &step->batch;
  Receiver receiver = batch_receiver(batch, index);
  size_t row = ((size_t)receiver.drop * batch->slots + slot) * batch->ues + receiver.ue;
  return receiver.real ? step->sinr + row * step->rbs : NULL;
}
