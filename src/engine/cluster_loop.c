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
  step.first_counted_ue = first_faded_aggressor(runner);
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

// With TDD the mean holds the cross-links too.
static bool has_mean(const Runner *runner, const ClusterStep *step) {
  return step->shape.links < runner->mac.linked_sectors || has(&runner->plan.spec, HAS_TDD);
}

// Under the precoders that were granted last, or before any.
static void queue_interference(const Runner *runner, const ClusterStep *step) {
  if (runner->mac.uplink) {
    queue(runner, step, SLOT_UPLINK_COVARIANCE);
    return;
  }
  runner->kernels->clusters->apply_precoders(runner->session, step);
  if (step->has_mean)
    queue(runner, step, SLOT_MEAN_INTERFERENCE);
}

static void queue_report(const Runner *runner, const ClusterMemory *memory, ClusterStep step,
                         uint32_t entry) {
  step.spatial.report = report_of(memory, entry);
  queue(runner, &step, SLOT_REPORT);
}

static void queue_early_report(const Runner *runner, const ClusterMemory *memory, ClusterStep step,
                               uint32_t entry) {
  step.spatial.mac.reporting_networks = BOTH_NETWORKS;
  step.has_mean |= step.spatial.mac.slot == 0;
  queue_interference(runner, &step);
  queue_report(runner, memory, step, entry);
}

static void queue_scheduling(const Runner *runner, const ClusterStep *step, bool adapts_aside) {
  queue(runner, step, SLOT_OPEN);
  queue(runner, step, step->spatial.rules.in_turn ? SLOT_PAIR_IN_TURN : SLOT_PAIR);
  queue(runner, step, SLOT_PRECODE);
  if (adapts_aside)
    runner->kernels->clusters->run_phase_aside(runner->session, step, SLOT_ADAPT);
  else if (!step->spatial.mac.idle)
    queue(runner, step, SLOT_ADAPT);
}

void queue_cluster_slot(const Runner *runner, const MacStep *mac, const Results *results, unsigned parts,
                        Feedback feedback) {
  ClusterMemory memory = lay_out_clusters(&runner->plan, &runner->largest, runner->links);
  ClusterStep step = cluster_step(runner, &memory, mac);
  step.samples = results->samples;
  step.has_mean = has_mean(runner, &step);
  step.spatial.report = report_of(&memory, feedback.in_use);
  if (parts & UP_TO_SCHEDULING) {
    queue_fading(runner, &memory, mac);
    if (mac->slot == 0)
      queue(runner, &step, SLOT_START);
    if (feedback.before_scheduling)
      queue_early_report(runner, &memory, step, feedback.latest);
  }
  if (parts & OBSERVATION)
    queue(runner, &step, SLOT_OBSERVE);
  // Only decoding needs the blocks' MCS.
  bool adapts_aside =
      runner->kernels->clusters->run_phase_aside && parts & SCHEDULING && parts & RECEIVING && !mac->idle;
  if (parts & SCHEDULING)
    queue_scheduling(runner, &step, adapts_aside);
  if (parts & MEASURING) {
    queue_interference(runner, &step);
    queue(runner, &step, mac->rules.uplink ? SLOT_UPLINK_RECEIVE : SLOT_DOWNLINK_RECEIVE);
  }
  if (adapts_aside)
    runner->kernels->clusters->await_aside(runner->session);
  if (parts & RECEIVING) {
    queue(runner, &step, SLOT_SETTLE);
    if (mac->slot >= mac->rules.warmup_slots && (mac->sinr_samples || step.samples.channel))
      queue(runner, &step, SLOT_RECORD);
  }
  if (parts & REPORTING && feedback.after_scheduling)
    queue_report(runner, &memory, step, feedback.latest);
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
