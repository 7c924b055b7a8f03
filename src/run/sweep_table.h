// What a sweep has found: a row for each finished combination, and a column for each metric of any row.
#pragma once

#include "results/summary.h"
#include "run/sweep_values.h"

enum { MAX_METRICS = 320 };

typedef struct {
  uint32_t sectors;
  Estimate *metrics; // by column, NaN where the row has none; NULL until the combination is finished
} SweepRow;

typedef struct {
  const Variations *variations;
  SweepRow *rows;
  size_t finished, metric_count;
  ShortText *metric_names;
} SweepTable;

// Free the table whatever the outcome.
bool sweep_table_create(SweepTable *table, const Variations *variations, Error *error);
void sweep_table_free(SweepTable *table);

bool sweep_table_add(SweepTable *table, size_t combination, uint32_t sectors, const Summary *summary,
                     Error *error);

char *sweep_table_text(const SweepTable *table, Error *error); // as CSV; the caller frees it
bool sweep_table_write(const SweepTable *table, const char *path, Error *error);

// Its column, or metric_count if there is none of that name.
size_t find_metric(const SweepTable *table, const char *name);
