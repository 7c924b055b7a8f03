// Heat-bath annealing, one parameter of one sector at a time. Thresholds are soft at first, which suits other
// drops better. A small network has time left to disturb its best plan and descend again, on the exact
// objective.
#include "engine/annealing.h"

#include "engine/change_order.h"

#include <stdlib.h>

// In the mean utility of one cell's UEs, on the scale of the log of a rate.
#define FIRST_TEMPERATURE 0.2f
#define LAST_TEMPERATURE 0.01f
#define RANDOM_TEMPERATURE 1e6f // every allowed value is as likely
#define SOFT_SHARPNESS 0.5f
#define HARD_SHARPNESS 1e4f
#define EDGE_MARGIN_DB 1e-3f // above the best percentile so far
#define COVERAGE_RESERVE 0.2 // of the loss that is allowed, for other drops
#define WORK_PER_SWEEP 3e6   // in links scored; a smaller network gets as much for disturbing its plan
#define AMPLE_WORK 1.5e7     // of a sweep; cheaper ones are repeated, up to MAX_REPEATS times
#define LEAST_COST 1e-6f     // of a change, in the same units as the temperatures

enum {
  MAX_REPEATS = 4,
  MAX_GREEDY_SWEEPS = 8,
  MAX_BUDGET_SWEEPS = 80,
  FILLING_PASSES = 20,
  LEADERS = 16,
  VISITS_PER_POLL = 64
};

// What raises the log of a rate by 1, roughly, in each objective's own utility.
static const float utility_scales[] = {
    [EDGE_SINR] = 0.1f, [MEAN_SINR] = 6.0f, [FAIR_THROUGHPUT] = 1.0f, [COVERAGE] = 0.2f};

typedef struct {
  SearchTable *table;
  const OptimiseSettings *settings;
  FoundPlan *best;
  double best_merit, start_value, total_work;
  uint32_t best_changes, budget; // the first counts parameters; the second sectors, at most the movable ones
  uint32_t first_turn;           // of a sweep, among the movable sectors
  Outcome *start;                // kept for edge_sinr
  Setting *trial;                // these three by sector
  Rated *rated;
  float *ratings;
  float unit; // of temperatures and costs
  bool exact;
} Annealing;

static bool has_budget(const Annealing *it) {
  return it->budget < it->table->space->movable_count;
}

static double share_per_change(const Annealing *it) {
  return it->settings->min_gain_share / (it->budget + !it->budget);
}

// A plan with more changes must gain their share more.
static void keep_if_best(Annealing *it) {
  const SearchTable *table = it->table;
  uint32_t changes = 0;
  for (uint32_t s = 0; s < table->step.sector_count; s++)
    for (uint32_t parameter = 0; parameter < PARAMETERS; parameter++)
      changes += choice_of(table->plan[s] ^ table->space->start[s], parameter) != 0;
  double merit = (table->score.value - it->start_value) / (1 + share_per_change(it) * changes);
  if (table->totals.changes > it->budget || table->totals.covered < table->step.rules.min_covered ||
      merit < it->best_merit || (merit == it->best_merit && changes >= it->best_changes))
    return;
  it->best_merit = merit;
  it->best_changes = changes;
  *it->best = (FoundPlan){it->best->settings, table->score.value, true};
  memcpy(it->best->settings, table->plan, table->step.sector_count * sizeof(Setting));
}

// A percentile rises above a level just when few enough UEs are below that level, so edge_sinr counts those.
static void follow_plan(const Annealing *it) {
  SearchTable *table = it->table;
  double value = table->score.value, gain = value - it->start_value;
  table->step.goal.sharpness = it->exact ? HARD_SHARPNESS : SOFT_SHARPNESS;
  if (it->start) {
    table->step.goal.over_sinr =
        from_db(it->exact ? -(float)fmax(it->best->value, value) - EDGE_MARGIN_DB : -(float)value);
    gain = share_below(&table->scoring, it->start, value) - EDGE_SHARE;
  }
  table->step.rules.parameter_cost = (float)fmax(share_per_change(it) * gain, LEAST_COST * it->unit);
}

