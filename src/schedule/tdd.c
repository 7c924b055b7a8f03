#include "schedule/tdd.h"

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
