// The interference step: for each receiver, slot and RB,
//   SINR = gain |H|^2 of the serving link / (sum of gain |H|^2 over the other sectors + 1).
// Floating-point sums depend on their order, so it is fixed: sector s adds to lane s mod 4 with one fma,
// in ascending order, and the lanes are then added in order.
#ifndef SECTORSIM_MODEL_INTERFERENCE_H
#define SECTORSIM_MODEL_INTERFERENCE_H

#include "model/batch.h"

enum { LANES = 4 };

typedef struct {
  Fading fading;
  Batch batch;
  uint32_t sector_count, rbs;
  const LinkRow *links;
  ShannonLimits limits;
  BitSums *bit_sums; // added to
  float *sinr;       // may be NULL
} InterferenceStep;

// Gains are relative to the noise.
MODEL float sinr_of(float signal, float interference) {
  return signal / (interference + 1.0f);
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

#endif