static void visit_parameter(SearchTable *table, uint32_t sector, uint32_t parameter) {
  if (table->space->sectors[sector].value_count[parameter] > 1)
    queue_visit(table, CHOOSE_BEST, sector, parameter, table->space->start[sector]);
}

static void visit_sector(SearchTable *table, uint32_t sector) {
  for (uint32_t parameter = 0; parameter < PARAMETERS; parameter++)
    visit_parameter(table, sector, parameter);
}

// Every pair of azimuth and tilt, as a turn may pay only with another tilt. The sector must not have moved
// since measure_plan.
static void visit_pairs(SearchTable *table, uint32_t sector) {
  const uint8_t *counts = table->space->sectors[sector].value_count;
  uint32_t tilt = counts[ELECTRICAL_TILT] > 1 ? ELECTRICAL_TILT : MECHANICAL_TILT;
  for (uint32_t choice = 0; counts[tilt] > 1 && counts[AZIMUTH] > 1 && choice < counts[AZIMUTH]; choice++)
    queue_visit(table, CHOOSE_NEAR_TARGET, sector, tilt, with_choice(table->plan[sector], AZIMUTH, choice));
  visit_sector(table, sector);
}

static bool take_stock(Annealing *it, Error *error) {
  if (!measure_plan(it->table, error))
    return false;
  keep_if_best(it);
  send_progress(it->table->callbacks, fmin(it->table->work / it->total_work, 1));
  return true;
}

static bool sweep(Annealing *it, bool *moved, Error *error) {
  SearchTable *table = it->table;
  const SearchSpace *space = table->space;
  uint32_t moves = table->totals.moves;
  follow_plan(it);
  for (uint32_t parameter = 0; parameter < PARAMETERS; parameter++)
    for (uint32_t i = 0; i < space->movable_count; i++) {
      visit_parameter(table, space->movable[(it->first_turn + i) % space->movable_count], parameter);
      if (i % VISITS_PER_POLL == 0 && !may_continue(table->callbacks, error))
        return false;
    }
  if (!take_stock(it, error))
    return false;
  *moved = table->totals.moves != moves;
  return true;
}

static bool sweep_pairs(Annealing *it, Error *error) {
  SearchTable *table = it->table;
  const SearchSpace *space = table->space;
  bool full = table->totals.changes >= it->budget;
  follow_plan(it);
  for (uint32_t i = 0; i < space->movable_count; i++) {
    uint32_t sector = space->movable[(it->first_turn + i) % space->movable_count];
    if (!full || table->plan[sector] != space->original[sector])
      visit_pairs(table, sector);
    if (!may_continue(table->callbacks, error))
      return false;
  }
  return take_stock(it, error);
}

// Sorts them by what each loses when its best setting is taken back.
static bool rate_untouched(Annealing *it, Rated *rated, uint32_t count, Error *error) {
  for (uint32_t i = 0; i < count; i++) {
    visit_pairs(it->table, rated[i].sector);
    queue_visit(it->table, TAKE_TARGET, rated[i].sector, PARAMETERS, it->table->plan[rated[i].sector]);
    if (!may_continue(it->table->callbacks, error))
      return false;
  }
  if (!read_ratings(it->table, it->ratings, error))
    return false;
  for (Rated *one = rated; one < rated + count; one++)
    one->rating = isinf(it->ratings[one->sector]) ? 0.0f : -it->ratings[one->sector];
  sort_best_first(rated, count);
  return true;
}

