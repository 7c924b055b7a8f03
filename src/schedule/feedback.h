// When channel reports are measured and used. They are kept in a ring of MacRules.reports entries.
#pragma once

#include "schedule/rules.h"

// In one slot.
typedef struct {
  uint32_t in_use, latest; // entries of the ring
  // Whether the latest is measured now: under the powers that were granted last, or under this slot's.
  bool before_scheduling, after_scheduling;
} Feedback;

// The entry of the latest that was measured in or before a slot.
static inline uint32_t latest_report(const MacRules *rules, uint32_t slot) {
  return slot / rules->feedback_period % rules->reports;
}

static inline Feedback feedback_in(const MacRules *rules, uint32_t slot) {
  if (!rules->reports)
    return (Feedback){0};
  bool due = slot % rules->feedback_period == 0;
  return (Feedback){latest_report(rules, slot - min_u32(slot, rules->feedback_delay)),
                    latest_report(rules, slot), due && (rules->feedback_delay == 0 || slot == 0),
                    due && rules->feedback_delay > 0};
}
