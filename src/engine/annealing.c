// Heat-bath annealing, one parameter of one sector at a time. Thresholds are soft at first, which suits other
// drops better. A small network has time left for further rounds on the exact objective.
#include "engine/annealing.h"

#include <stdlib.h>

// In the mean utility of one cell's UEs, on the scale of the log of a rate.
#define FIRST_TEMPERATURE 0.05f
#define LAST_TEMPERATURE 0.001f
#define SOFT_SHARPNESS 0.5f
#define HARD_SHARPNESS 1e4f
#define EDGE_MARGIN_DB 1e-3f // above the best percentile so far
#define COVERAGE_RESERVE 0.2 // of the loss that is allowed, for other drops
#define WORK_PER_SWEEP 3e6   // in links scored, that even the smallest network gets
#define LEAST_COST 1e-6f     // of a change, in the same units as the temperatures

enum { SHORT_SWEEPS = 10, MAX_GREEDY_SWEEPS = 8, MAX_BUDGET_SWEEPS = 80, VISITS_PER_POLL = 64 };

// What raises the log of a rate by 1, roughly, in each objective's own utility.
static const float utility_scales[] = {
    [EDGE_SINR] = 0.1f, [MEAN_SINR] = 6.0f, [FAIR_THROUGHPUT] = 1.0f, [COVERAGE] = 0.2f};

typedef struct {
  SearchTable *table;
  const OptimiseSettings *settings;
  Setting *best;
  double best_value, start_value, total_work;
  uint32_t best_changes, budget;
  Outcome *start; // kept for edge_sinr
  float unit;     // of temperatures and costs
  bool exact;
} Annealing;

static bool is_allowed(const Annealing *it) {
  return it->table->totals.changes <= it->budget &&
         it->table->totals.covered >= it->table->step.rules.min_covered;
}

static void keep_if_best(Annealing *it) {
  const SearchTable *table = it->table;
  double value = table->score.value;
  if (!is_allowed(it) || value < it->best_value ||
      (value == it->best_value && table->totals.changes >= it->best_changes))
    return;
  it->best_value = value;
  it->best_changes = table->totals.changes;
  memcpy(it->best, table->plan, table->step.sector_count * sizeof *it->best);
}

// A percentile rises above a level just when few enough UEs are below that level, so edge_sinr counts those.
static void follow_plan(const Annealing *it) {
  SearchTable *table = it->table;
  double value = table->score.value, gain = value - it->start_value;
  table->step.goal.sharpness = it->exact ? HARD_SHARPNESS : SOFT_SHARPNESS;
  if (it->start) {
    table->step.goal.over_sinr =
        from_db(it->exact ? -(float)fmax(it->best_value, value) - EDGE_MARGIN_DB : -(float)value);
    gain = share_below(&table->scoring, it->start, value) - EDGE_SHARE;
  }
  table->step.rules.parameter_cost = (float)fmax(
      it->settings->min_gain_share * gain / min_u32(table->space->movable_count, it->budget + !it->budget),
      LEAST_COST * it->unit);
}

static bool sweep(Annealing *it, bool *moved, Error *error) {
  SearchTable *table = it->table;
  const SearchSpace *space = table->space;
  uint32_t moves = table->totals.moves;
  follow_plan(it);
  for (uint32_t parameter = 0; parameter < PARAMETERS; parameter++)
    for (uint32_t i = 0; i < space->movable_count; i++) {
      uint32_t sector = space->movable[i];
      if (space->sectors[sector].value_count[parameter] > 1)
        queue_visit(table, CHOOSE_BEST, sector, parameter, space->start[sector]);
      if (i % VISITS_PER_POLL == 0 && !may_continue(table->callbacks, error))
        return false;
    }
  if (!measure_plan(table, error))
    return false;
  send_progress(table->callbacks, table->work / it->total_work);
  *moved = table->totals.moves != moves;
  return true;
}

// The cost of touching a sector rises while too many are changed, and falls otherwise.
static void price_budget(const Annealing *it, float factor) {
  SearchRules *rules = &it->table->step.rules;
  float least = rules->parameter_cost;
  rules->sector_cost =
      it->table->totals.changes > it->budget
          ? max_float(rules->sector_cost * factor, max_float(least, LAST_TEMPERATURE * it->unit))
      : rules->sector_cost > least ? rules->sector_cost / factor
                                   : 0.0f;
}

// Without noise, until no sector moves. Once the budget holds, the changes that are worth the most fill it.
static bool settle(Annealing *it, Error *error) {
  SearchRules *rules = &it->table->step.rules;
  rules->temperature = 0.0f;
  rules->max_changes = it->budget;
  bool moved = true;
  for (int count = 0;
       count < MAX_BUDGET_SWEEPS && (it->table->totals.changes > it->budget ||
                                     (it->table->totals.changes < it->budget && rules->sector_cost > 0.0f));
       count++) {
    if (!sweep(it, &moved, error))
      return false;
    price_budget(it, 1.3f);
  }
  rules->sector_cost = 0.0f;
  moved = true;
  for (int count = 0; moved && count < MAX_GREEDY_SWEEPS; count++)
    if (!sweep(it, &moved, error))
      return false;
  keep_if_best(it);
  return true;
}

static bool cool(Annealing *it, uint32_t sweeps, float first_temperature, Error *error) {
  SearchRules *rules = &it->table->step.rules;
  bool moved;
  rules->max_changes = UINT32_MAX;
  rules->sector_cost = it->budget < it->table->space->movable_count ? first_temperature * it->unit : 0.0f;
  for (uint32_t count = 0; count < sweeps; count++) {
    rules->temperature = it->unit * first_temperature *
                         strict_pow(LAST_TEMPERATURE / first_temperature, (float)count / (float)sweeps);
    if (!sweep(it, &moved, error))
      return false;
    price_budget(it, 1.2f);
  }
  return settle(it, error);
}

