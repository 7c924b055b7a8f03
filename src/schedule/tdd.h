// Which symbols of each slot a network gives to each direction (TS 38.213 clause 11.1), and so when it
// reports and resends.
#pragma once

#include "config/scenario.h"
#include "schedule/feedback.h"

typedef struct {
  uint32_t period;                            // the shortest
  uint8_t symbols[DIRECTIONS][MAX_TDD_SLOTS]; // by the slot's number from the start of the warm-up
} TddPattern;

// Of the network itself, or of the second. Without TDD, its one direction has every slot.
TddPattern tdd_pattern(const Scenario *scenario, uint32_t warmup_slots, bool second);

static inline uint32_t symbols_in(const TddPattern *pattern, int direction, uint32_t slot) {
  return pattern->symbols[direction][slot % pattern->period];
}

// A slot's downlink symbols come first and its uplink symbols last. This is the share of those of `victim`
// in `direction` during which `aggressor` has the other direction.
float crossed_share(const TddPattern *victim, const TddPattern *aggressor, int direction, uint32_t slot);

// What the other direction and the guards take of some slots.
typedef struct {
  uint32_t slots; // that have no symbol of the direction
  double share;   // of all symbols
} IdleTime;

IdleTime idle_time(const TddPattern *pattern, int direction, uint32_t first_slot, uint32_t slots);

// A block is resent at the same place in the pattern, and so on as many symbols.
static inline uint32_t harq_round_trip(const TddPattern *pattern, uint32_t delay_slots) {
  return divide_up(delay_slots, pattern->period) * pattern->period;
}

// Makes room for the longer waits under these patterns of the two networks.
void fit_rules_to_patterns(MacRules *rules, const TddPattern patterns[2]);

// Reports are made in the first slot of each feedback period that has symbols of the direction `measured_in`.
Feedback tdd_feedback(const MacRules *rules, const TddPattern *pattern, int measured_in, uint32_t slot);
