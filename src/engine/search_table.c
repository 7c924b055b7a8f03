#include "engine/search_table.h"

#include "base/host_memory.h"
#include "drop/large_scale.h"
#include "engine/batching.h"
#include "engine/link_model.h"
#include "engine/search_kernels.h"

#include <stdlib.h>

#define TOTAL_WEIGHT 0x1p30
#define MAX_SEARCH_LINKS 2e9
#define VISIT_COST_IN_LINKS 2e4
#define SEARCH_COST_IN_DROPS 100 // so that `auto` sees a long job

static double weight_of(const PositionSettings *listed, uint32_t ue) {
  return listed && !isnan(listed[ue].weight) ? listed[ue].weight : 1;
}

uint32_t *weigh_ues(const Network *network, uint32_t drops, Error *error) {
  const PositionSettings *listed = network->scenario.ue.positions.items;
  uint32_t *weights = allocate(network->ues, sizeof *weights, error);
  double sum = 0;
  for (uint32_t ue = 0; ue < network->ues; ue++)
    sum += weight_of(listed, ue);
  for (uint32_t ue = 0; weights && sum > 0 && ue < network->ues; ue++)
    weights[ue] = (uint32_t)(weight_of(listed, ue) / sum * TOTAL_WEIGHT / drops);
  return weights;
}

static size_t lay_out(SearchStep *step, bool shares_cells, char *memory) {
  size_t used = 0, links = (size_t)step->ue_count * step->links_per_ue, sectors = step->sector_count;
  step->totals = reserve(memory, &used, 1, sizeof(SearchTotals));
  step->plan = reserve(memory, &used, sectors, sizeof(Setting));
  step->ratings = reserve(memory, &used, sectors, sizeof(float));
  step->entry_ends = reserve(memory, &used, sectors, sizeof(uint32_t));
  step->loads = shares_cells ? reserve(memory, &used, sectors, sizeof(Weights)) : NULL;
  step->taken = shares_cells ? reserve(memory, &used, MAX_VISIT_CANDIDATES * sectors, sizeof(Weights)) : NULL;
  step->ues = reserve(memory, &used, step->ue_count, sizeof(SearchUe));
  step->outcomes = reserve(memory, &used, step->ue_count, sizeof(Outcome));
  step->geometry = reserve(memory, &used, links, sizeof(LinkGeometry));
  step->signals = reserve(memory, &used, links, sizeof(LinkSignal));
  step->entries = reserve(memory, &used, links, sizeof(uint32_t));
  return used;
}

static Goal goal_of(const Scenario *scenario, const LargeScale *model) {
  const OptimiseSettings *settings = &scenario->optimise;
  Goal goal = {.objective = (Objective)settings->objective,
               .covered_sinr = from_db((float)settings->sinr_threshold_db),
               .covered_snr =
                   from_db((float)settings->rsrp_threshold_dbm + model->subcarriers_db - model->noise_dbm),
               .max_efficiency_bps_hz = strict_log2_1p(from_db((float)scenario->link.max_sinr_db))};
  goal.over_sinr = 1.0f / goal.covered_sinr;
  goal.over_snr = goal.objective == COVERAGE ? 1.0f / goal.covered_snr : INFINITY;
  return goal;
}

