#include "results/statistics.h"

#include "base/portable.h"

#include <stdlib.h>

// The percentile of a section with fewer values beyond it is biased towards the middle and varies too little.
#define MIN_VALUES_BEYOND 5.0
#define JUMP_RATIO 1.5 // of two intervals that mostly agree within this where the density is smooth

// The 97.5th percentile of Student's t: a table, then the Cornish-Fisher series (good to 1e-4).
static double student_t(size_t freedom) {
  static const double table[] = {12.7062, 4.3027, 3.1824, 2.7764, 2.5706,
                                 2.4469,  2.3646, 2.3060, 2.2622, 2.2281};
  if (freedom <= COUNT_OF(table))
    return table[freedom - 1];
  double x = 1.0 / (double)freedom;
  return 1.959964 + x * (2.372272 + x * (2.822499 + x * 2.555850));
}

Estimate estimate_mean(const double *values, size_t count) {
  if (count < 2)
    return (Estimate){count ? values[0] : NAN, NAN};
  double total = 0, squares = 0;
  bool all_equal = true;
  for (size_t i = 0; i < count; i++) {
    total += values[i];
    all_equal = all_equal && values[i] == values[0];
  }
  double mean = total / (double)count;
  if (isnan(mean))
    return (Estimate){NAN, NAN};
  if (isinf(mean))
    return (Estimate){mean, all_equal ? 0 : INFINITY};
  for (size_t i = 0; i < count; i++)
    squares += (values[i] - mean) * (values[i] - mean);
  return (Estimate){mean, student_t(count - 1) * sqrt(squares / (double)(count - 1) / (double)count)};
}

static uint32_t key_of(float value) {
  uint32_t bits = bits_of_float(value + 0.0f);
  return bits >> 31 ? ~bits : bits | 0x80000000;
}

static double value_of(uint32_t key) {
  return float_of_bits(key >> 31 ? key & 0x7fffffff : ~key);
}

// Least significant byte first; an even number of passes ends in `keys`.
static void radix_sort(uint32_t *keys, uint32_t *spare, size_t count) {
  for (int shift = 0; shift < 32; shift += 8) {
    size_t next[257] = {0};
    for (size_t i = 0; i < count; i++)
      next[(keys[i] >> shift & 255) + 1]++;
    for (int byte = 1; byte < 256; byte++)
      next[byte] += next[byte - 1];
    for (size_t i = 0; i < count; i++)
      spare[next[keys[i] >> shift & 255]++] = keys[i];
    uint32_t *sorted = spare;
    spare = keys;
    keys = sorted;
  }
}

SortedValues cut_in_sections(float *values, const float *counted, size_t drops, size_t per_drop) {
  SortedValues sorted = {.keys = (uint32_t *)values};
  size_t parts = drops < MAX_SECTIONS ? drops : MAX_SECTIONS, kept = 0;
  for (size_t part = 0, i = 0; part < parts; part++) {
    for (size_t end = (part + 1) * drops / parts * per_drop; i < end; i++)
      if (!counted || counted[i] != 0) {
        uint32_t key = key_of(values[i]);
        memcpy(&values[kept++], &key, sizeof key);
      }
    if (kept > sorted.starts[sorted.sections])
      sorted.starts[++sorted.sections] = kept;
  }
  return sorted;
}

bool sort_sections(const SortedValues *sorted, uint32_t *spare, int threads, const Callbacks *callbacks,
                   Error *error) {
  for (size_t first = 0, end; first < sorted->sections; first = end) {
    if (!may_continue(callbacks, error))
      return false;
    end = first + (size_t)threads < sorted->sections ? first + (size_t)threads : sorted->sections;
#pragma omp parallel for num_threads(threads) if (sorted->starts[sorted->sections] > 100000)
    for (size_t section = first; section < end; section++) {
      size_t start = sorted->starts[section];
      radix_sort(sorted->keys + start, spare + start, sorted->starts[section + 1] - start);
    }
  }
  return true;
}

static size_t keys_below(const SortedValues *sorted, uint32_t limit) {
  size_t total = 0;
  for (size_t section = 0; section < sorted->sections; section++) {
    size_t low = sorted->starts[section], high = sorted->starts[section + 1];
    while (low < high) {
      size_t middle = low + (high - low) / 2;
      if (sorted->keys[middle] < limit)
        low = middle + 1;
      else
        high = middle;
    }
    total += low - sorted->starts[section];
  }
  return total;
}

