// Gathers a group of drops across its batches, and works out what needs whole drops.
#ifndef SECTORSIM_ENGINE_TALLY_H
#define SECTORSIM_ENGINE_TALLY_H

#include "results/fields.h"

typedef struct {
  const Job *job;
  struct UeTally *ues; // [drop][ue]
  struct SectorTally *sectors;
  char *totals;
  uint64_t links_out_of_range, *served; // since the last restart; UEs of each sector
} Tally;

size_t tally_bytes(const Job *job, uint32_t most_drops);
bool tally_create(Tally *tally, const Job *job, uint32_t most_drops, Error *error);
void tally_free(Tally *tally);
void tally_restart(Tally *tally);
void tally_add(Tally *tally, const Batch *batch, const Results *results);

// `batch` is the last of its drops.
bool tally_write(Tally *tally, const Batch *batch, const Results *results, const Sink *sink, Error *error);

#endif
