// The search sees drops that no run can have. The gain is measured on a run's own.
#include "run/optimise.h"

#include "base/clock.h"
#include "engine/annealing.h"
#include "engine/change_order.h"
#include "run/model_ranges.h"

#include <stdlib.h>

#define FIRST_SEARCH_DROP (1u << 30)
#define FIRST_VALIDATION_DROP (3u << 29)
#define NOTABLE_LOSS_POINTS 2.0

enum { UES_PER_SECTOR = 200, LEAST_UES = 20000, MIN_CORRELATED_DROPS = 8 };

static const OptimiseSettings *settings_of(const Optimisation *it) {
  return &it->original.network.scenario.optimise;
}

static bool drops_are_alike(const RunPlan *plan) {
  const LargeScale *model = &plan->large_scale;
  return model->placement.kind == PLACE_AS_LISTED && !model->propagation.shadowing &&
         model->propagation.los != LOS_RANDOM;
}

// Where shadowing is correlated, only whole drops are independent.
static uint32_t sample_drops(const RunPlan *plan) {
  const Network *network = plan->network;
  if (network->scenario.optimise.drops > 0)
    return (uint32_t)network->scenario.optimise.drops;
  double drops = ceil(fmax(LEAST_UES, (double)UES_PER_SECTOR * network->layout.own_sectors) / network->ues);
  return drops_are_alike(plan)
             ? 1
             : (uint32_t)fmax(drops, plan->large_scale.correlation.waves ? MIN_CORRELATED_DROPS : 1);
}

Gain objective_gain(const Optimisation *it, const char *check, const Scoring *scoring,
                    Comparison comparison) {
  const Network *network = &it->original.network;
  Gain gain = {check,
               "mean_sinr",
               "dB",
               "dB",
               comparison.before,
               comparison.after,
               comparison.after - comparison.before,
               comparison.ci95,
               scoring->drops,
               scoring->ues};
  if (scoring->objective == EDGE_SINR)
    gain.quantity = "edge_sinr";
  if (scoring->objective == COVERAGE)
    return (Gain){check,           "coverage",      "%",        "points", 100 * gain.before, 100 * gain.after,
                  100 * gain.gain, 100 * gain.ci95, gain.drops, gain.ues};
  if (scoring->objective != FAIR_THROUGHPUT)
    return gain;
  double mhz = network->scenario.link.efficiency * network->rbs * network->rb_hz / 1e6,
         ratio = 1.0 + strict_exp2m1(LOG2_E * (float)gain.gain);
  return (Gain){check,
                "fair_throughput",
                "Mbit/s",
                "%",
                mhz * strict_exp((float)gain.before),
                mhz * strict_exp((float)gain.after),
                100 * (ratio - 1),
                100 * ratio * gain.ci95,
                gain.drops,
                gain.ues};
}

static void list_changes(Optimisation *it, const uint32_t *order) {
  it->change_count = 0;
  for (uint32_t s = 0; s < it->space.sector_count; s++)
    if (it->plan[s] != it->space.original[s]) {
      it->changes[it->change_count] = (Change){order ? order[it->change_count] : s, NAN, NAN};
      it->change_count++;
    }
}

// Keeps the first `count`.
static void cut_changes(Optimisation *it, uint32_t count) {
  while (it->change_count > count) {
    uint32_t sector = it->changes[--it->change_count].sector;
    it->plan[sector] = it->space.original[sector];
  }
}

// A setting for each sector also fits the sample's noise, so it must beat the plain plan on a second sample.
static bool validate(const Optimisation *it, SearchTable *table, FoundPlan *best, const FoundPlan *plain,
                     Outcome *outcomes, Error *error) {
  size_t bytes = it->space.sector_count * sizeof(Setting);
  if (drops_are_alike(&it->original.job.plan) || memcmp(plain->settings, it->space.original, bytes) == 0)
    return true;
  if (!fill_table(table, FIRST_VALIDATION_DROP, plain->settings, error))
    return false;
  memcpy(outcomes, table->outcomes, table->step.ue_count * sizeof *outcomes);
  if (!set_plan(table, best->settings, error))
    return false;
  Comparison comparison = compare_outcomes(&table->scoring, outcomes, table->outcomes, false);
  if (plain->allowed && !(comparison.after - comparison.before > comparison.ci95)) {
    memcpy(best->settings, plain->settings, bytes);
    best->value = plain->value;
  }
  return true;
}

