#include "network/tdd_pattern.h"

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

float shared_downlink(const Scenario *scenario) {
  TddPattern own = tdd_pattern(scenario, 0, false), second = tdd_pattern(scenario, 0, true);
  uint32_t slots = 0, shared = 0;
  for (uint32_t slot = 0; slot < own.period * second.period; slot++) {
    slots += symbols_in(&own, DOWNLINK, slot) > 0;
    shared += symbols_in(&own, DOWNLINK, slot) && symbols_in(&second, DOWNLINK, slot);
  }
  return slots ? (float)shared / (float)slots : 1.0f;
}
