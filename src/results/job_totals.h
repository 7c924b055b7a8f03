// The only results that span drops. They are whole numbers, so drops may be added in any order, by any rank.
#pragma once

#include "base/bytes.h"
#include "results/fields.h"

typedef struct {
  uint64_t links_out_of_range;
  uint64_t *served;        // [sector]: its UEs; the aggressors' sectors follow
  uint64_t *matrix;        // [victim][interferer], without the aggressors; unused by a job without one
  bool packed;             // the matrix has only the rows of sectors with UEs
  uint64_t *victim_shares; // as CoexistenceStep has them
} JobTotals;

size_t matrix_bytes(const OutputSpec *spec);
size_t victim_share_bytes(const OutputSpec *spec);

bool job_totals_create(JobTotals *totals, const OutputSpec *spec, Error *error);
void job_totals_free(JobTotals *totals);

// `part` may be all zeros and NULLs, here and below.
void job_totals_add(JobTotals *total, const JobTotals *part, const OutputSpec *spec);

void job_totals_pack(const JobTotals *part, const OutputSpec *spec, Bytes *bytes);
JobTotals job_totals_unpack(const OutputSpec *spec, BytesReader *reader); // it points into the bytes

// After the last drop.
bool job_totals_write(const JobTotals *totals, const OutputSpec *spec, const Sink *sink, Error *error);
