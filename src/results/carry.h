// The only results that span drops. They are whole numbers, so drops may be added in any order, by any rank.
#ifndef SECTORSIM_RESULTS_CARRY_H
#define SECTORSIM_RESULTS_CARRY_H

#include "base/bytes.h"
#include "results/fields.h"

// Sized for the joint job.
typedef struct {
  uint64_t links_out_of_range;
  uint64_t *served; // [sector]: its UEs
  uint64_t *matrix; // [victim][interferer]; unused by a job without one
} Carry;

size_t matrix_bytes(const Job *job);

bool carry_create(Carry *carry, const Job *job, Error *error);
void carry_free(Carry *carry);

// `part` may be all zeros and NULLs, here and below.
void carry_add(Carry *total, const Carry *part, const Job *job);

void carry_pack(const Carry *part, const Job *job, Bytes *bytes);
Carry carry_unpack(const Job *job, BytesReader *reader); // it points into the bytes

// After the last drop.
bool carry_write(const Carry *carry, const Job *job, const Sink *sink, Error *error);

#endif
