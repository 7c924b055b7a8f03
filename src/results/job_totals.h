// The only results that span drops. They are whole numbers, so drops may be added in any order, by any rank.
#ifndef SECTORSIM_RESULTS_JOB_TOTALS_H
#define SECTORSIM_RESULTS_JOB_TOTALS_H

#include "base/bytes.h"
#include "results/fields.h"

// Sized for the joint job.
typedef struct {
  uint64_t links_out_of_range;
  uint64_t *served; // [sector]: its UEs
  uint64_t *matrix; // [victim][interferer]; unused by a job without one
} JobTotals;

size_t matrix_bytes(const Job *job);

bool job_totals_create(JobTotals *totals, const Job *job, Error *error);
void job_totals_free(JobTotals *totals);

// `part` may be all zeros and NULLs, here and below.
void job_totals_add(JobTotals *total, const JobTotals *part, const Job *job);

void job_totals_pack(const JobTotals *part, const Job *job, Bytes *bytes);
JobTotals job_totals_unpack(const Job *job, BytesReader *reader); // it points into the bytes

// After the last drop.
bool job_totals_write(const JobTotals *totals, const Job *job, const Sink *sink, Error *error);

#endif
