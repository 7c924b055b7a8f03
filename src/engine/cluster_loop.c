// The order of one scheduled slot's phases with the cluster channel.
#include "engine/cluster_model.h"

static void queue(const Runner *runner, const ClusterStep *step, SlotPhase phase) {
  runner->kernels->clusters->run_slot_phase(runner->session, step, phase);
}

static ClusterStep cluster_step(const Runner *runner, const ClusterMemory *memory, const MacStep *mac) {
  const ClusterConstants *constants = runner->link_tables;
  ClusterStep step = memory->step;
  step.spatial.mac = *mac;
  step.spatial.rules = constants->rules;
  step.shape = memory->shape;
  step.links = memory->links;
  step.codebook = constants->codebook;
  step.noise_dbm = runner->large_scale.noise_dbm;
  step.own_ues = runner->plan.network->ues;
  return step;
}

// Returns this slot's channels. The first of every few slots fades them all.
static const Whole *queue_fading(const Runner *runner, const ClusterMemory *memory, const MacStep *mac) {
  const Batch *batch = &mac->batch;
  uint32_t done = mac->slot - batch->first_slot, ahead = done % memory->slots_ahead;
  FadeStep step = {memory->shape,
                   memory->links,
                   ((const ClusterConstants *)runner->link_tables)->fading,
                   batch->drops * batch->ues,
                   mac->slot - mac->rules.warmup_slots,
                   min_u32(memory->slots_ahead, batch->slots - done),
                   memory->channels};
  if (ahead == 0)
    runner->kernels->clusters->fade(runner->session, &step);
  return memory->channels + ahead * slot_words(&step);
}

// The latest that was measured in or before a slot.
static Report report_of(const ClusterMemory *memory, const MacRules *rules, uint32_t slot) {
  size_t entry = slot / rules->feedback_period % rules->reports;
  return (Report){memory->reports.rank + entry * memory->rank_values,
                  memory->reports.signatures + entry * memory->signature_values,
                  memory->reports.directions + entry * memory->direction_values};
}

// Under the precoders that were granted last, or before any.
static void queue_interference(const Runner *runner, ClusterStep *step, bool for_reports, bool before_any) {
  const MacRules *rules = &step->spatial.mac.rules;
  step->for_all_ues = for_reports;
  step->has_mean = before_any || step->shape.links < rules->linked_sectors;
  if (rules->uplink) {
    queue(runner, step, SLOT_UPLINK_COVARIANCE);
    return;
  }
  runner->kernels->clusters->apply_precoders(runner->session, step);
  if (step->has_mean)
    queue(runner, step, SLOT_MEAN_INTERFERENCE);
}

static void queue_report(const Runner *runner, const ClusterMemory *memory, ClusterStep *step) {
  step->spatial.report = report_of(memory, &step->spatial.mac.rules, step->spatial.mac.slot);
  queue(runner, step, SLOT_REPORT);
}

void queue_cluster_slot(const Runner *runner, const MacStep *mac, const Results *results) {
  ClusterMemory memory = lay_out_clusters(&runner->plan, &runner->largest, runner->links);
  ClusterStep step = cluster_step(runner, &memory, mac);
  const MacRules *rules = &mac->rules;
  uint32_t slot = mac->slot, delay = rules->feedback_delay;
  bool reported = slot % rules->feedback_period == 0;
  step.samples = results->samples;
  step.channels = queue_fading(runner, &memory, mac);
  if (slot == 0)
    queue(runner, &step, SLOT_START);
  if (reported && (delay == 0 || slot == 0)) {
    queue_interference(runner, &step, true, slot == 0);
    queue_report(runner, &memory, &step);
  }
  step.spatial.report = report_of(&memory, rules, slot > delay ? slot - delay : 0);
  queue(runner, &step, SLOT_OPEN);
  queue(runner, &step, step.spatial.rules.in_turn ? SLOT_PAIR_IN_TURN : SLOT_PAIR);
  queue(runner, &step, SLOT_PRECODE);
  queue(runner, &step, SLOT_ADAPT);
  queue_interference(runner, &step, reported && delay > 0, false);
  queue(runner, &step, rules->uplink ? SLOT_UPLINK_RECEIVE : SLOT_DOWNLINK_RECEIVE);
  queue(runner, &step, SLOT_SETTLE);
  if (slot >= rules->warmup_slots && (mac->sinr_samples || step.samples.channel))
    queue(runner, &step, SLOT_RECORD);
  if (reported && delay > 0)
    queue_report(runner, &memory, &step);
}

void queue_cluster_finish(const Runner *runner, const MacStep *mac) {
  ClusterMemory memory = lay_out_clusters(&runner->plan, &runner->largest, runner->links);
  ClusterStep step = cluster_step(runner, &memory, mac);
  if (has(&runner->plan.spec, HAS_UPLINK | HAS_AGGRESSORS))
    queue(runner, &step, SLOT_FINISH);
}
