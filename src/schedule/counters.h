// What the MAC layer counts, from the end of the warm-up.
#pragma once

#include "base/maths.h"

enum { SINR_BINS = 70, FIRST_SINR_BIN_DB = -20 };

// Bins are 1 dB wide; the first and the last take all beyond them.
MODEL uint32_t sinr_bin(float sinr) {
  return (uint32_t)clamp_float(to_db(max_float(sinr, 1e-20f)) - (float)FIRST_SINR_BIN_DB, 0.0f,
                               SINR_BINS - 1);
}

// One thread adds to each, in order, so the doubles are as reproducible as the integers.
typedef struct {
  double rbs, outage_rbs, capacity_bits; // capacity is the sum of log2(1 + SINR) over those RBs
  double power_mw;                       // summed over `slots`
  double file_bits_per_slot, file_slots; // summed over `files`
  uint64_t offered_bits, delivered_bits, queued_bits, dropped_bits;
  uint64_t slots, files, layer_rbs;
  uint64_t weak_slots;                    // in which it had a queue, but was too weak for any RB
  uint64_t blocks, block_errors, mcs_sum; // first transmissions that are not in outage
  bool cell_edge;
} UeCounters;

typedef struct {
  uint64_t used_rbs, layer_rbs;
  double noise_rise;       // uplink: (I + N) / N summed over all RBs
  double aggressor_energy; // uplink: the aggressors' part of I / N, likewise but without fast fading
} SectorCounters;

// Arrays over the batch, at the end of a drop: [drop][ue] and [drop][sector], and then [bin].
typedef struct {
  UeCounters *ue_counters;
  SectorCounters *sector_counters;
  uint64_t *ue_sinr_counts, *ue_mcs_counts, *sector_sinr_counts, *sector_mcs_counts;
} MacResults;
