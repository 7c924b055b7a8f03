#include "results/job_totals.h"

#include "drop/matrix.h"

#include <stdlib.h>

static size_t matrix_side(const OutputSpec *spec) {
  return has(spec, HAS_MATRIX) ? spec->sectors - spec->aggressor_sectors : 0;
}

size_t matrix_bytes(const OutputSpec *spec) {
  return matrix_side(spec) * matrix_side(spec) * sizeof(uint64_t);
}

size_t victim_share_bytes(const OutputSpec *spec) {
  return has(spec, HAS_RECEIVERS)
             ? 2 * sizeof(uint64_t) * spec->receivers * (spec->sectors - spec->aggressor_sectors)
             : 0;
}

static size_t served_bytes(const OutputSpec *spec) {
  return spec->all_sectors * sizeof(uint64_t);
}

bool job_totals_create(JobTotals *totals, const OutputSpec *spec, Error *error) {
  *totals = (JobTotals){0, allocate(served_bytes(spec), 1, error), allocate(matrix_bytes(spec), 1, error),
                        false, allocate(victim_share_bytes(spec), 1, error)};
  return totals->served && totals->matrix && totals->victim_shares;
}

void job_totals_free(JobTotals *totals) {
  free(totals->served);
  free(totals->matrix);
  free(totals->victim_shares);
}

static void add_sums(uint64_t *total, const uint64_t *part, size_t bytes) {
  for (size_t i = 0; part && i < bytes / sizeof *total; i++)
    total[i] += part[i];
}

// Rows without UEs are 0. They are never touched, so that they take no memory.
static bool has_row(const JobTotals *totals, size_t victim) {
  return totals->matrix && totals->served && totals->served[victim];
}

void job_totals_add(JobTotals *total, const JobTotals *part, const OutputSpec *spec) {
  size_t side = matrix_side(spec);
  total->links_out_of_range += part->links_out_of_range;
  add_sums(total->served, part->served, served_bytes(spec));
  add_sums(total->victim_shares, part->victim_shares, victim_share_bytes(spec));
  for (size_t victim = 0, row = 0; victim < side; victim++)
    if (has_row(part, victim))
      add_sums(total->matrix + victim * side, part->matrix + (part->packed ? row++ : victim) * side,
               side * sizeof(uint64_t));
}

void job_totals_pack(const JobTotals *part, const OutputSpec *spec, Bytes *bytes) {
  size_t side = matrix_side(spec), rows = 0;
  bytes_add(bytes, &part->links_out_of_range, sizeof part->links_out_of_range);
  bytes_add(bytes, part->served, part->served ? served_bytes(spec) : 0);
  for (size_t victim = 0; victim < side; victim++)
    rows += has_row(part, victim);
  uint64_t *packed = bytes_add(bytes, NULL, rows * side * sizeof *packed);
  for (size_t victim = 0, row = 0; packed && victim < side; victim++)
    if (has_row(part, victim))
      memcpy(packed + row++ * side, part->matrix + victim * side, side * sizeof *packed);
  if (has(spec, HAS_RECEIVERS))
    bytes_add(bytes, part->victim_shares, part->victim_shares ? victim_share_bytes(spec) : 0);
}

// Version 0.2.0 kept all rows, and rows and columns for the aggressors too.
static void unpack_matrix(JobTotals *totals, const OutputSpec *spec, BytesReader *reader) {
  size_t size, side = matrix_side(spec), all = spec->all_sectors, rows = 0;
  uint64_t *sums = totals->matrix = bytes_take(reader, &size);
  bool whole = side && size == all * all * sizeof *sums;
  for (size_t victim = 0; victim < side; victim++) {
    if (whole && has_row(totals, victim))
      memmove(sums + rows * side, sums + victim * all, side * sizeof *sums);
    rows += has_row(totals, victim);
  }
  reader->damaged |= !whole && size != rows * side * sizeof *sums;
  if (reader->damaged)
    totals->matrix = NULL;
}

