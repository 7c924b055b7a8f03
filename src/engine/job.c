#include "engine/job.h"

#include "drop/large_scale.h"
#include "drop/matrix.h"
#include "engine/link_model.h"
#include "schedule/build_rules.h"

#include <stdlib.h>

// The uplink of a TDD job is planned as a job of its own.
struct UplinkJob {
  Network network; // shares the original's memory
  Job job;
};

static unsigned when(bool holds, unsigned contents) {
  return holds ? contents : 0;
}

static unsigned position_contents(const Network *network) {
  const Layout *layout = &network->layout;
  return when(network->terrain.ground_m, HAS_GROUND) | when(layout->projection.known, HAS_COORDINATES) |
         (has_far_origin(layout) ? HAS_FAR_ORIGIN : HAS_NEAR_ORIGIN);
}

// Two points in a square are about half its side apart.
static void describe_paths(const RunPlan *plan, OutputSpec *spec) {
  const Terrain *terrain = &plan->large_scale.terrain;
  const Area *area = &plan->network->layout.area;
  double side_m = fmax(fmax(area->east_m - area->west_m, area->north_m - area->south_m),
                       fmax(terrain->grid.columns, terrain->grid.rows) * terrain->grid.pixel_m);
  spec->masts = masts_of(&plan->large_scale, linked_sectors(spec));
  spec->profile_points = spec->masts ? (float)(side_m / 2 / terrain->step_m) : 0.0f;
}

// Of `sectors` and `ues` in a drop, before the datasets that depend on the pass.
static OutputSpec describe_pass(const RunPlan *plan, uint32_t sectors, uint32_t ues, bool has_mac) {
  const Network *network = plan->network;
  const Scenario *scenario = &network->scenario;
  OutputSpec spec = {
      .contents = HAS_DROPS | when(has_cars(scenario), HAS_CARS) |
                  (plan->mac.uplink ? HAS_UPLINK : HAS_DOWNLINK) | position_contents(network) |
                  when(scenario->slots, HAS_SLOTS | (has_mac ? HAS_MAC : HAS_FULL_LOAD)) |
                  when(plan->mac.link.count, HAS_MCS) | when(plan->mac.traffic.kind == FTP, HAS_FILES),
      .drops = (uint32_t)scenario->drops,
      .warmup_slots = network->warmup_slots,
      .slots = (uint32_t)scenario->slots,
      .ues = ues,
      .sectors = sectors,
      .all_sectors = sectors,
      .rbs = network->rbs,
      .mcs_count = plan->mac.link.count,
      .idle = idle_time(plan->patterns, plan->mac.uplink, network->warmup_slots, (uint32_t)scenario->slots)};
  describe_paths(plan, &spec);
  if (plan->link_model->describe)
    plan->link_model->describe(plan, &spec);
  return spec;
}

static unsigned optional_contents(const RunPlan *plan, const Callbacks *callbacks) {
  const OutputSettings *wanted = &plan->network->scenario.output;
  const Layout *layout = &plan->network->layout;
  bool matrix_fits = layout->own_sectors <= MAX_MATRIX_SECTORS;
  if (wanted->interference_matrix && !matrix_fits)
    warn(
        callbacks,
        "no interference matrix is kept for more than %d sectors; output.interference_matrix = false says so",
        MAX_MATRIX_SECTORS);
  return when(wanted->interference_matrix && matrix_fits, HAS_MATRIX) | when(wanted->links, HAS_LINKS) |
         when(wanted->samples, HAS_SAMPLES) |
         when(wanted->channels && has(&plan->spec, HAS_CLUSTERS | HAS_SLOTS), HAS_CHANNELS) |
         when(plan->mac.ue_histograms, HAS_UE_HISTOGRAMS) |
         when(layout->sector_count > layout->own_sectors, HAS_AGGRESSORS);
}

static void add_contents(Job *job, unsigned contents) {
  job->output.contents |= contents;
  job->plan.spec.contents |= contents;
}

