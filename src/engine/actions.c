#include "engine/actions.h"

static bool check_kinds(const RunPlan *plan, const Actions *actions, Error *error) {
  if (actions->owners && !has(&plan->spec, HAS_OWNERS))
    return refuse(
        error, "owners cannot be set with clusters, where UEs share an RB. Steer the pairing with weights.");
  if (actions->relative_power && plan->mac.uplink)
    return refuse(error,
                  "relative_power cannot be set in the uplink, where each UE's power control sets it.");
  if (actions->weights && actions->owners)
    return refuse(error, "weights have no effect beside owners. Give one of the two.");
  return !actions->weights || plan->mac.scheduler != ROUND_ROBIN ||
         refuse(error, "weights have no effect on round robin. Choose another scheduler.type.");
}

static const void *staged(const Runner *runner, const void *array, size_t bytes, char *memory) {
  if (!array || runner->device->holds(runner->session, array))
    return array;
  runner->device->copy(runner->session, memory, array, bytes);
  return memory;
}

// Weights and owners never come together, and share their place.
static bool stage_actions(Stepper *stepper, Actions *actions, Error *error) {
  const Runner *runner = &stepper->engine.runner;
  const OutputSpec *spec = &runner->plan.spec;
  size_t by_ue = sizeof(float) * spec->drops * spec->ues,
         by_rb = sizeof(float) * spec->drops * spec->sectors * spec->rbs;
  if (!stepper->staged_actions && !(stepper->staged_actions = runner->device->allocate(
                                        runner->session, by_rb + (by_ue > by_rb ? by_ue : by_rb))))
    return await_device(runner, error);
  actions->relative_power = staged(runner, actions->relative_power, by_rb, stepper->staged_actions);
  actions->weights = staged(runner, actions->weights, by_ue, stepper->staged_actions + by_rb);
  actions->owners = staged(runner, actions->owners, by_rb, stepper->staged_actions + by_rb);
  return true;
}

static const char *const reasons[LEGAL] = {
    [BAD_WEIGHT] = "must be finite, and 0 or more",
    [BAD_POWER] = "must be finite, and 0 or more",
    [POWER_OUTSIDE_BAND] = "must be 0, as reuse.scheme keeps the sector off that RB",
    [POWER_SPLITS_SUBBAND] = "must be the same on all RBs of a subband, of mimo.rbs_per_subband",
    [OWNER_SPLITS_GROUP] = "must be the same on all RBs of a group, of scheduler.rbs_per_group",
    [OWNER_DISPLACES_RESENT] = "must be the UE in `reserved`, whose block HARQ resends there",
    [OWNER_OF_SILENT_RB] = "must be -1, as reuse or a partial load switches that RB off; see `reserved`",
    [OWNER_NOT_SERVED] = "must be -1 or a UE that the sector serves",
    [OWNER_NOT_SCHEDULABLE] =
        "that UE has nothing to send, or resends a block on other RBs; see `schedulable`"};

static bool describe_violation(const Stepper *stepper, const Actions *actions, size_t cell, Error *error) {
  const OutputSpec *spec = &stepper->engine.runner.plan.spec;
  uint32_t word = ~stepper->observation.violations[cell], index = word >> VIOLATION_BITS;
  Violation violation = (Violation)(word & ((1u << VIOLATION_BITS) - 1));
  size_t drop = cell / spec->sectors, sector = cell % spec->sectors, at = cell * spec->rbs + index;
  float amount;
  int32_t ue;
  if (violation == POWER_ABOVE_TOTAL)
    return refuse(error, "relative_power[%zu, %zu, :] has a mean above 1, which is the sector's whole power.",
                  drop, sector);
  if (violation == BAD_WEIGHT)
    return stepper_copy(stepper, &amount, actions->weights + drop * spec->ues + index, sizeof amount,
                        error) &&
           refuse(error, "weights[%zu, %u] is %g, but %s.", drop, index, amount, reasons[violation]);
  if (violation < POWER_ABOVE_TOTAL)
    return stepper_copy(stepper, &amount, actions->relative_power + at, sizeof amount, error) &&
           refuse(error, "relative_power[%zu, %zu, %u] is %g, but %s.", drop, sector, index, amount,
                  reasons[violation]);
  return stepper_copy(stepper, &ue, actions->owners + at, sizeof ue, error) &&
         refuse(error, "owners[%zu, %zu, %u] is %d, but %s.", drop, sector, index, ue, reasons[violation]);
}

bool accept_actions(Stepper *stepper, Actions *actions, Error *error) {
  const Runner *runner = &stepper->engine.runner;
  if (!actions->weights && !actions->owners && !actions->relative_power)
    return true;
  if (!check_kinds(&runner->plan, actions, error) || !stage_actions(stepper, actions, error))
    return false;
  MacStep step = stepper->step;
  step.actions = *actions;
  runner->kernels->run_mac_phase(runner->session, &step, PHASE_CHECK);
  size_t cells = (size_t)step.batch.drops * step.rules.sector_count;
  if (!stepper_wait(stepper, error))
    return false;
  for (size_t cell = 0; cell < cells; cell++)
    if (step.observation.violations[cell]) {
      describe_violation(stepper, actions, cell, error);
      memset(step.observation.violations, 0, cells * sizeof(uint32_t));
      return false;
    }
  return true;
}
