// Who interferes with whom: for each serving sector and each other, the sum over the first's UEs of the
// power received from the second over that from the first, at full load and without fast fading.
#pragma once

#include "drop/drop.h"

// Terms are whole numbers, so their order cannot matter. None exceeds 1, and 64 bits hold a job's UEs.
#define MATRIX_UNITS 0x1p27f
#define MATRIX_FLOOR_DB (-80.0f)
#define MAX_MATRIX_SECTORS 8192 // half a gigabyte of sums

// A receiver's serving sector; UINT32_MAX for padding.
MODEL uint32_t matrix_victim(const DropStep *step, uint32_t tile, uint32_t tile_ue) {
  Receiver receiver = batch_receiver(&step->batch, tile * TILE_UES + tile_ue);
  return receiver.real
             ? (uint32_t)step->results.serving_sector[(size_t)receiver.drop * step->batch.ues + receiver.ue]
             : UINT32_MAX;
}

MODEL uint32_t matrix_units(float interference, float signal) {
  return (uint32_t)fmaf(min_float(interference / signal, 1.0f), MATRIX_UNITS, 0.5f);
}

// Adds one tile of receivers to one interferer's column. On the CPU a column belongs to one thread.
MODEL void add_to_matrix(const DropStep *step, uint32_t tile, uint32_t interferer) {
  uint32_t sectors = step->large_scale.aggressors.first_sector; // the aggressors have no part in it
  for (uint32_t tile_ue = 0; interferer < sectors && tile_ue < TILE_UES; tile_ue++) {
    uint32_t victim = matrix_victim(step, tile, tile_ue);
    if (victim == interferer || victim >= sectors)
      continue;
    uint32_t units = matrix_units(*received_snr(step, tile, interferer, tile_ue),
                                  *received_snr(step, tile, victim, tile_ue));
    uint64_t *sum = &step->matrix[(size_t)victim * sectors + interferer];
#ifdef __CUDA_ARCH__
    if (units)
      atomicAdd(reinterpret_cast<unsigned long long *>(sum), units);
#else
    *sum += units;
#endif
  }
}
