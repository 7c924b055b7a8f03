// What passes between the MAC layer and a caller that steps it slot by slot. UEs are named by their index in
// the drop.
#pragma once

#include "base/portable.h"

// Less counts as 0, which keeps denormals out of the sums.
#define MIN_RELATIVE_POWER 1e-6f

// Each is NULL where the built-in scheduler decides.
typedef struct {
  const float *weights;        // [drop][ue]
  const int32_t *owners;       // [drop][sector][rb]
  const float *relative_power; // the same, in the units of Grant.power
} Actions;

// Why an action is illegal.
typedef enum {
  BAD_WEIGHT,
  BAD_POWER,
  POWER_OUTSIDE_BAND,
  POWER_SPLITS_SUBBAND,
  POWER_ABOVE_TOTAL,
  OWNER_SPLITS_GROUP,
  OWNER_DISPLACES_RESENT,
  OWNER_OF_SILENT_RB,
  OWNER_NOT_SERVED,
  OWNER_NOT_SCHEDULABLE,
  LEGAL
} Violation;
enum { VIOLATION_BITS = 4 };

// The larger of two words is the one with the earlier UE or RB. 0 stands for none.
MODEL uint32_t violation_word(Violation violation, uint32_t index) {
  return violation == LEGAL ? 0 : ~(index << VIOLATION_BITS | (uint32_t)violation);
}

// docs/python.md describes the arrays that the caller sees. Those that do not apply to the job are NULL.
typedef struct {
  float *reported_sinr;                                    // [drop][ue][rb]
  float *queued_bits, *average_rate_mbps, *delivered_bits; // [drop][ue]
  uint8_t *schedulable;
  int32_t *granted_rbs;
  int32_t *reserved, *owners; // [drop][sector][rb]
  float *relative_power, *full_power;
  // Not seen by the caller:
  uint64_t *delivered_before; // [drop][ue]
  uint32_t *violations;       // [drop][sector], on the host, which keeps them at 0
  float rb_mhz;
} Observation;
