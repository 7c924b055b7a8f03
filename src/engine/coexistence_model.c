#include "engine/coexistence_model.h"

#include "engine/cluster_model.h"
#include "engine/link_model.h"
#include "interfere/coexistence_phases.h"

// Of a pass. The UEs and sectors of the second network count only if they have cross-links or leakage.
static CoexistenceStep shape_of(const RunPlan *plan) {
  const OutputSpec *spec = &plan->spec;
  const Aggressors *aggressors = &plan->large_scale.aggressors;
  bool second = spec->contents & (HAS_CROSS_LINKS | HAS_STEPPED_LEAKAGE), clusters = has(spec, HAS_CLUSTERS);
  return (CoexistenceStep){.sectors = spec->all_sectors,
                           .own_sectors = aggressors->first_sector,
                           .own_ues = min_u32(aggressors->first_ue, spec->ues),
                           .second_sectors =
                               second ? aggressors->first_external - aggressors->first_sector : 0,
                           .second_ues = second ? aggressors->first_external_ue - aggressors->first_ue : 0,
                           .leaks = has(spec, HAS_STEPPED_LEAKAGE),
                           .rbs = spec->rbs,
                           .bands = clusters ? spec->subbands : spec->rbs,
                           .spatial = clusters ? host_constants(plan)->rules : (SpatialRules){0}};
}

#define RESERVE(array, wanted, count)                                                                        \
  ((array) = reserve(memory, bytes, (wanted) ? drops * (count) : 0, sizeof *(array)))

// The sums come first, as the drop step clears them.
static CoexistenceArrays lay_out(const RunPlan *plan, size_t drops, char *memory, size_t *bytes,
                                 size_t *sum_bytes) {
  const OutputSpec *spec = &plan->spec;
  CoexistenceStep it = shape_of(plan);
  bool crossed = has(spec, HAS_CROSS_LINKS), leaks = has(spec, HAS_STEPPED_LEAKAGE),
       snapshots = has(spec, HAS_SNAPSHOTS), hears = has(spec, HAS_RECEIVERS) && !snapshots,
       clusters = has(spec, HAS_CLUSTERS);
  size_t ues = (size_t)it.own_ues + it.second_ues, sector_bands = (size_t)it.sectors * it.bands,
         pairs = (size_t)it.own_sectors * it.second_sectors, positions = it.spatial.sector.positions,
         victims = spec->receivers;
  CoexistenceArrays arrays;
  RESERVE(arrays.ue_cross_sums, crossed, ues * it.bands);
  RESERVE(arrays.sector_cross_sums, crossed, sector_bands);
  RESERVE(arrays.leakage_sums, leaks, sector_bands);
  RESERVE(arrays.further.at_sectors, crossed || leaks, sector_bands);
  *sum_bytes = *bytes;
  RESERVE(arrays.further.at_ues, crossed, ues * it.bands);
  RESERVE(arrays.further.signal, crossed && !clusters, ues * it.bands);
  RESERVE(arrays.further.covariance, crossed, sector_bands * triangle_size(it.spatial.sector.ports));
  RESERVE(arrays.beam_powers, crossed && clusters, sector_bands * max_u32(it.own_sectors, it.second_sectors));
  RESERVE(arrays.placed, crossed || hears, ues);
  RESERVE(arrays.ue_gains, crossed, (size_t)it.own_ues * it.second_ues);
  RESERVE(arrays.mast_links, crossed, pairs);
  RESERVE(arrays.mast_steering, crossed, 2 * pairs * positions);
  RESERVE(arrays.edge_rbs, leaks, plan->network->all_ues);
  RESERVE(arrays.sector_to_victim, hears, victims * it.own_sectors);
  RESERVE(arrays.victim_steering, hears, victims * it.own_sectors * positions);
  RESERVE(arrays.ue_to_victim, hears, victims * it.own_ues);
  RESERVE(arrays.heard, hears || snapshots, victims * it.own_sectors);
  RESERVE(arrays.serving, snapshots, ues);
  RESERVE(arrays.beams, snapshots, (size_t)it.own_sectors * plan->coexistence.snapshots.beams);
  return arrays;
}

size_t coexistence_bytes(const RunPlan *plan, const Batch *batch) {
  size_t bytes = 0, sum_bytes;
  lay_out(plan, batch->drops, NULL, &bytes, &sum_bytes);
  return bytes;
}

CoexistenceStep coexistence_step(const Runner *runner, const Batch *batch) {
  CoexistenceStep step = shape_of(&runner->plan);
  step.drop = (DropStep){.large_scale = runner->large_scale, .batch = *batch};
  step.model = runner->coexistence;
  step.arrays =
      lay_out(&runner->plan, runner->largest.drops, runner->coexistence_memory, &(size_t){0}, &(size_t){0});
  step.victim_shares = runner->victim_shares;
  step.subbands = has(&runner->plan.spec, HAS_CLUSTERS) ? runner->mac.bands.groups : NULL;
  return step;
}

static void queue_phases(const Runner *runner, const CoexistenceStep *step, CoexistencePhase first,
                         CoexistencePhase last) {
  for (int phase = (int)first; phase <= (int)last; phase++)
    runner->kernels->coexist(runner->session, step, phase);
}

void queue_coexistence_drop(const Runner *runner, const Batch *batch) {
  const OutputSpec *spec = &runner->plan.spec;
  CoexistenceStep step = coexistence_step(runner, batch);
  size_t sum_bytes;
  lay_out(&runner->plan, runner->largest.drops, NULL, &(size_t){0}, &sum_bytes);
  runner->device->clear(runner->session, runner->coexistence_memory, sum_bytes);
  if (has(spec, HAS_CROSS_LINKS) || has(spec, HAS_RECEIVERS))
    queue_phases(runner, &step, PLACE_UES, has(spec, HAS_CROSS_LINKS) ? LINK_MASTS : PLACE_UES);
  if (has(spec, HAS_RECEIVERS))
    queue_phases(runner, &step, LINK_SECTORS_TO_VICTIMS, LINK_UES_TO_VICTIMS);
}

static bool runs_on(const Kernels *kernels) {
  return kernels->coexist;
}

static float share_of_time(const TddPattern *pattern, int direction) {
  return (float)(1 - idle_time(pattern, direction, 0, pattern->period).share);
}

static void take_snapshots(const Runner *runner, const DropStep *drop) {
  CoexistenceStep step = coexistence_step(runner, &drop->batch);
  step.drop = *drop;
  step.results.victim_inr_db = drop->results.snapshot_inr_db;
  step.down.own_share = share_of_time(runner->plan.patterns, DOWNLINK);
  step.up.own_share = share_of_time(runner->plan.patterns, UPLINK);
  step.power_control = runner->mac.power_control[OWN_NETWORK];
  queue_phases(runner, &step, ATTACH_IN_SNAPSHOTS, HEAR_SNAPSHOTS);
  queue_phases(runner, &step, SUM_AT_VICTIMS, SUM_AT_VICTIMS);
}

const LinkModel snapshot_model = {.name = "snapshots", .runs_on = runs_on, .drop = take_snapshots};