static double sweep_work(const SearchTable *table) {
  const SearchSpace *space = table->space;
  double work = 0;
  for (const uint32_t *sector = space->movable; sector < space->movable + space->movable_count; sector++)
    for (uint32_t parameter = 0; parameter < PARAMETERS; parameter++) {
      uint32_t values = space->sectors[*sector].value_count[parameter];
      work += values > 1 ? (double)(FIRST_VALUE + values) *
                               (table->entry_ends[*sector + 1] - table->entry_ends[*sector])
                         : 0;
    }
  return work;
}

// One sweep without noise comes first, so that an early stop has most of the gain.
static bool run_rounds(Annealing *it, Error *error) {
  SearchTable *table = it->table;
  uint32_t sweeps = (uint32_t)it->settings->sweeps;
  double least_work = sweeps * WORK_PER_SWEEP;
  bool moved;
  it->total_work = fmax(least_work, (sweeps + MAX_GREEDY_SWEEPS) * sweep_work(table));
  table->step.rules.max_changes = it->budget;
  if (!sweep(it, &moved, error))
    return false;
  keep_if_best(it);
  if (!cool(it, sweeps, FIRST_TEMPERATURE, error))
    return false;
  it->exact = true;
  for (uint32_t round = 0; table->work < least_work; round++)
    if (!cool(it, SHORT_SWEEPS, FIRST_TEMPERATURE * (float)(1 << 2 * (round % 3)), error))
      return false;
  return true;
}

bool anneal(SearchTable *table, const OptimiseSettings *settings, Setting *best, Error *error) {
  const SearchSpace *space = table->space;
  double scored = scored_of(table->score.total), loss = settings->max_coverage_loss;
  uint32_t cells = 0;
  for (uint32_t s = 0; s < space->sector_count; s++)
    cells += scored_of(table->scoring.loads[s]) > 0;
  table->step.rules =
      (SearchRules){.score_per_unit = (float)(1 / (scored * UTILITY_UNITS)),
                    .min_covered = isnan(loss) ? 0
                                               : scored_of(table->score.covered) -
                                                     (int64_t)((1 - COVERAGE_RESERVE) * loss * scored),
                    .min_angle_deg = (float)settings->min_angle_deg};
  Annealing it = {table,
                  settings,
                  best,
                  .best_value = -INFINITY,
                  .budget = settings->max_changes < 0 ? UINT32_MAX : (uint32_t)settings->max_changes,
                  .unit = utility_scales[settings->objective] / (float)cells};
  memcpy(best, space->start, space->sector_count * sizeof *best);
  if ((space->required_changes && !set_plan(table, space->start, error)) ||
      (settings->objective == EDGE_SINR &&
       !(it.start = allocate(table->step.ue_count, sizeof *it.start, error))))
    return false;
  if (it.start)
    memcpy(it.start, table->outcomes, table->step.ue_count * sizeof *it.start);
  it.start_value = table->score.value;
  keep_if_best(&it);
  bool done = run_rounds(&it, error);
  free(it.start);
  table->step.goal.sharpness = SOFT_SHARPNESS;
  if (settings->objective == EDGE_SINR && it.best_value > -INFINITY)
    table->step.goal.over_sinr = from_db(-(float)(it.start_value + it.best_value) / 2);
  return done;
}

typedef struct {
  float rating;
  uint32_t sector;
} Rated;

static int best_first(const void *first, const void *second) {
  const Rated *a = first, *b = second;
  return a->rating != b->rating ? (a->rating > b->rating ? -1 : 1)
                                : (a->sector > b->sector) - (a->sector < b->sector);
}

// While many are left, several are taken at once, which keeps the time linear.
static bool take_in_order(SearchTable *table, const Setting *best, Rated *left, uint32_t count,
                          float *ratings, uint32_t *sectors, Error *error) {
  enum { PASSES = 16 };
  while (count) {
    for (uint32_t i = 0; i < count; i++)
      queue_visit(table, RATE_TARGET, left[i].sector, PARAMETERS, best[left[i].sector]);
    if (!read_ratings(table, ratings, error) || !may_continue(table->callbacks, error))
      return false;
    for (uint32_t i = 0; i < count; i++)
      left[i].rating = table->space->start[left[i].sector] != table->space->original[left[i].sector]
                           ? INFINITY
                           : ratings[left[i].sector];
    qsort(left, count, sizeof *left, best_first);
    for (uint32_t taken = divide_up(count, PASSES); taken > 0; taken--, count--, left++) {
      queue_visit(table, TAKE_TARGET, left->sector, PARAMETERS, best[left->sector]);
      *sectors++ = left->sector;
    }
  }
  return true;
}

bool order_changes(SearchTable *table, const Setting *best, uint32_t *sectors, Error *error) {
  const SearchSpace *space = table->space;
  Rated *left = allocate(space->sector_count, sizeof *left, error);
  float *ratings = allocate(space->sector_count, sizeof *ratings, error);
  uint32_t count = 0;
  for (uint32_t s = 0; left && s < space->sector_count; s++)
    if (best[s] != space->original[s])
      left[count++].sector = s;
  SearchRules *rules = &table->step.rules;
  *rules = (SearchRules){.score_per_unit = rules->score_per_unit,
                         .max_changes = UINT32_MAX,
                         .min_angle_deg = rules->min_angle_deg};
  bool ordered = left && ratings && set_plan(table, space->original, error) &&
                 take_in_order(table, best, left, count, ratings, sectors, error);
  free(left);
  free(ratings);
  return ordered;
}
