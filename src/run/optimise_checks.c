// What the plan gains in whole simulations, on the same drops before and after.
#include "run/optimise.h"

#include "store/datasets.h"

#include <stdlib.h>

enum {
  CHECKED_UES = 5000,
  MAX_UES_PER_SECTOR = 20,
  MIN_DROPS = 4,
  MAX_DROPS = 64,
  MANY_UES = 50000,
  DEFAULT_SLOTS = 100
};

typedef struct {
  Scoring scoring;
  Outcome *outcomes[2]; // before and after
} Pair;

// A dataset by drop and UE, as doubles. The caller frees it.
static double *read_values(Run *run, const char *name, Error *error) {
  sectorsim_dataset dataset;
  size_t count = (size_t)run->job.output.drops * run->job.output.ues;
  double *values = allocate(count, sizeof *values, error);
  if (values && read_dataset(&run->output.file, name, &dataset, NULL, 0, error))
    h5_read(&run->output.file, name, TYPE_DOUBLE,
            &(Slab){.rank = 2, .count = {dataset.shape[0], dataset.shape[1]}, .values = count}, values);
  h5_ok(&run->output.file, error);
  return values;
}

// Each UE's throughput if the run has slots, and otherwise what the objective takes.
static Outcome *read_outcomes(const Optimisation *it, Run *run, Error *error) {
  enum { X, Y, SERVER, COUPLING, VALUE, COLUMNS };
  const OutputSpec *spec = &run->job.output;
  const LargeScale *model = &run->job.plan.large_scale;
  const char *names[COLUMNS] = {"/ue/x_m", "/ue/y_m", "/ue/serving_sector", "/ue/coupling_loss_db",
                                spec->slots ? "/ue/throughput_mbps" : "/ue/geometry_db"};
  double *columns[COLUMNS];
  for (int i = 0; i < COLUMNS; i++)
    columns[i] = read_values(run, names[i], error);
  uint32_t *weights = weigh_ues(&run->network, spec->drops, error);
  Outcome *outcomes = allocate((size_t)spec->drops * spec->ues, sizeof *outcomes, error);
  for (size_t at = 0; error->status == STATUS_OK && at < (size_t)spec->drops * spec->ues; at++) {
    Point point = local_point(&run->network.layout, columns[X][at], columns[Y][at]);
    uint32_t server = (uint32_t)columns[SERVER][at];
    float value = (float)columns[VALUE][at];
    Reception heard = {
        over_noise(model->sectors[server].power_dbm - (float)columns[COUPLING][at], model->noise_dbm),
        from_db(value)};
    outcomes[at] = outcome_of(&it->goal, heard, server,
                              weights_at(it->space.area, point.x_m, point.y_m, weights[at % spec->ues]));
    outcomes[at].value = spec->slots ? value : outcomes[at].value;
  }
  for (int i = 0; i < COLUMNS; i++)
    free(columns[i]);
  free(weights);
  return outcomes;
}

// Into before`ending` and after`ending`, or with NULL into memory. Their warnings would repeat the config's.
static bool simulate_pair(const Optimisation *it, const Bytes *settings, Planner *planner, const char *ending,
                          Pair *pair, Error *error) {
  RunContext context = it->context;
  context.callbacks.message = NULL;
  context.options.force = true;
  for (int after = 0; after < 2 && error->status == STATUS_OK; after++) {
    char *path = ending && it->folder
                     ? plan_file(it, textf("%s%s", after ? "after" : "before", ending).text, error)
                     : NULL;
    ConfigSource source;
    Run run = {0};
    if (extend_source(&source, it, after, settings, error) &&
        simulate(&run, &source, planner, path, &context, error) && pair) {
      pair->scoring.drops = run.job.output.drops;
      pair->scoring.ues = run.job.output.ues;
      pair->outcomes[after] = read_outcomes(it, &run, error);
    }
    run_free(&run);
    free((void *)source.overrides);
    free(path);
  }
  return error->status == STATUS_OK;
}

// The search may have been given many UEs, but a scheduler needs the usual few, and an interval needs drops.
static void size_run(const Network *network, Bytes *settings) {
  const Scenario *scenario = &network->scenario;
  double ues = network->ues;
  if (!scenario->ue.positions.count && scenario->ue.per_sector > MAX_UES_PER_SECTOR) {
    bytes_add_text(settings, textf("ue.per_sector=%d", MAX_UES_PER_SECTOR).text);
    ues = (double)MAX_UES_PER_SECTOR * network->layout.own_sectors;
  }
  double drops = scenario->optimise.check_drops > 0 ? (double)scenario->optimise.check_drops
                 : ues > MANY_UES                   ? 1
                                  : fmin(fmax(ceil(CHECKED_UES / ues), MIN_DROPS), MAX_DROPS);
  bytes_add_text(settings, textf("drops=%.0f", drops).text);
}

