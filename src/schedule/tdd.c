#include "schedule/tdd.h"

#include <strings.h>

static uint32_t shortest_period(const char *letters) {
  size_t length = strlen(letters), period = 1;
  while (length % period || strncasecmp(letters, letters + period, length - period) != 0)
    period++;
  return (uint32_t)period;
}

// The pattern starts with the first measured slot.
TddPattern tdd_pattern(const Scenario *scenario, uint32_t warmup_slots, bool second) {
  const SecondNetworkSettings *other = &scenario->second_network;
  const char *letters = scenario->direction == DOWNLINK ? "D"
                        : scenario->direction == UPLINK ? "U"
                        : second && other->tdd_pattern  ? other->tdd_pattern
                                                        : scenario->tdd.pattern;
  TddPattern pattern = {.period = shortest_period(letters)};
  uint64_t start = warmup_slots + (uint64_t)(second ? other->tdd_offset_slots : 0);
  for (uint32_t place = 0; place < pattern.period; place++)
    for (int direction = 0; direction < DIRECTIONS; direction++)
      pattern.symbols[direction][(start + place) % pattern.period] =
          (uint8_t)(strchr("Ss", letters[place]) ? special_symbols(scenario, direction)
                    : strchr(direction == UPLINK ? "Uu" : "Dd", letters[place]) ? SLOT_SYMBOLS
                                                                                : 0);
  return pattern;
}

float crossed_share(const TddPattern *victim, const TddPattern *aggressor, int direction, uint32_t slot) {
  uint32_t own = symbols_in(victim, direction, slot), both = own + symbols_in(aggressor, !direction, slot);
  return both > SLOT_SYMBOLS ? (float)(both - SLOT_SYMBOLS) / (float)own : 0.0f;
}

IdleTime idle_time(const TddPattern *pattern, int direction, uint32_t first_slot, uint32_t slots) {
  IdleTime idle = {0, 0};
  double symbols = 0;
  for (uint32_t place = 0; place < min_u32(pattern->period, slots); place++) {
    uint32_t turns = divide_up(slots - place, pattern->period),
             own = symbols_in(pattern, direction, first_slot + place);
    idle.slots += own ? 0 : turns;
    symbols += (double)turns * (SLOT_SYMBOLS - own);
  }
  idle.share = slots ? symbols / SLOT_SYMBOLS / slots : 0;
  return idle;
}

void fit_rules_to_patterns(MacRules *rules, const TddPattern patterns[2]) {
  uint32_t delay_slots = rules->link.harq_slots, reports = rules->reports;
  for (const TddPattern *pattern = patterns; reports && pattern < patterns + 2; pattern++) {
    rules->link.harq_slots = max_u32(rules->link.harq_slots, harq_round_trip(pattern, delay_slots));
    rules->reports =
        max_u32(rules->reports, reports + divide_up(pattern->period - 1, rules->feedback_period));
  }
}

// The last before `end` that has symbols of the direction; -1 if there is none.
static int64_t last_slot_with(const TddPattern *pattern, int direction, int64_t end) {
  for (int64_t slot = end - 1; slot >= 0 && slot >= end - pattern->period; slot--)
    if (symbols_in(pattern, direction, (uint32_t)slot))
      return slot;
  return -1;
}

// Until a report is old enough, the first one serves.
Feedback tdd_feedback(const MacRules *rules, const TddPattern *pattern, int measured_in, uint32_t slot) {
  int64_t previous = last_slot_with(pattern, measured_in, slot),
          usable = last_slot_with(pattern, measured_in, (int64_t)slot + 1 - rules->feedback_delay);
  if (usable < 0 && previous >= 0)
    for (usable = 0; !symbols_in(pattern, measured_in, (uint32_t)usable);)
      usable++;
  return (Feedback){.in_use = usable < 0 ? 0 : latest_report(rules, (uint32_t)usable),
                    .latest = latest_report(rules, slot),
                    .before_scheduling = slot == 0,
                    .after_scheduling =
                        symbols_in(pattern, measured_in, slot) &&
                        (previous < 0 || previous / rules->feedback_period < slot / rules->feedback_period)};
}