static bool plan_direction(Job *job, const Network *network, const TddPattern patterns[2],
                           const Callbacks *callbacks, Error *error) {
  const Layout *layout = &network->layout;
  RunPlan *plan = &job->plan;
  *job = (Job){.plan = {.network = network,
                        .link_model = has_clusters(&network->scenario) ? &cluster_model : &tapped_model,
                        .patterns = {patterns[0], patterns[1]}}};
  if (!mac_rules_build(&plan->mac, network, error))
    return false;
  fit_rules_to_patterns(&plan->mac, patterns);
  if (!large_scale_build(&plan->large_scale, network, NULL, error) || !plan->link_model->build(plan, error))
    return false;
  bool has_mac = needs_mac(&network->scenario);
  job->output = job->baseline = describe_pass(plan, layout->own_sectors, network->ues, has_mac);
  job->output.all_sectors = layout->sector_count;
  // An interferer has links as a sector in the downlink, and as a UE in the uplink. Both would be quadratic.
  uint32_t interferers = (uint32_t)network->scenario.interferers.count;
  plan->spec =
      describe_pass(plan, layout->sector_count, network->all_ues - (plan->mac.uplink ? 0 : interferers),
                    has_mac || aggressors_vary(&plan->large_scale, network->rbs));
  plan->spec.aggressor_sectors = layout->sector_count - layout->own_sectors;
  plan->spec.unlinked_sectors = plan->mac.uplink ? interferers : 0;
  describe_paths(plan, &plan->spec);
  add_contents(job, optional_contents(plan, callbacks));
  return true;
}

// What the drop step keeps, and the steps that join the two directions, are the downlink's.
static void join_uplink(OutputSpec *both, const OutputSpec *uplink) {
  both->contents |=
      HAS_TDD | OF_UPLINK((uplink->contents & ~(uint64_t)(HAS_MATRIX | HAS_LINKS)) | IS_TDD_UPLINK);
  both->uplink.idle = uplink->idle;
  both->uplink.mcs_count = uplink->mcs_count;
  both->uplink.interferers = uplink->unlinked_sectors;
  both->uplink.masts = uplink->masts;
}

static bool plan_uplink(Job *job, const Network *network, Error *error) {
  struct UplinkJob *uplink = job->uplink = allocate(1, sizeof *uplink, error);
  if (!uplink)
    return false;
  uplink->network = *network;
  uplink->network.scenario = uplink_scenario(&network->scenario);
  if (!plan_direction(&uplink->job, &uplink->network, job->plan.patterns, NULL, error))
    return false;
  unsigned crossed = when(network->scenario.second_network.layout != SECOND_NONE, HAS_CROSS_LINKS);
  add_contents(job, crossed);
  add_contents(&uplink->job, crossed);
  job->plan.uplink = &uplink->job.plan;
  join_uplink(&job->plan.spec, &uplink->job.plan.spec);
  join_uplink(&job->output, &uplink->job.output);
  join_uplink(&job->baseline, &uplink->job.baseline);
  return true;
}

static bool plan_snapshots(Job *job, const Network *network, const TddPattern *pattern, Error *error) {
  RunPlan *plan = &job->plan;
  *job = (Job){.plan = {.network = network, .link_model = &snapshot_model, .patterns = {*pattern}}};
  if (!mac_rules_build(&plan->mac, network, error) ||
      !large_scale_build(&plan->large_scale, network, NULL, error))
    return false;
  plan->spec = describe_pass(plan, network->layout.own_sectors, network->ues, false);
  plan->spec.contents = HAS_SNAPSHOTS | HAS_RECEIVERS | position_contents(network);
  job->output = plan->spec;
  return true;
}

bool plan_run(Job *job, const Network *network, const Callbacks *callbacks, Error *error) {
  const Scenario *scenario = &network->scenario;
  TddPattern patterns[2] = {tdd_pattern(scenario, network->warmup_slots, false),
                            tdd_pattern(scenario, network->warmup_slots, true)};
  if (!(has_snapshots(scenario) ? plan_snapshots(job, network, patterns, error)
                                : plan_direction(job, network, patterns, callbacks, error)) ||
      !coexistence_build(&job->plan.coexistence, network, callbacks, error))
    return false;
  job->output.receivers = job->plan.spec.receivers = (uint32_t)scenario->receivers.count;
  if (!scenario->slots) {
    if (scenario->receivers.count && !has_snapshots(scenario))
      warn(callbacks, "receivers have no effect when slots is 0. Give slots, or snapshots.count.");
    return true;
  }
  add_contents(job, when(scenario->receivers.count, HAS_RECEIVERS) |
                        when(has_stepped_leakage(scenario), HAS_STEPPED_LEAKAGE));
  return scenario->direction != TDD || plan_uplink(job, network, error);
}

