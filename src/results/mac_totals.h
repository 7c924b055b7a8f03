// From the MAC layer's counters to results in users' units.
#pragma once

#include "results/fields.h"

// `at` counts in [drop][ue], and `cell` in [drop][sector].
void total_ue(const OutputSpec *spec, double slot_s, const UeCounters *counters, const DropTotals *totals,
              size_t at);
void total_sector(const OutputSpec *spec, const SectorCounters *counters, const DropTotals *totals,
                  size_t cell);

static inline double ratio_or_zero(double part, double whole) {
  return whole > 0 ? part / whole : 0;
}
