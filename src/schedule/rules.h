// The constants of the MAC layer: scheduler, reuse, traffic, link adaptation and power control.
#pragma once

#include "config/choices.h"
#include "schedule/mcs.h"
#include "schedule/power_control.h"
#include "schedule/rate.h"

// Bands 0 to 2 are the thirds of the reuse groups.
enum { COMMON_BAND = REUSE_GROUPS, BANDS };

// The unit of scheduling. None spans two bands.
typedef struct {
  uint16_t first_rb, rbs, band;
} RbGroup;

// NOLINTBEGIN(bugprone-macro-parentheses): `rb` is declared here
#define FOR_RBS_OF(rb, group)                                                                                \
  NOT_UNROLLED                                                                                               \
  for (uint32_t rb = (group).first_rb; rb < (uint32_t)(group).first_rb + (group).rbs; rb++)
// NOLINTEND(bugprone-macro-parentheses)

typedef struct {
  uint32_t group_count;
  const RbGroup *groups;
  float power[REUSE_GROUPS][BANDS]; // against the sector's power spread over all RBs; 0 where it may not send
  bool separates_edge;              // cell-edge UEs keep to their sector's own third
  float edge_geometry_db;
} BandPlan;

typedef struct {
  uint32_t first, end;
} SectorRange;

// Whether interfere/leakage.h takes the place of the links between two sectors' UEs and receivers.
MODEL bool leaks_in_steps(SectorRange second, uint32_t a, uint32_t b) {
  return min_u32(a, b) < second.first && max_u32(a, b) - second.first < second.end - second.first;
}

enum { MAX_ARRIVALS = 13 }; // in one slot; more have a chance below 2^-32 at the highest rate

typedef struct {
  TrafficKind kind;
  float load;
  uint64_t file_bits;
  uint32_t queue_files;
  uint32_t arrival_tail[MAX_ARRIVALS]; // 2^32 times the chance of more than k files in a slot
} Traffic;

typedef struct {

  bool uplink, ue_histograms;
  uint64_t seed;
  uint32_t rbs;
  uint32_t sector_count, warmup_slots; // the runner sets these, from what it is to compute
  uint32_t linked_sectors;             // and this: the first so many have rows of links and of powers
  SchedulerKind scheduler;
  uint32_t feedback_delay, feedback_period, reports; // `reports` are kept at one time
  float forgetting;                                  // of the proportional-fair average, each slot
  float fairness_exponent;
  ShannonLimits limits;
  double bits_per_rb; // Shannon: in one slot, for each bit of log2(1 + SINR)
  BandPlan bands;
  Traffic traffic;
  LinkAdaptation link;
  PowerControl power_control[2]; // the network's own, and the second's
  SectorRange stepped;           // the second network's sectors, if its leakage is stepped
} MacRules;

MODEL uint32_t group_of_rb(const MacRules *rules, uint32_t rb) {
  uint32_t low = 0;
  for (uint32_t high = rules->bands.group_count; high - low > 1;) {
    uint32_t middle = (low + high) / 2;
    low = rules->bands.groups[middle].first_rb <= rb ? middle : low;
    high = low == middle ? high : middle;
  }
  return low;
}