size_t count_below(const SortedValues *sorted, float limit) {
  return keys_below(sorted, key_of(limit));
}

// Over all sections, without merging them: the largest key that has at most `rank` below it.
static double value_at_rank(const SortedValues *sorted, size_t rank) {
  if (sorted->sections == 1)
    return value_of(sorted->keys[sorted->starts[0] + rank]);
  uint32_t key = 0;
  for (uint32_t bit = 0x80000000; bit; bit >>= 1)
    key |= keys_below(sorted, key | bit) <= rank ? bit : 0;
  return value_of(key);
}

double percentile(const SortedValues *sorted, double percent) {
  double rank = percent / 100 * (double)(sorted->starts[sorted->sections] - sorted->starts[0] - 1);
  double low = value_at_rank(sorted, (size_t)floor(rank)), high = value_at_rank(sorted, (size_t)ceil(rank));
  return low == high ? low : low + (high - low) * (rank - floor(rank));
}

// How many groups of consecutive sections the interval of a percentile rests on.
static size_t group_count(const SortedValues *sorted, double percent) {
  double beyond = (double)sorted->starts[sorted->sections] * fmin(percent, 100 - percent) / 100;
  return (size_t)fmin(beyond / MIN_VALUES_BEYOND, (double)sorted->sections);
}

static SortedValues group_of(const SortedValues *sorted, size_t group, size_t groups) {
  size_t first = group * sorted->sections / groups;
  SortedValues part = {.keys = sorted->keys, .sections = (group + 1) * sorted->sections / groups - first};
  memcpy(part.starts, sorted->starts + first, (part.sections + 1) * sizeof *part.starts);
  return part;
}

static double group_percentile(const SortedValues *sorted, size_t group, size_t groups, double percent) {
  SortedValues part = group_of(sorted, group, groups);
  return percentile(&part, percent);
}

// Where the density jumps, as at the share of UEs in outage, the groups' percentiles understate the error.
// Woodruff's interval does not: that of the share of values up to the estimate, read back as values.
static double widened_at_a_jump(const SortedValues *sorted, size_t groups, double percent,
                                Estimate estimate) {
  double shares[MAX_SECTIONS] = {0};
  for (size_t i = 0; i < groups; i++) {
    SortedValues part = group_of(sorted, i, groups);
    shares[i] = 100 * (double)keys_below(&part, key_of((float)estimate.value) + 1) /
                (double)(part.starts[part.sections] - part.starts[0]);
  }
  double margin = estimate_mean(shares, groups).ci95;
  double low = percentile(sorted, fmax(percent - margin, 0)),
         high = percentile(sorted, fmin(percent + margin, 100));
  double half_width = fmax(estimate.value - low, high - estimate.value);
  bool at_an_end = low == percentile(sorted, 0) || high == percentile(sorted, 100);
  return half_width > (at_an_end ? 1 : JUMP_RATIO) * estimate.ci95 ? half_width : estimate.ci95;
}

Estimate estimate_percentile(const SortedValues *sorted, double percent) {
  if (!sorted->sections)
    return (Estimate){NAN, NAN};
  double of_group[MAX_SECTIONS] = {0};
  size_t groups = group_count(sorted, percent);
  for (size_t i = 0; i < groups; i++)
    of_group[i] = group_percentile(sorted, i, groups, percent);
  Estimate estimate = {percentile(sorted, percent), estimate_mean(of_group, groups).ci95};
  if (isfinite(estimate.ci95))
    estimate.ci95 = widened_at_a_jump(sorted, groups, percent, estimate);
  return estimate;
}

double jain_fairness(double sum, double sum_of_squares, double count) {
  return sum_of_squares > 0 ? sum * sum / (count * sum_of_squares) : NAN;
}

double loss_percent(double value, double baseline) {
  return baseline > 0 ? 100 * (1 - value / baseline) : NAN;
}

Estimate estimate_percentile_loss(const SortedValues *sorted, const SortedValues *baseline, double percent) {
  double of_group[MAX_SECTIONS];
  size_t groups = group_count(sorted, percent);
  for (size_t i = 0; i < groups; i++)
    of_group[i] = loss_percent(group_percentile(sorted, i, groups, percent),
                               group_percentile(baseline, i, groups, percent));
  double loss = loss_percent(percentile(sorted, percent), percentile(baseline, percent));
  return (Estimate){loss, isnan(loss) ? NAN : estimate_mean(of_group, groups).ci95};
}