static void add_rate_gain(Optimisation *it, Pair *pair, Objective statistic, const char *quantity) {
  pair->scoring.objective = statistic;
  Comparison rates = compare_outcomes(&pair->scoring, pair->outcomes[0], pair->outcomes[1], false);
  it->gains[it->gain_count++] = (Gain){"scheduled",
                                       quantity,
                                       "Mbit/s",
                                       "%",
                                       rates.before,
                                       rates.after,
                                       -loss_percent(rates.after, rates.before) + 0.0,
                                       rates.before > 0 ? 100 * rates.ci95 / rates.before : NAN,
                                       pair->scoring.drops,
                                       pair->scoring.ues};
}

static bool check_scheduled(Optimisation *it, Pair *pair, Bytes *settings, Error *error) {
  const Scenario *scenario = &it->original.network.scenario;
  if (!scenario->slots)
    bytes_add_text(settings, textf("slots=%d", DEFAULT_SLOTS).text);
  if (scenario->scheduler.type == EQUAL_SHARE)
    bytes_add_text(settings, "scheduler.type=proportional_fair");
  if (strcmp(scenario_value(scenario, "fading.profile").text, "\"none\"") == 0)
    bytes_add_text(settings, "fading.profile=tdl_c");
  if (!simulate_pair(it, settings, plan_run, ".h5", pair, error))
    return false;
  add_rate_gain(it, pair, MEAN_SINR, "mean_throughput");
  add_rate_gain(it, pair, EDGE_SINR, "edge_throughput");
  return true;
}

// Scattering fills a pattern's nulls, which the straight line does not show.
static bool check_with_clusters(Optimisation *it, Pair *pair, Bytes *settings, Error *error) {
  const Scenario *scenario = &it->original.network.scenario;
  bytes_add_text(settings, "fading.profile=clusters");
  bytes_add_text(settings, "slots=0");
  Error cause = {0};
  if (!simulate_pair(it, settings, plan_run, NULL, pair, &cause)) {
    if (cause.status != STATUS_BAD_INPUT)
      return error_pass(error, &cause);
    note(&it->context.callbacks, "the gain is not checked under the cluster channel: %s", cause.message);
    return true;
  }
  pair->scoring.objective = it->goal.objective;
  pair->scoring.shares_cells = it->goal.objective == FAIR_THROUGHPUT && scenario->optimise.load_sharing;
  it->gains[it->gain_count++] =
      objective_gain(it, "clusters", &pair->scoring,
                     compare_outcomes(&pair->scoring, pair->outcomes[0], pair->outcomes[1], false));
  return true;
}

// Of the median coverage, unless the shadowing belongs to places.
static bool draw_maps(Optimisation *it, Pair *pair, Bytes *settings, Error *error) {
  (void)pair;
  const Scenario *scenario = &it->original.network.scenario;
  if (!scenario->propagation.spatial_correlation) {
    bytes_add_text(settings, "propagation.shadowing=false");
    if (it->original.job.plan.large_scale.propagation.los == LOS_RANDOM)
      bytes_add_text(settings, "propagation.los=never");
  }
  return simulate_pair(it, settings, plan_map, "-map.h5", NULL, error);
}

typedef bool Check(Optimisation *it, Pair *pair, Bytes *settings, Error *error);

static bool run_check(Optimisation *it, Check *check, const char *doing, Error *error) {
  const Network *network = &it->original.network;
  Pair pair = {{.sectors = network->layout.own_sectors,
                .loads = allocate(network->layout.own_sectors, sizeof(Weights), error)},
               {NULL, NULL}};
  Bytes settings = {0};
  size_run(network, &settings);
  note(&it->context.callbacks, "%s", doing);
  bool done = pair.scoring.loads && check(it, &pair, &settings, error);
  bytes_free(&settings);
  free(pair.scoring.loads);
  free(pair.outcomes[0]);
  free(pair.outcomes[1]);
  return done;
}

bool simulate_checks(Optimisation *it, Error *error) {
  const Scenario *scenario = &it->original.network.scenario;
  return scenario->optimise.check_drops == 0 ||
         (run_check(it, check_scheduled, "checking with fading and the scheduler", error) &&
          (scenario->propagation.model > MODEL_INH ||
           run_check(it, check_with_clusters, "checking under the cluster channel", error)) &&
          (!it->folder || run_check(it, draw_maps, "mapping before and after", error)));
}
