// The order of one scheduled slot's phases with the cluster channel.
#include "engine/cluster_model.h"
#include "engine/link_model.h"
#include "schedule/feedback.h"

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
  size_t ahead = (mac->slot - mac->batch.first_slot) % memory->slots_ahead;
  step.channels = memory->channels + ahead * step_ues(&step) * ue_channel_words(&step.shape);
  step.codebook = constants->codebook;
  step.noise_dbm = runner->large_scale.noise_dbm;
  step.own_ues = runner->plan.network->ues;
  return step;
}

static FadeStep fade_step(const Runner *runner, const ClusterMemory *memory, const MacStep *mac) {
  const Batch *batch = &mac->batch;
  uint32_t done = mac->slot - batch->first_slot;
  return (FadeStep){memory->shape,
                    memory->links,
                    ((const ClusterConstants *)runner->link_tables)->fading,
                    batch->drops * batch->ues,
                    mac->slot - mac->rules.warmup_slots,
                    min_u32(memory->slots_ahead, batch->slots - done),
                    memory->channels};
}

// The first of every few slots fades them all.
static void queue_fading(const Runner *runner, const ClusterMemory *memory, const MacStep *mac) {
  FadeStep step = fade_step(runner, memory, mac);
  if ((mac->slot - mac->batch.first_slot) % memory->slots_ahead == 0)
    runner->kernels->clusters->fade(runner->session, &step);
}

static Report report_of(const ClusterMemory *memory, size_t entry) {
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
  step->spatial.report = report_of(memory, latest_report(&step->spatial.mac.rules, step->spatial.mac.slot));
  queue(runner, step, SLOT_REPORT);
}

static void queue_transmission(const Runner *runner, const ClusterMemory *memory, ClusterStep *step) {
  const MacStep *mac = &step->spatial.mac;
  bool reports = reports_after_scheduling(&mac->rules, mac->slot);
  queue(runner, step, SLOT_OPEN);
  queue(runner, step, step->spatial.rules.in_turn ? SLOT_PAIR_IN_TURN : SLOT_PAIR);
  queue(runner, step, SLOT_PRECODE);
  queue(runner, step, SLOT_ADAPT);
  queue_interference(runner, step, reports, false);
  queue(runner, step, mac->rules.uplink ? SLOT_UPLINK_RECEIVE : SLOT_DOWNLINK_RECEIVE);
  queue(runner, step, SLOT_SETTLE);
  if (mac->slot >= mac->rules.warmup_slots && (mac->sinr_samples || step->samples.channel))
    queue(runner, step, SLOT_RECORD);
  if (reports)
    queue_report(runner, memory, step);
}

void queue_cluster_slot(const Runner *runner, const MacStep *mac, const Results *results, unsigned parts) {
  ClusterMemory memory = lay_out_clusters(&runner->plan, &runner->largest, runner->links);
  ClusterStep step = cluster_step(runner, &memory, mac);
  step.samples = results->samples;
  if (parts & UP_TO_SCHEDULING) {
    queue_fading(runner, &memory, mac);
    if (mac->slot == 0)
      queue(runner, &step, SLOT_START);
    if (reports_before_scheduling(&mac->rules, mac->slot)) {
      queue_interference(runner, &step, true, mac->slot == 0);
      queue_report(runner, &memory, &step);
    }
  }
  step.spatial.report = report_of(&memory, report_in_use(&mac->rules, mac->slot));
  if (parts & OBSERVATION)
    queue(runner, &step, SLOT_OBSERVE);
  if (parts & FROM_SCHEDULING)
    queue_transmission(runner, &memory, &step);
}

void queue_cluster_finish(const Runner *runner, const MacStep *mac) {
  ClusterMemory memory = lay_out_clusters(&runner->plan, &runner->largest, runner->links);
  ClusterStep step = cluster_step(runner, &memory, mac);
  if (has(&runner->plan.spec, HAS_UPLINK | HAS_AGGRESSORS))
    queue(runner, &step, SLOT_FINISH);
}

void queue_cluster_channels(const Runner *runner, const Batch *batch, ChannelSamples samples) {
  ClusterMemory memory = lay_out_clusters(&runner->plan, &runner->largest, runner->links);
  MacStep mac = {.rules = runner->mac, .sectors = runner->large_scale.sectors, .batch = *batch};
  const struct ClusterKernels *kernels = runner->kernels->clusters;
  while (mac.slot < batch->slots) {
    ClusterStep step = cluster_step(runner, &memory, &mac);
    step.samples = samples;
    FadeStep fading = fade_step(runner, &memory, &mac);
    if (kernels->fade_samples && kernels->fade_samples(runner->session, &fading, &step)) {
      mac.slot += fading.slots;
      continue;
    }
    queue_fading(runner, &memory, &mac);
    queue(runner, &step, SLOT_EXPORT);
    mac.slot++;
  }
}
