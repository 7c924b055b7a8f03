// Link abstraction for NR's modulation and coding schemes: effective SINR, block size and block errors.
#pragma once

#include "base/maths.h"

enum { MAX_MCS = 29, SYMBOLS_PER_RB = 12 * 14 }; // TS 38.211 clause 4.3.2, normal cyclic prefix

#define MAX_OUTER_LOOP_DB 30.0f

typedef struct {
  double bits_per_rb; // in one slot, less the overhead
  float beta;
  float threshold, threshold_db; // the SINR at 10% BLER
} Mcs;

typedef struct {
  uint32_t count; // 0 for the Shannon model
  Mcs mcs[MAX_MCS];
  float decades_per_db;            // of the odds of a block error
  float ack_step_db, nack_step_db; // their ratio sets the BLER at which the outer loop rests
  uint32_t transmissions, harq_slots;
} LinkAdaptation;

MODEL uint32_t block_bits(const Mcs *mcs, uint32_t rbs) {
  return (uint32_t)(mcs->bits_per_rb * rbs);
}

// EESM: -beta ln(mean(exp(-SINR / beta))). Terms are taken against the weakest RB, so they cannot all vanish.
MODEL float eesm_term(float sinr, float weakest, float beta) {
  return strict_exp((weakest - sinr) / beta);
}

MODEL float eesm(float sum_of_terms, uint32_t rbs, float weakest, float beta) {
  return weakest - beta * LN_2 * strict_log2(min_float(sum_of_terms / (float)rbs, 1.0f));
}

// A logistic curve in dB through 10% at the threshold.
MODEL float block_error_probability(const LinkAdaptation *link, const Mcs *mcs, float sinr) {
  float margin_db = to_db(max_float(sinr, 1e-20f)) - mcs->threshold_db;
  return 1.0f / fmaf(9.0f, from_db(10.0f * link->decades_per_db * margin_db), 1.0f);
}

// For a flat channel.
MODEL uint32_t highest_mcs(const LinkAdaptation *link, float sinr) {
  uint32_t index = link->count - 1;
  while (index > 0 && sinr < link->mcs[index].threshold)
    index--;
  return index;
}

// It stands still where the MCS cannot follow it, so that it does not wind up.
MODEL float outer_loop_offset_db(const LinkAdaptation *link, float offset_db, uint32_t mcs, bool failed) {
  if (failed ? mcs == 0 : mcs == link->count - 1)
    return offset_db;
  return clamp_float(offset_db + (failed ? -link->nack_step_db : link->ack_step_db), -MAX_OUTER_LOOP_DB,
                     MAX_OUTER_LOOP_DB);
}
