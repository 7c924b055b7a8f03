// What a scheduler and a link model exchange in each slot: grants and powers one way, a Measurement the
// other.
#pragma once

#include "base/complex.h"
#include "drop/batch.h"

enum { LANES = 4 }; // sector s adds its interference to lane s mod LANES

// Who has one RB of one sector in this slot.
typedef struct {
  alignas(8) int32_t local_ue; // its index among the sector's UEs; negative for none
  uint32_t ue;
  float power; // uplink: mW. Downlink: against the sector's power spread over the whole band
} Grant;

// One slot's channel.
typedef struct {
  float *unit_sinr;    // [drop][ue][rb], by UE index: the SINR at a power of 1; in the uplink, the SNR
  float *interference; // uplink: [drop][sector][rb], over the noise
} Measurement;

// What a slot hears beyond the faded links, over the noise; each is NULL where there is none. A band is an
// RB, or with clusters a subband.
typedef struct {
  float *at_ues, *at_sectors; // [drop][ue][band] and [drop][sector][band], the same on all ports
  Complex *covariance;        // with clusters: [drop][sector][band][triangle]
  float *signal;              // with one antenna: room for an SNR beside each of `at_ues`
} FurtherInterference;

// Gains are relative to the noise.
MODEL float sinr_of(float signal, float interference) {
  return signal / (interference + 1.0f);
}

// The table of powers is [drop][row][column], with the rows of drop/batch.h.
// RBs at -f and +f share their products, so kernels work in columns: pair p is columns 2p and 2p + 1,
// which are the p-th RB from the lower and from the upper edge of the band.
MODEL uint32_t rb_of_column(uint32_t column, uint32_t rbs) {
  return column & 1 ? rbs - 1 - column / 2 : column / 2;
}
MODEL uint32_t column_of_rb(uint32_t rb, uint32_t rbs) {
  return 2 * rb < rbs ? 2 * rb : 2 * (rbs - 1 - rb) + 1;
}

// A kernel may read this many values past a row's end, for columns that it then discards.
enum { POWER_PADDING = 72 };

MODEL uint32_t power_stride(uint32_t rbs) {
  return rbs + rbs % 2;
}

MODEL size_t power_row(uint32_t drop, uint32_t row, uint32_t sector_count, uint32_t rbs) {
  return (first_row(drop, sector_count) + row) * power_stride(rbs);
}