static bool search(Optimisation *it, SearchTable *table, Outcome *outcomes, Error *error) {
  if (!fill_table(table, FIRST_SEARCH_DROP, it->space.original, error))
    return false;
  Score before = table->score;
  if (!scored_of(before.total))
    return refuse(error, "no UE is scored: none with a weight lies in optimise.area_m or area_deg.");
  if (before.coverage == 1 && table->scoring.objective == COVERAGE)
    warn(&it->context.callbacks,
         "every UE is covered already. Raise optimise.rsrp_threshold_dbm or sinr_threshold_db.");
  uint32_t *order = allocate(it->space.sector_count, sizeof *order, error);
  FoundPlan best = {.settings = it->plan},
            plain = {.settings = allocate(it->space.sector_count, sizeof(Setting), error)};
  bool found = order && plain.settings && anneal(table, settings_of(it), &best, &plain, error) &&
               validate(it, table, &best, &plain, outcomes, error) &&
               order_changes(table, it->plan, order, error);
  if (order && plain.settings) {
    list_changes(it, found ? order : NULL);
    it->gains[it->gain_count++] =
        objective_gain(it, "search", &table->scoring, (Comparison){before.value, best.value, NAN});
  }
  free(order);
  free(plain.settings);
  return found;
}

// Applies the changes in turn, and cuts the list after the last one with which all constraints hold.
static bool try_changes(Optimisation *it, SearchTable *table, Error *error) {
  const OptimiseSettings *settings = settings_of(it);
  Score before = table->score;
  uint32_t allowed = it->space.required_changes ? UINT32_MAX : 0;
  for (uint32_t i = 0; i < it->change_count; i++) {
    Change *change = &it->changes[i];
    queue_visit(table, TAKE_TARGET, change->sector, PARAMETERS, it->plan[change->sector]);
    if (!measure_plan(table, error) || !may_continue(table->callbacks, error))
      return false;
    change->cumulative_gain =
        objective_gain(it, "", &table->scoring, (Comparison){before.value, table->score.value, 0}).gain;
    change->coverage = table->score.coverage;
    if (i + 1 >= it->space.required_changes &&
        !(before.coverage - change->coverage > settings->max_coverage_loss) &&
        keeps_all_angles(&it->space, table->plan, settings->min_angle_deg))
      allowed = i + 1;
  }
  if (allowed == UINT32_MAX)
    return refuse_key(&it->original.network.scenario, "optimise.max_coverage_loss", error,
                      "cannot be kept: with the changes that the ranges and angles require, the best plan "
                      "found loses %.2g of the UEs.",
                      before.coverage - table->score.coverage);
  if (allowed < it->change_count)
    note(&it->context.callbacks,
         "the last %u changes are left out, as fresh drops lose more than optimise.max_coverage_loss with "
         "them.",
         it->change_count - allowed);
  cut_changes(it, allowed);
  return true;
}

// With every link under the plan, also those that the search has left as they were.
static bool measure_gain(Optimisation *it, SearchTable *table, const Outcome *before, Error *error) {
  bool exact = drops_are_alike(&it->original.job.plan);
  if (!fill_table(table, 0, it->plan, error))
    return false;
  it->gains[FRESH_GAIN] = objective_gain(it, "fresh_drops", &table->scoring,
                                         compare_outcomes(&table->scoring, before, table->outcomes, exact));
  if (it->change_count) {
    it->changes[it->change_count - 1].cumulative_gain = it->gains[FRESH_GAIN].gain;
    it->changes[it->change_count - 1].coverage = table->score.coverage;
  }
  return true;
}

