#include "engine/slot_loop.h"

typedef struct {
  MacState state;
  Measurement first; // the reports follow it, and then one more for slots that are not reported
  size_t sinr_values, interference_values, bytes;
} MacMemory;

static void *carve(char *memory, size_t *used, size_t count, size_t size) {
  size_t offset = *used;
  *used += (count * size + 255) / 256 * 256;
  return memory ? memory + offset : NULL;
}

static MacMemory lay_out_mac(const Job *job, const Batch *batch, char *memory) {
  const MacRules *rules = &job->mac;
  size_t ues = (size_t)batch->drops * batch->ues, cells = (size_t)batch->drops * job->sectors, used = 0;
  MacMemory mac = {.sinr_values = ues * job->rbs,
                   .interference_values = rules->uplink ? cells * job->rbs : 0};
  MacState *state = &mac.state;
  state->sectors = carve(memory, &used, cells, sizeof *state->sectors);
  state->ues = carve(memory, &used, ues, sizeof *state->ues);
  state->blocks = carve(memory, &used, ues * rules->link.harq_slots, sizeof *state->blocks);
  state->soft = carve(memory, &used, cells * rules->link.harq_slots * job->rbs, sizeof *state->soft);
  state->arrivals = carve(memory, &used, ues * rules->traffic.queue_files, sizeof *state->arrivals);
  state->ue_counts =
      carve(memory, &used, rules->ue_histograms ? ues * (SINR_BINS + MAX_MCS) : 0, sizeof *state->ue_counts);
  state->grants = carve(memory, &used, cells * job->rbs, sizeof *state->grants);
  state->power = carve(memory, &used, power_row(batch->drops, 0, job->sectors, job->rbs) + POWER_PADDING,
                       sizeof *state->power);
  mac.first.unit_sinr = carve(memory, &used, (rules->reports + 1) * mac.sinr_values, sizeof(float));
  mac.first.interference =
      carve(memory, &used, (rules->reports + 1) * mac.interference_values, sizeof(float));
  mac.bytes = used;
  return mac;
}

size_t mac_bytes(const Job *job, const Batch *batch) {
  return job->mac.scheduled ? lay_out_mac(job, batch, NULL).bytes : 0;
}

static Measurement measurement_at(const MacMemory *mac, uint32_t entry) {
  return (Measurement){mac->first.unit_sinr + entry * mac->sinr_values,
                       mac->first.interference + entry * mac->interference_values};
}

// The latest report that was measured in or before a slot.
static Measurement report_of(const MacMemory *mac, const MacRules *rules, uint32_t slot) {
  return measurement_at(mac, slot / rules->feedback_period % rules->reports);
}

// This slot's fading, under the powers that were granted last.
static void measure(const Runner *runner, const MacStep *mac, InterferenceStep *step, Measurement into) {
  step->batch.first_slot = mac->slot - mac->rules.warmup_slots;
  step->sinr = into.unit_sinr;
  runner->backend->interfere(runner->session, step);
  if (mac->rules.uplink)
    runner->backend->uplink_interference(
        runner->session, &(UplinkStep){step->fading, step->batch, step->sector_count, step->rbs, step->links,
                                       mac->state.grants, into.interference});
}

static void queue_slot(const Runner *runner, const MacMemory *memory, MacStep *mac,
                       InterferenceStep *interference) {
  const MacRules *rules = &mac->rules;
  uint32_t slot = mac->slot, delay = rules->feedback_delay;
  bool reported = rules->reports && slot % rules->feedback_period == 0;
  if (rules->reports) {
    if (reported && (delay == 0 || slot == 0))
      measure(runner, mac, interference, report_of(memory, rules, slot));
    mac->channel = report_of(memory, rules, slot > delay ? slot - delay : 0);
  }
  runner->backend->run_mac_phase(runner->session, mac, PHASE_SCHEDULE);
  mac->channel =
      reported && delay > 0 ? report_of(memory, rules, slot) : measurement_at(memory, rules->reports);
  measure(runner, mac, interference, mac->channel);
  runner->backend->run_mac_phase(runner->session, mac, PHASE_RECEIVE);
}

void queue_scheduled_slots(const Runner *runner, const Batch *batch, const Results *results,
                           InterferenceStep interference) {
  const Job *job = runner->job;
  MacMemory memory = lay_out_mac(job, batch, runner->mac_memory);
  MacStep mac = {.rules = runner->rules,
                 .state = memory.state,
                 .sectors = runner->large_scale.sectors,
                 .links = runner->links,
                 .scale_with_ray = job->fading.scale_with_ray,
                 .scale_without_ray = job->fading.scale_without_ray,
                 .own_ues = job->large_scale.aggressors.first_ue,
                 .batch = *batch,
                 .results = *results};
  interference.batch = *batch;
  interference.batch.slots = 1;
  interference.power = memory.state.power;
  interference.interfering_sectors =
      job->mac.uplink ? 0 : job->sectors; // the uplink takes its signals from this step

  if (batch->first_slot == 0) {
    runner->backend->device->clear(runner->session, runner->mac_memory, memory.bytes);
    runner->backend->run_mac_phase(runner->session, &mac, PHASE_START);
  }
  for (uint32_t slot = 0; slot < batch->slots; slot++) {
    mac.slot = batch->first_slot + slot;
    queue_slot(runner, &memory, &mac, &interference);
  }
  if (ends_slots(job, batch))
    runner->backend->run_mac_phase(runner->session, &mac, PHASE_FINISH);
}