static bool size_table(SearchTable *table, const RunPlan *plan, uint32_t drops, const BackendOptions *options,
                       size_t *bytes, Error *error) {
  const Network *network = plan->network;
  const OptimiseSettings *settings = &network->scenario.optimise;
  uint32_t sectors = table->space->sector_count, switched_on = 0;
  for (uint32_t s = 0; s < sectors; s++)
    switched_on += !plan->large_scale.sectors[s].switched_off;
  uint32_t links = min_u32(switched_on, (uint32_t)settings->links_per_ue);
  const char *remedy = "Use fewer UEs, optimise.drops or optimise.links_per_ue.";
  if ((double)drops * network->ues * links > MAX_SEARCH_LINKS || (double)drops * network->ues > MAX_UES)
    return refuse(
        error, "the search would keep %u links for each of %.0f UEs; the limits are %g links and %d UEs. %s",
        links, (double)drops * network->ues, MAX_SEARCH_LINKS, MAX_UES, remedy);
  table->step = (SearchStep){.seed = plan->large_scale.seed,
                             .sector_count = sectors,
                             .ue_count = drops * network->ues,
                             .links_per_ue = links,
                             .area = table->space->area,
                             .ues_per_drop = network->ues,
                             .goal = goal_of(&network->scenario, &plan->large_scale)};
  table->scoring = (Scoring){table->step.goal.objective,
                             drops,
                             network->ues,
                             sectors,
                             settings->objective == FAIR_THROUGHPUT && settings->load_sharing,
                             NULL};
  *bytes = lay_out(&table->step, table->scoring.shares_cells, NULL);
  return !options->memory_limit || *bytes < options->memory_limit ||
         refuse(error, "the search needs %s for its links, and the memory limit is %s. %s",
                bytes_text((double)*bytes).text, bytes_text((double)options->memory_limit).text, remedy);
}

// A pass that computes the paths of the network's own UEs, and keeps no results.
static RunPlan plan_paths(const RunPlan *plan, uint32_t drops) {
  const Layout *layout = &plan->network->layout;
  RunPlan pass = plan_for(plan, (OutputSpec){.drops = drops,
                                             .ues = plan->network->ues,
                                             .sectors = layout->sector_count,
                                             .all_sectors = layout->sector_count,
                                             .masts = plan->large_scale.terrain.mast_count,
                                             .profile_points = plan->spec.profile_points});
  pass.link_model = &map_model;
  return pass;
}

bool search_table_open(SearchTable *table, const RunPlan *plan, const SearchSpace *space, uint32_t drops,
                       const BackendOptions *options, BackendEntry *backend, const Callbacks *callbacks,
                       Error *error) {
  *table = (SearchTable){.space = space, .callbacks = callbacks};
  SearchStep *step = &table->step;
  Runner *runner = &table->runner;
  RunPlan pass = plan_paths(plan, drops);
  BackendOptions own = *options;
  size_t bytes;
  own.jobs = SEARCH_COST_IN_DROPS;
  if (!size_table(table, plan, drops, options, &bytes, error) ||
      (!backend->backend && !choose_backend(&pass, &own, backend, callbacks, error)))
    return false;
  own.memory_limit -= own.memory_limit ? bytes : 0;
  if (!host_memory_fits((backend->backend->variant ? 0 : (double)bytes) +
                            2.0 * step->ue_count * sizeof(Outcome),
                        "the search", "Use fewer UEs.", error) ||
      !runner_open(runner, &pass, backend->backend, &own, error) ||
      !(table->ue_weights = weigh_ues(plan->network, drops, error)))
    return false;
  char *memory = runner->device->allocate(runner->session, bytes);
  if (!memory)
    return await_device(runner, error);
  lay_out(step, table->scoring.shares_cells, memory);
  runner->device->clear(runner->session, memory, (size_t)((char *)step->ues - memory));
  step->sectors = upload_table(runner, space->sectors, space->sector_count * sizeof *space->sectors);
  step->values = upload_table(runner, space->values, space->value_count * sizeof *space->values);
  step->ue_weights = upload_table(runner, table->ue_weights, step->ues_per_drop * sizeof(uint32_t));
  step->patterns = runner->large_scale.patterns;
  table->outcomes = runner->device->mirror(runner->session, step->outcomes, step->ue_count * sizeof(Outcome));
  table->entry_ends = allocate(space->sector_count + 1, sizeof(uint32_t), error);
  table->plan = allocate(space->sector_count, sizeof(Setting), error);
  table->scoring.loads = allocate(space->sector_count, sizeof(Weights), error);
  return table->entry_ends && table->plan && table->scoring.loads && await_device(runner, error);
}

void search_table_close(SearchTable *table) {
  runner_close(&table->runner);
  free(table->entry_ends);
  free(table->ue_weights);
  free(table->plan);
  free(table->scoring.loads);
  *table = (SearchTable){0};
}

