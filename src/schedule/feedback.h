// When channel reports are measured and used. They are kept in a ring of MacRules.reports entries.
#pragma once

#include "schedule/rules.h"

// The entry of the latest that was measured in or before a slot.
static inline uint32_t latest_report(const MacRules *rules, uint32_t slot) {
  return slot / rules->feedback_period % rules->reports;
}

static inline uint32_t report_in_use(const MacRules *rules, uint32_t slot) {
  return latest_report(rules, slot > rules->feedback_delay ? slot - rules->feedback_delay : 0);
}

// Under the powers that were granted last.
static inline bool reports_before_scheduling(const MacRules *rules, uint32_t slot) {
  return rules->reports && slot % rules->feedback_period == 0 && (rules->feedback_delay == 0 || slot == 0);
}

// Under this slot's.
static inline bool reports_after_scheduling(const MacRules *rules, uint32_t slot) {
  return rules->reports && slot % rules->feedback_period == 0 && rules->feedback_delay > 0;
}
