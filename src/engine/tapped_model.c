#include "engine/tapped_model.h"

#include "engine/link_model.h"
#include "interfere/coexistence_step.h"
#include "interfere/fading_tables.h"

#include <stdlib.h>

static bool runs_on(const Kernels *kernels) {
  return kernels->tapped;
}

static bool build(RunPlan *plan, Error *error) {
  plan->link_tables = allocate(1, sizeof(Fading), error);
  return plan->link_tables &&
         fading_build(plan->link_tables, &plan->network->scenario, plan->network->rbs, error);
}

static void release(void *tables) {
  fading_free(tables);
  free(tables);
}

static size_t link_bytes(const RunPlan *plan, const Batch *batch) {
  return plan->spec.slots ? first_row(batch_tiles(batch), linked_sectors(&plan->spec)) * sizeof(LinkRow) : 0;
}

static void *upload(const Runner *runner, Error *error) {
  const Fading *host = runner->plan.link_tables;
  uint32_t rbs = runner->plan.spec.rbs;
  Fading *fading = allocate(1, sizeof *fading, error);
  if (!fading)
    return NULL;
  *fading = *host;
  fading->process = upload_table(runner, host->process, PROCESS_POINTS * sizeof(ProcessPoint));
  fading->phasors = upload_table(runner, host->phasors, phasor_count(rbs) * sizeof(Phasor));
  fading->rays = upload_table(runner, host->rays, (RAY_PHASES + 1) * sizeof(PairSums));
  if (runner->kernels->tapped->load)
    runner->kernels->tapped->load(runner->session, host, rbs);
  return fading;
}

static void drop(const Runner *runner, const DropStep *step) {
  runner->kernels->tapped->drop(runner->session,
                                &(TappedDropStep){*step, *(Fading *)runner->link_tables, runner->links});
}

static InterferenceStep interference_step(const Runner *runner, const Batch *batch, float *sinr) {
  return (InterferenceStep){.fading = *(Fading *)runner->link_tables,
                            .batch = *batch,
                            .sector_count = runner->mac.linked_sectors,
                            .rbs = runner->mac.rbs,
                            .links = runner->links,
                            .interfering_sectors = runner->mac.uplink ? 0 : runner->mac.sector_count,
                            .limits = runner->mac.limits,
                            .sinr = sinr};
}

static UplinkStep uplink_step(const Runner *runner, const Batch *batch, const MacState *state,
                              float *interference) {
  return (UplinkStep){*(Fading *)runner->link_tables,
                      *batch,
                      runner->mac.sector_count,
                      runner->mac.linked_sectors,
                      runner->mac.rbs,
                      runner->links,
                      state->sectors,
                      state->grants,
                      interference,
                      runner->mac.stepped};
}

static void interfere(const Runner *runner, const Batch *batch, const Results *results) {
  InterferenceStep step = interference_step(runner, batch, results->sinr);
  step.bit_sums = results->bit_sums;
  runner->kernels->tapped->interfere(runner->session, &step);
}

// The uplink takes only its signals from the first kernel.
static void measure(const Runner *runner, const MacStep *mac, Measurement into) {
  InterferenceStep step = interference_step(runner, &mac->batch, into.unit_sinr);
  step.batch.first_slot = mac->slot - mac->rules.warmup_slots;
  step.batch.slots = 1;
  step.power = mac->state.power;
  runner->kernels->tapped->interfere(runner->session, &step);
  if (mac->rules.uplink) {
    UplinkStep uplink = uplink_step(runner, &step.batch, &mac->state, into.interference);
    runner->kernels->tapped->uplink_interference(runner->session, &uplink);
  }
  if (mac->further.at_ues) {
    step.interfering_sectors = 0;
    step.sinr = mac->further.signal;
    runner->kernels->tapped->interfere(runner->session, &step);
  }
  if (mac->further.at_ues || mac->further.at_sectors) {
    MacStep adding = *mac;
    adding.channel = into;
    runner->kernels->run_mac_phase(runner->session, &adding, PHASE_ADD_FURTHER);
  }
}

static void share_state(const Runner *runner, const Batch *batch, CoexistenceStep *step) {
  const Fading *fading = runner->link_tables;
  if (!runner->mac.uplink)
    return;
  step->links = runner->links;
  step->link_scales[0] = fading->scale_without_ray;
  step->link_scales[1] = fading->scale_with_ray;
  step->link_stride = batch->stride;
  step->linked_sectors = runner->mac.linked_sectors;
}

static void finish(const Runner *runner, const MacStep *mac) {
  if (has(&runner->plan.spec, HAS_UPLINK | HAS_AGGRESSORS))
    runner->kernels->tapped->aggressor_energy(
        runner->session,
        &(AggressorStep){uplink_step(runner, &mac->batch, &mac->state, NULL), first_faded_aggressor(runner),
                         mac->state.ues, mac->results.sector_counters});
}

// Two a tap, since RBs at -f and +f share their products; six to form, square, scale and add H.
static double fma_per_sample(const RunPlan *plan) {
  return 2.0 * ((const Fading *)plan->link_tables)->tap_count + 6;
}

const LinkModel tapped_model = {.name = "tapped delay lines",
                                .runs_on = runs_on,
                                .build = build,
                                .release = release,
                                .link_bytes = link_bytes,
                                .upload = upload,
                                .drop = drop,
                                .interfere = interfere,
                                .measure = measure,
                                .finish = finish,
                                .share_state = share_state,
                                .fma_per_sample = fma_per_sample};