static bool copy_now(const SearchTable *table, void *to, const void *from, size_t bytes, Error *error) {
  const Runner *runner = &table->runner;
  runner->device->copy(runner->session, to, from, bytes);
  runner->device->synchronise(runner->session);
  return error_pass(error, &runner->session->error);
}

static void queue_phase(const SearchTable *table, SearchPhase phase) {
  table->runner.kernels->search->run_phase(table->runner.session, &table->step, phase);
}

bool fill_table(SearchTable *table, uint32_t first_drop, const Setting *plan, Error *error) {
  const Runner *runner = &table->runner;
  const OutputSpec *spec = &runner->plan.spec;
  SearchStep *step = &table->step;
  size_t sector_bytes = step->sector_count * sizeof(uint32_t);
  Drops drops = {step->first_drop = first_drop, spec->drops};
  runner->device->clear(runner->session, step->entry_ends, sector_bytes);
  if (!copy_now(table, step->plan, plan, sector_bytes, error))
    return false;
  for (Batch batch = first_batch(spec, &runner->largest, drops); batch.drops;
       batch = next_batch(spec, &runner->largest, drops, &batch)) {
    DropStep drop = queue_paths(runner, &batch, 0);
    runner->kernels->search->keep_links(runner->session, step, &drop);
    if (!await_device(runner, error) || !may_continue(table->callbacks, error))
      return false;
  }
  if (!copy_now(table, table->entry_ends + 1, step->entry_ends, sector_bytes, error))
    return false;
  for (uint32_t s = 0; s < step->sector_count; s++)
    table->entry_ends[s + 1] += table->entry_ends[s];
  if (!copy_now(table, step->entry_ends, table->entry_ends, sector_bytes, error))
    return false;
  queue_phase(table, SEARCH_LIST);
  return set_plan(table, plan, error);
}

bool set_plan(SearchTable *table, const Setting *plan, Error *error) {
  const SearchStep *step = &table->step;
  uint32_t changes = 0;
  for (uint32_t s = 0; s < step->sector_count; s++)
    changes += plan[s] != table->space->original[s];
  if (!copy_now(table, step->plan, plan, step->sector_count * sizeof *plan, error))
    return false;
  queue_phase(table, SEARCH_REFRESH);
  table->work += 4.0 * step->ue_count * step->links_per_ue;
  if (!measure_plan(table, error))
    return false;
  table->totals = (SearchTotals){.covered = scored_of(table->score.covered), .changes = changes};
  return copy_now(table, step->totals, &table->totals, sizeof table->totals, error) &&
         (!step->loads ||
          copy_now(table, step->loads, table->scoring.loads, step->sector_count * sizeof(Weights), error));
}

void queue_visit(SearchTable *table, VisitKind kind, uint32_t sector, uint32_t parameter, Setting target) {
  Visit *visit = &table->step.visit;
  uint32_t values = parameter < PARAMETERS ? table->space->sectors[sector].value_count[parameter] : 0;
  *visit = (Visit){kind,
                   sector,
                   parameter,
                   FIRST_VALUE + values,
                   target,
                   table->entry_ends[sector],
                   table->entry_ends[sector + 1] - table->entry_ends[sector],
                   visit->index + 1};
  table->work += (double)visit->entries * visit->candidates + VISIT_COST_IN_LINKS;
  table->runner.kernels->search->visit(table->runner.session, &table->step);
}

bool measure_plan(SearchTable *table, Error *error) {
  const Runner *runner = &table->runner;
  const SearchStep *step = &table->step;
  queue_phase(table, SEARCH_MEASURE);
  runner->device->download(runner->session, 0, table->outcomes, step->outcomes,
                           step->ue_count * sizeof(Outcome));
  if (!runner->device->wait(runner->session, 0, error) ||
      !copy_now(table, table->plan, step->plan, step->sector_count * sizeof(Setting), error) ||
      !copy_now(table, &table->totals, step->totals, offsetof(SearchTotals, utility), error))
    return false;
  table->score = score_outcomes(&table->scoring, table->outcomes);
  return true;
}

bool read_ratings(SearchTable *table, float *ratings, Error *error) {
  return copy_now(table, ratings, table->step.ratings, table->step.sector_count * sizeof *ratings, error);
}