static bool check_steppable(const Network *network, const char *what, Error *error) {
  if (network->scenario.direction == TDD)
    return refuse_key(&network->scenario, "direction", error,
                      "cannot be used for %s. Choose \"downlink\" or \"uplink\".", what);
  if (network->scenario.receivers.count)
    return refuse(error, "%s cannot have victim receivers. Leave out receivers and snapshots.", what);
  if (network->layout.sector_count > network->layout.own_sectors)
    return refuse(error, "%s cannot have aggressors. Leave out interferers and second_network.", what);
  return network->scenario.slots ||
         refuse_key(&network->scenario, "slots", error, "must be 1 or more for %s.", what);
}

bool plan_steps(Job *job, const Network *network, const Callbacks *callbacks, Error *error) {
  if (!check_steppable(network, "a stepped simulation", error))
    return false;
  if (network->scenario.scheduler.type == EQUAL_SHARE)
    return refuse_key(&network->scenario, "scheduler.type", error,
                      "gives no RB an owner, so it cannot be stepped. Choose \"proportional_fair\", "
                      "\"max_rate\" or \"round_robin\".");
  if (!plan_run(job, network, callbacks, error))
    return false;
  job->plan.spec.contents |= when(!has_clusters(&network->scenario), HAS_OWNERS);
  return true;
}

bool plan_channels(Job *job, const Network *network, const Callbacks *callbacks, Error *error) {
  if (!has_clusters(&network->scenario))
    return refuse_key(&network->scenario, "fading.profile", error,
                      "must be \"clusters\" for batches of channels.");
  RunPlan *plan = &job->plan;
  *job = (Job){.plan = {.network = network, .link_model = &cluster_model}};
  if (!check_steppable(network, "batches of channels", error) ||
      !mac_rules_build(&plan->mac, network, error) ||
      !large_scale_build(&plan->large_scale, network, NULL, error))
    return false;
  split_groups(&plan->mac);
  if (!plan->link_model->build(plan, error))
    return false;
  plan->spec = describe_pass(plan, network->layout.sector_count, network->ues, false);
  plan->spec.warmup_slots = 0;
  plan->spec.contents = (plan->spec.contents & ~(uint64_t)HAS_FULL_LOAD) | HAS_CHANNELS_ALONE |
                        (optional_contents(plan, callbacks) & HAS_LINKS);
  job->output = plan->spec;
  return true;
}

// The aggressors neither serve nor are stored, so a map needs no pass without them.
bool plan_map(Job *job, const Network *network, const Callbacks *callbacks, Error *error) {
  const Layout *layout = &network->layout;
  const Propagation *propagation = &job->plan.large_scale.propagation;
  *job = (Job){.plan = {.network = network,
                        .link_model = has_clusters(&network->scenario) ? &cluster_model : &map_model}};
  const LinkModel *model = job->plan.link_model;
  Grid grid;
  if (!map_grid(&grid, layout, &network->scenario, error))
    return false;
  fit_map_to_terrain(&grid, &network->terrain, layout, &network->scenario);
  if (!large_scale_build(&job->plan.large_scale, network, &grid, error) ||
      (model->build && !model->build(&job->plan, error)))
    return false;
  job->plan.spec = (OutputSpec){.contents = HAS_RASTERS | position_contents(network),
                                .drops = 1,
                                .ues = grid.columns * grid.rows,
                                .sectors = layout->own_sectors,
                                .all_sectors = layout->sector_count,
                                .rbs = network->rbs,
                                .grid = grid};
  describe_paths(&job->plan, &job->plan.spec);
  if (model->describe)
    model->describe(&job->plan, &job->plan.spec);
  job->output = job->plan.spec;
  if (!network->scenario.propagation.spatial_correlation &&
      (propagation->shadowing || propagation->los == LOS_RANDOM))
    note(callbacks,
         "each pixel draws its own shadowing%s. For a smooth map set "
         "propagation.spatial_correlation = true, or shadowing = false%s.",
         propagation->los == LOS_RANDOM ? " and line of sight" : "",
         propagation->los == LOS_RANDOM ? " with los = \"never\" or \"always\"" : "");
  return true;
}

void job_free(Job *job) {
  if (job->uplink)
    job_free(&job->uplink->job);
  free(job->uplink);
  coexistence_free(&job->plan.coexistence);
  if (job->plan.link_tables)
    job->plan.link_model->release(job->plan.link_tables);
  mac_rules_free(&job->plan.mac);
  large_scale_free(&job->plan.large_scale);
}
