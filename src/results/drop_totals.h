// Sums a group of drops over its batches, and works out the totals of each drop.
#pragma once

#include "results/fields.h"

typedef struct {
  const Network *network;
  const OutputSpec *spec;
  struct UeSums *ues; // [drop][ue]
  struct SectorSums *sectors;
  char *totals;
  uint64_t links_out_of_range, *served; // since the last restart; UEs of each sector
} DropSums;

size_t drop_sums_bytes(const OutputSpec *spec, uint32_t most_drops);
bool drop_sums_create(DropSums *sums, const Network *network, const OutputSpec *spec, uint32_t most_drops,
                      Error *error);
void drop_sums_free(DropSums *sums);
void drop_sums_restart(DropSums *sums);
void drop_sums_add(DropSums *sums, const Batch *batch, const Results *results);

// `batch` is the last of its drops.
bool write_drop_totals(DropSums *sums, const Batch *batch, const Results *results, const Sink *sink,
                       Error *error);
