#include "results/job_totals.h"

#include "drop/matrix.h"

#include <stdlib.h>

size_t matrix_bytes(const OutputSpec *spec) {
  size_t sectors = spec->sectors - spec->aggressor_sectors;
  return has(spec, HAS_MATRIX) ? sectors * sectors * sizeof(uint64_t) : 0;
}

static size_t served_bytes(const OutputSpec *spec) {
  return spec->all_sectors * sizeof(uint64_t);
}

bool job_totals_create(JobTotals *totals, const OutputSpec *spec, Error *error) {
  *totals = (JobTotals){0, allocate(served_bytes(spec), 1, error), allocate(matrix_bytes(spec), 1, error)};
  return totals->served && totals->matrix;
}

void job_totals_free(JobTotals *totals) {
  free(totals->served);
  free(totals->matrix);
}

static void add_sums(uint64_t *total, const uint64_t *part, size_t bytes) {
  for (size_t i = 0; part && i < bytes / sizeof *total; i++)
    total[i] += part[i];
}

void job_totals_add(JobTotals *total, const JobTotals *part, const OutputSpec *spec) {
  total->links_out_of_range += part->links_out_of_range;
  add_sums(total->served, part->served, served_bytes(spec));
  add_sums(total->matrix, part->matrix, matrix_bytes(spec));
}

void job_totals_pack(const JobTotals *part, const OutputSpec *spec, Bytes *bytes) {
  bytes_add(bytes, &part->links_out_of_range, sizeof part->links_out_of_range);
  bytes_add(bytes, part->served, part->served ? served_bytes(spec) : 0);
  bytes_add(bytes, part->matrix, part->matrix ? matrix_bytes(spec) : 0);
}

// Version 0.2.0 kept rows and columns for the aggressors too.
static uint64_t *unpack_matrix(BytesReader *reader, const OutputSpec *spec) {
  size_t size, sectors = spec->sectors, stride = spec->all_sectors;
  uint64_t *sums = bytes_take(reader, &size);
  bool wide = has(spec, HAS_MATRIX) && stride > sectors && size == stride * stride * sizeof *sums;
  for (size_t victim = 0; wide && victim < sectors; victim++)
    memmove(sums + victim * sectors, sums + victim * stride, sectors * sizeof *sums);
  bool whole = wide || size == matrix_bytes(spec);
  reader->damaged |= size && !whole;
  return whole ? sums : NULL;
}

static uint64_t *unpack_sums(BytesReader *reader, size_t expected) {
  size_t size;
  uint64_t *sums = bytes_take(reader, &size);
  reader->damaged |= size && size != expected;
  return size == expected ? sums : NULL;
}

JobTotals job_totals_unpack(const OutputSpec *spec, BytesReader *reader) {
  JobTotals totals = {0};
  bytes_take_into(reader, &totals.links_out_of_range, sizeof totals.links_out_of_range);
  totals.served = unpack_sums(reader, served_bytes(spec));
  totals.matrix = unpack_matrix(reader, spec);
  return totals;
}

bool job_totals_write(const JobTotals *totals, const OutputSpec *spec, const Sink *sink, Error *error) {
  size_t sectors = has(spec, HAS_MATRIX) ? spec->sectors : 0;
  float *row = allocate(sectors, sizeof *row, error);
  bool written = row != NULL;
  for (size_t victim = 0; written && victim < sectors; victim++) {
    for (size_t interferer = 0; interferer < sectors; interferer++) {
      double sum = (double)totals->matrix[victim * sectors + interferer];
      double ratio = totals->served[victim] ? sum / ((double)totals->served[victim] * MATRIX_UNITS) : 0;
      row[interferer] = ratio > 0 ? max_float(to_db((float)ratio), MATRIX_FLOOR_DB) : MATRIX_FLOOR_DB;
    }
    written = sink->write(sink->context, find_field("/sector/interference_db"),
                          &(Slab){2, {victim, 0}, {1, sectors}, sectors}, row, error);
  }
  free(row);
  return written;
}
