// When a TDD network reports and resends.
#pragma once

#include "network/tdd_pattern.h"
#include "schedule/feedback.h"

// A block is resent at the same place in the pattern, and so on as many symbols.
static inline uint32_t harq_round_trip(const TddPattern *pattern, uint32_t delay_slots) {
  return divide_up(delay_slots, pattern->period) * pattern->period;
}

// Makes room for the longer waits under these patterns of the two networks.
void fit_rules_to_patterns(MacRules *rules, const TddPattern patterns[2]);

// Reports are made in the first slot of each feedback period that has symbols of the direction `measured_in`.
Feedback tdd_feedback(const MacRules *rules, const TddPattern *pattern, int measured_in, uint32_t slot);
