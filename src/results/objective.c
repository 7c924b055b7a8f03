#include "results/objective.h"

enum { GROUPS = 16, MIN_DROP_GROUPS = 4, DIGIT_BITS = 11 };

typedef struct {
  size_t first, end, stride;
} Group;

// Orders as the values do.
static uint32_t sort_key(float value) {
  uint32_t bits = bits_of_float(value);
  return bits >> 31 ? ~bits : bits | 1u << 31;
}

// The least value with more than that share of the weight at or below it, found digit by digit.
static double edge_value(const Outcome *outcomes, Group group, uint64_t total) {
  uint32_t key = 0, known = 0;
  uint64_t below = (uint64_t)(EDGE_SHARE * (double)total);
  for (int shift = 2 * DIGIT_BITS; shift >= 0; shift -= DIGIT_BITS) {
    uint32_t weights[1 << DIGIT_BITS] = {0}, digit = 0, mask = COUNT_OF(weights) - 1;
    for (size_t i = group.first; i < group.end; i += group.stride)
      if ((sort_key(outcomes[i].value) & known) == key)
        weights[sort_key(outcomes[i].value) >> shift & mask] += scored_of(outcomes[i].weights);
    for (; weights[digit] <= below; digit++)
      below -= weights[digit];
    key |= digit << shift;
    known |= mask << shift;
  }
  return float_of_bits(key >> 31 ? key & ~(1u << 31) : ~key);
}

static double group_value(const Scoring *scoring, const Outcome *outcomes, Group group, Weights all) {
  double sum = 0, log_ues_per_weight = strict_log2((float)((double)scoring->ues / load_of(all)));
  uint64_t total = 0;
  for (size_t i = group.first; i < group.end; i += group.stride) {
    double value = outcomes[i].value;
    if (scoring->shares_cells && outcomes[i].weights)
      value -= LN_2 * (strict_log2((float)load_of(scoring->loads[outcomes[i].server])) + log_ues_per_weight);
    sum += value * scored_of(outcomes[i].weights);
    total += scored_of(outcomes[i].weights);
  }
  return !total                            ? NAN
         : scoring->objective == EDGE_SINR ? edge_value(outcomes, group, total)
                                           : sum / (double)total;
}

static Group whole_sample(const Scoring *scoring) {
  return (Group){0, (size_t)scoring->drops * scoring->ues, 1};
}

Score score_outcomes(const Scoring *scoring, const Outcome *outcomes) {
  Score score = {0};
  memset(scoring->loads, 0, scoring->sectors * sizeof *scoring->loads);
  for (const Outcome *it = outcomes; it < outcomes + whole_sample(scoring).end; it++) {
    scoring->loads[it->server] += it->weights;
    score.total += it->weights;
    score.covered += it->covered ? it->weights : 0;
  }
  score.value = group_value(scoring, outcomes, whole_sample(scoring), score.total);
  score.coverage = (double)scored_of(score.covered) / scored_of(score.total);
  return score;
}

double share_below(const Scoring *scoring, const Outcome *outcomes, double value) {
  Weights below = 0, total = 0;
  for (const Outcome *it = outcomes; it < outcomes + whole_sample(scoring).end; it++) {
    total += it->weights;
    below += it->value < value ? it->weights : 0;
  }
  return (double)scored_of(below) / scored_of(total);
}

Comparison compare_outcomes(const Scoring *scoring, const Outcome *before, const Outcome *after, bool exact) {
  bool by_drop = scoring->drops >= MIN_DROP_GROUPS;
  size_t count = by_drop ? min_u32(scoring->drops, GROUPS) : GROUPS, kept = 0;
  double values[2], differences[GROUPS] = {0};
  for (int side = 0; side < 2; side++) {
    const Outcome *outcomes = side ? after : before;
    Score score = score_outcomes(scoring, outcomes);
    values[side] = score.value;
    for (size_t i = 0; i < count; i++) {
      Group group = by_drop ? (Group){i * scoring->drops / count * scoring->ues,
                                      (i + 1) * scoring->drops / count * scoring->ues, 1}
                            : (Group){i, whole_sample(scoring).end, GROUPS};
      differences[i] = group_value(scoring, outcomes, group, score.total) - differences[i];
    }
  }
  for (size_t i = 0; i < count; i++)
    if (!isnan(differences[i]))
      differences[kept++] = differences[i];
  return (Comparison){values[0], values[1], exact ? 0 : estimate_mean(differences, kept).ci95};
}
