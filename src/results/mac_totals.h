// From the MAC layer's counters to results in users' units.
#pragma once

#include "results/fields.h"

// `at` counts in [drop][ue], and `cell` in [drop][sector].
void total_ue(const OutputSpec *spec, double slot_s, const UeCounters *counters, const DropTotals *totals,
              size_t at);
void total_sector(const OutputSpec *spec, const SectorCounters *counters, const DropTotals *totals,
                  size_t cell);

// NaN stands for no data. It is never computed, as the sign of 0 / 0 depends on the processor.
static inline float ratio_or_nan(double part, double whole, double scale) {
  return whole > 0 ? (float)(part / whole * scale) : NAN;
}