// Changes the untouched sector that gains the most, again and again; in a large budget, several at once.
// After the first pass, only the leading ones are rated anew.
static bool fill_budget(Annealing *it, Error *error) {
  SearchTable *table = it->table;
  const SearchSpace *space = table->space;
  Rated *left = it->rated;
  uint32_t count = 0, at_once = divide_up(it->budget, FILLING_PASSES), before = UINT32_MAX;
  for (const uint32_t *sector = space->movable; sector < space->movable + space->movable_count; sector++)
    if (table->plan[*sector] == space->original[*sector])
      left[count++].sector = *sector;
  for (uint32_t leading = count; table->totals.changes < it->budget && table->totals.changes != before;
       leading = min_u32(count, LEADERS * at_once)) {
    before = table->totals.changes;
    follow_plan(it);
    if (!rate_untouched(it, left, leading, error))
      return false;
    for (uint32_t taken = min_u32(count, at_once); taken > 0; taken--, count--)
      visit_pairs(table, left++->sector);
    sort_best_first(left, count);
    if (!take_stock(it, error))
      return false;
  }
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

// Without noise, until the budget holds and no sector moves.
static bool settle(Annealing *it, Error *error) {
  SearchRules *rules = &it->table->step.rules;
  rules->temperature = 0.0f;
  rules->max_changes = it->budget;
  bool moved;
  for (int count = 0; count < MAX_BUDGET_SWEEPS && it->table->totals.changes > it->budget; count++) {
    if (!sweep(it, &moved, error))
      return false;
    price_budget(it, 1.3f);
  }
  rules->sector_cost = 0.0f;
  if (has_budget(it) && !fill_budget(it, error))
    return false;
  moved = true;
  for (int count = 0; moved && count < MAX_GREEDY_SWEEPS; count++)
    if (!(count ? sweep(it, &moved, error) : sweep_pairs(it, error)))
      return false;
  return true;
}

static bool cool(Annealing *it, uint32_t sweeps, Error *error) {
  SearchRules *rules = &it->table->step.rules;
  bool moved;
  rules->max_changes = UINT32_MAX;
  rules->sector_cost = has_budget(it) ? FIRST_TEMPERATURE * it->unit : 0.0f;
  for (uint32_t count = 0; count < sweeps; count++) {
    rules->temperature = it->unit * FIRST_TEMPERATURE *
                         strict_pow(LAST_TEMPERATURE / FIRST_TEMPERATURE, (float)count / (float)sweeps);
    if (!sweep(it, &moved, error))
      return false;
    price_budget(it, 1.2f);
  }
  return settle(it, error);
}

// Some sectors of the best plan take random values or, to free the budget, go back. The others answer first.
static bool disturb(Annealing *it, uint32_t round, Error *error) {
  SearchTable *table = it->table;
  const SearchSpace *space = table->space;
  if (!set_plan(table, it->best->settings, error))
    return false;
  table->step.rules.temperature = RANDOM_TEMPERATURE;
  for (uint32_t i = 0; i < 2 + round % (2 * space->movable_count); i++) {
    Words words = draw(table->step.seed, DRAW_SEARCH, round, i, 1);
    uint32_t turn = words.a % space->movable_count, sector = space->movable[turn];
    if (has_budget(it) && words.b % 2)
      queue_visit(table, CHOOSE_BEST, sector, PARAMETERS, space->start[sector]);
    else
      visit_sector(table, sector);
    it->first_turn = turn + 1;
  }
  return take_stock(it, error) && settle(it, error);
}

static uint32_t nearest_choice(const SearchSpace *space, uint32_t sector, uint32_t parameter, float value) {
  const ParameterValue *values = space->values + space->sectors[sector].first_value[parameter];
  uint32_t nearest = 0;
  for (uint32_t choice = 1; choice < space->sectors[sector].value_count[parameter]; choice++)
    nearest = fabsf(values[choice].value - value) < fabsf(values[nearest].value - value) ? choice : nearest;
  return nearest;
}

// One tilt for all sectors, or the nearest that each has. The sector with the most tilts gives those to try.
static bool try_common_tilts(Annealing *it, uint32_t parameter, Error *error) {
  SearchTable *table = it->table;
  const SearchSpace *space = table->space;
  const SearchSector *most = space->sectors;
  for (const SearchSector *sector = most; sector < space->sectors + space->sector_count; sector++)
    most = sector->value_count[parameter] > most->value_count[parameter] ? sector : most;
  for (uint32_t choice = 0; most->value_count[parameter] > 1 && choice < most->value_count[parameter];
       choice++) {
    float tilt_deg = space->values[most->first_value[parameter] + choice].value;
    for (uint32_t s = 0; s < space->sector_count; s++)
      it->trial[s] =
          with_choice(it->best->settings[s], parameter, nearest_choice(space, s, parameter, tilt_deg));
    if (!set_plan(table, it->trial, error) || !may_continue(table->callbacks, error))
      return false;
    keep_if_best(it);
  }
  return true;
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

// A descent comes before the cooling, so that an early stop has most of the gain.
static bool run_rounds(Annealing *it, FoundPlan *plain, Error *error) {
  SearchTable *table = it->table;
  double work = sweep_work(table), effort = (double)it->settings->sweeps,
         spare_work = work < WORK_PER_SWEEP ? effort * WORK_PER_SWEEP : 0;
  uint32_t sweeps = (uint32_t)(effort * fmin(fmax(AMPLE_WORK / work, 1), MAX_REPEATS));
  bool moved;
  it->total_work = (sweeps + 2 * MAX_GREEDY_SWEEPS) * work + spare_work + 1;
  if (!has_budget(it) &&
      !(try_common_tilts(it, ELECTRICAL_TILT, error) && try_common_tilts(it, MECHANICAL_TILT, error) &&
        set_plan(table, it->best->settings, error)))
    return false;
  *plain = (FoundPlan){plain->settings, it->best->value, it->best->allowed};
  memcpy(plain->settings, it->best->settings, table->step.sector_count * sizeof(Setting));
  table->step.rules.max_changes = it->budget;
  if (!(has_budget(it) ? settle(it, error) : sweep(it, &moved, error)) || !cool(it, sweeps, error))
    return false;
  it->exact = true;
  double last_work = table->work + spare_work;
  for (uint32_t round = 0; table->work < last_work; round++)
    if (!disturb(it, round, error))
      return false;
  return true;
}

bool anneal(SearchTable *table, const OptimiseSettings *settings, FoundPlan *best, FoundPlan *plain,
            Error *error) {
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
  uint32_t sectors = space->sector_count;
  Annealing it = {table,
                  settings,
                  best,
                  .best_merit = -INFINITY,
                  .budget = min_u32(space->movable_count,
                                    settings->max_changes < 0 ? sectors : (uint32_t)settings->max_changes),
                  .start = settings->objective == EDGE_SINR
                               ? allocate(table->step.ue_count, sizeof(Outcome), error)
                               : NULL,
                  .trial = allocate(sectors, sizeof(Setting), error),
                  .rated = allocate(sectors, sizeof(Rated), error),
                  .ratings = allocate(sectors, sizeof(float), error),
                  .unit = utility_scales[settings->objective] / (float)cells};
  memcpy(best->settings, space->start, sectors * sizeof(Setting));
  bool done =
      error->status == STATUS_OK && (!space->required_changes || set_plan(table, space->start, error));
  best->value = it.start_value = table->score.value;
  if (done) {
    if (it.start)
      memcpy(it.start, table->outcomes, table->step.ue_count * sizeof *it.start);
    keep_if_best(&it);
    done = run_rounds(&it, plain, error);
  }
  free(it.start);
  free(it.trial);
  free(it.rated);
  free(it.ratings);
  table->step.goal.sharpness = SOFT_SHARPNESS;
  if (settings->objective == EDGE_SINR)
    table->step.goal.over_sinr = from_db(-(float)(it.start_value + best->value) / 2);
  return done;
}