static bool confirm(Optimisation *it, SearchTable *table, Outcome *before, Error *error) {
  const Callbacks *callbacks = &it->context.callbacks;
  const Gain *gain = &it->gains[FRESH_GAIN];
  // The links that a UE does not keep may tip the coverage over its limit. Then the last change goes too.
  for (;; cut_changes(it, it->change_count - 1)) {
    if (!fill_table(table, 0, it->space.original, error))
      return false;
    double coverage = table->score.coverage;
    memcpy(before, table->outcomes, table->step.ue_count * sizeof *before);
    if (!try_changes(it, table, error) || !measure_gain(it, table, before, error))
      return false;
    if (!(coverage - table->score.coverage > settings_of(it)->max_coverage_loss))
      break;
  }
  if (!(gain->gain > gain->ci95) && it->change_count && !it->space.required_changes) {
    warn(callbacks,
         "fresh drops do not confirm the search's gain: they give %.3g +/- %.2g %s. So no change is "
         "proposed. More optimise.drops can show a smaller gain.",
         gain->gain, gain->ci95, gain->gain_unit);
    cut_changes(it, 0);
    if (!measure_gain(it, table, before, error))
      return false;
  }
  it->gain_count++;
  if (drops_are_alike(&it->original.job.plan))
    note(callbacks, "the UEs are listed and nothing is random, so fresh drops are the same as the search's.");
  if (table->scoring.objective == COVERAGE)
    return true;
  Scoring coverage = table->scoring;
  coverage.objective = COVERAGE;
  coverage.shares_cells = false;
  for (size_t ue = 0; ue < table->step.ue_count; ue++) {
    before[ue].value = (float)before[ue].covered;
    table->outcomes[ue].value = (float)table->outcomes[ue].covered;
  }
  it->gains[it->gain_count++] = objective_gain(
      it, "fresh_drops", &coverage,
      compare_outcomes(&coverage, before, table->outcomes, drops_are_alike(&it->original.job.plan)));
  double lost_points = -it->gains[it->gain_count - 1].gain;
  if (isnan(settings_of(it)->max_coverage_loss) && lost_points > NOTABLE_LOSS_POINTS)
    warn(callbacks,
         "the plan covers %.1f points fewer of the UEs. optimise.max_coverage_loss would limit that.",
         lost_points);
  return true;
}

static bool find_plan(Optimisation *it, Error *error) {
  const RunPlan *plan = &it->original.job.plan;
  double start_s = clock_seconds();
  SearchTable table;
  Outcome *before = NULL;
  bool found = search_table_open(&table, plan, &it->space, sample_drops(plan), &it->context.options.backend,
                                 &it->backend, &it->context.callbacks, error) &&
               (before = allocate(table.step.ue_count, sizeof *before, error)) &&
               search(it, &table, before, error) && confirm(it, &table, before, error);
  it->goal = table.step.goal;
  it->search_s = clock_seconds() - start_s;
  free(before);
  search_table_close(&table);
  return found;
}

static bool prepare(Optimisation *it, Error *error) {
  const Callbacks *callbacks = &it->context.callbacks;
  const Scenario *scenario = &it->original.network.scenario;
  it->source.optimising = true;
  if (!load_and_plan(&it->original, &it->source, plan_run, callbacks, error))
    return false;
  if (scenario->direction == UPLINK)
    return refuse_key(
        scenario, "direction", error,
        "cannot be optimised: the objectives are the downlink's. Run plan.cfg in the uplink afterwards.");
  if (has_snapshots(scenario))
    return refuse_key(scenario, "snapshots.count", error,
                      "cannot be optimised, as snapshots keep no results of UEs. Leave snapshots out.");
  warn_of_heights(&it->original.job, callbacks);
  if (!isnan(scenario->propagation.min_coupling_loss_db))
    note(callbacks, "the search leaves out propagation.min_coupling_loss_db. The checks have it.");
  if (has_clusters(scenario))
    note(callbacks,
         "the search goes by the straight line from one port. The checks have the rays and all ports.");
  if (count_devices(&it->context.options.backend) > 1)
    note(callbacks, "the search uses the first device. The checks share their drops among all.");
  size_t sectors = it->original.network.layout.own_sectors;
  return search_space_build(&it->space, &it->original.network, callbacks, error) &&
         check_plan_folder(it, error) && (it->plan = allocate(sectors, sizeof *it->plan, error)) &&
         (it->changes = allocate(sectors, sizeof *it->changes, error));
}

bool optimise(Optimisation *it, Error *error) {
  if (!prepare(it, error))
    return false;
  bool found = find_plan(it, error);
  if (!found && (!it->gain_count || error->status == STATUS_BAD_INPUT))
    return false;
  Error writing = {0};
  if (!write_plan(it, &writing))
    return error_pass(error, &writing);
  bool checked = found && write_gains(it, error) && simulate_checks(it, error) && write_gains(it, error);
  if (!checked && it->folder)
    error_append(error,
                 found ? "The plan is in %s, without all of its checks."
                       : "The best plan so far is in %s; it is not checked on fresh drops.",
                 it->folder);
  return checked;
}

void optimisation_free(Optimisation *it) {
  run_free(&it->original);
  search_space_free(&it->space);
  free(it->plan);
  free(it->changes);
  bytes_free(&it->overrides);
  free(it->plan_text);
}