static uint64_t *unpack_sums(BytesReader *reader, size_t expected) {
  size_t size;
  uint64_t *sums = bytes_take(reader, &size);
  reader->damaged |= size && size != expected;
  return size == expected ? sums : NULL;
}

JobTotals job_totals_unpack(const OutputSpec *spec, BytesReader *reader) {
  JobTotals totals = {.packed = true};
  bytes_take_into(reader, &totals.links_out_of_range, sizeof totals.links_out_of_range);
  totals.served = unpack_sums(reader, served_bytes(spec));
  unpack_matrix(&totals, spec, reader);
  if (has(spec, HAS_RECEIVERS))
    totals.victim_shares = unpack_sums(reader, victim_share_bytes(spec));
  return totals;
}

static void fill_row(float *row, const JobTotals *totals, size_t victim, size_t sectors) {
  for (size_t interferer = 0; interferer < sectors; interferer++) {
    double ratio = (double)totals->matrix[victim * sectors + interferer] /
                   ((double)totals->served[victim] * MATRIX_UNITS);
    row[interferer] = ratio > 0 ? max_float(to_db((float)ratio), MATRIX_FLOOR_DB) : MATRIX_FLOOR_DB;
  }
}

static bool write_matrix(const JobTotals *totals, const OutputSpec *spec, const Sink *sink, Error *error) {
  enum { BLOCK_ROWS = 16 };
  size_t sectors = matrix_side(spec);
  float *block = allocate((BLOCK_ROWS + 1) * sectors, sizeof *block, error);
  if (!block)
    return false;
  float *empty_row = block + BLOCK_ROWS * sectors;
  for (size_t interferer = 0; interferer < sectors; interferer++)
    empty_row[interferer] = MATRIX_FLOOR_DB;
  bool written = true;
  for (size_t first = 0; written && first < sectors; first += BLOCK_ROWS) {
    size_t rows = sectors - first < BLOCK_ROWS ? sectors - first : BLOCK_ROWS;
    for (size_t row = 0; row < rows; row++)
      if (has_row(totals, first + row))
        fill_row(block + row * sectors, totals, first + row, sectors);
      else
        memcpy(block + row * sectors, empty_row, sectors * sizeof *block);
    written = sink->write(sink->context, find_field("/sector/interference_db"),
                          &(Slab){2, {first, 0}, {rows, sectors}, rows * sectors}, block, error);
  }
  free(block);
  return written;
}

// NaN for a receiver without any such sample.
static bool write_shares(const uint64_t *sums, const char *path, const OutputSpec *spec, const Sink *sink,
                         Error *error) {
  size_t sectors = spec->sectors - spec->aggressor_sectors;
  float *row = allocate(sectors, sizeof *row, error);
  bool written = row != NULL;
  for (size_t receiver = 0; written && receiver < spec->receivers; receiver++, sums += sectors) {
    double total = 0;
    for (size_t sector = 0; sector < sectors; sector++)
      total += (double)sums[sector];
    for (size_t sector = 0; sector < sectors; sector++)
      row[sector] = total > 0 ? (float)((double)sums[sector] / total) : NAN;
    written = sink->write(sink->context, find_field(path), &(Slab){2, {receiver, 0}, {1, sectors}, sectors},
                          row, error);
  }
  free(row);
  return written;
}

bool job_totals_write(const JobTotals *totals, const OutputSpec *spec, const Sink *sink, Error *error) {
  const uint64_t *shares = totals->victim_shares;
  return write_matrix(totals, spec, sink, error) &&
         (!has(spec, HAS_RECEIVERS) ||
          (write_shares(shares, "/receiver/sector_share", spec, sink, error) &&
           write_shares(shares + victim_share_bytes(spec) / sizeof *shares / 2,
                        "/receiver/exceedance_sector_share", spec, sink, error)));
}
