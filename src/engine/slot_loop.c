#include "engine/slot_loop.h"

#include "engine/link_model.h"

typedef struct {
  MacState state;
  Measurement first; // the reports follow it, and then one more for slots that are not reported
  size_t sinr_values, interference_values, bytes;
} MacMemory;

static MacMemory lay_out_mac(const RunPlan *plan, const Batch *batch, char *memory) {
  const MacRules *rules = &plan->mac;
  const OutputSpec *spec = &plan->spec;
  size_t ues = (size_t)batch->drops * batch->ues, cells = (size_t)batch->drops * spec->sectors, used = 0;
  MacMemory mac = {.sinr_values = ues * spec->rbs,
                   .interference_values = rules->uplink ? cells * spec->rbs : 0};
  MacState *state = &mac.state;
  state->sectors = reserve(memory, &used, cells, sizeof *state->sectors);
  state->ues = reserve(memory, &used, ues, sizeof *state->ues);
  state->harq = reserve(memory, &used, ues * rules->link.harq_slots, sizeof *state->harq);
  state->soft = reserve(memory, &used, cells * rules->link.harq_slots * spec->rbs, sizeof *state->soft);
  state->arrivals = reserve(memory, &used, ues * rules->traffic.queue_files, sizeof *state->arrivals);
  state->ue_counts = reserve(memory, &used, rules->ue_histograms ? ues * (SINR_BINS + MAX_MCS) : 0,
                             sizeof *state->ue_counts);
  state->grants = reserve(memory, &used, cells * spec->rbs, sizeof *state->grants);
  state->power =
      reserve(memory, &used, power_row(batch->drops, 0, linked_sectors(spec), spec->rbs) + POWER_PADDING,
              sizeof *state->power);
  mac.first.unit_sinr = reserve(memory, &used, (rules->reports + 1) * mac.sinr_values, sizeof(float));
  mac.first.interference =
      reserve(memory, &used, (rules->reports + 1) * mac.interference_values, sizeof(float));
  mac.bytes = used;
  return mac;
}

size_t mac_bytes(const RunPlan *plan, const Batch *batch) {
  return has(&plan->spec, HAS_MAC) ? lay_out_mac(plan, batch, NULL).bytes : 0;
}

static Measurement measurement_at(const MacMemory *mac, uint32_t entry) {
  return (Measurement){mac->first.unit_sinr + entry * mac->sinr_values,
                       mac->first.interference + entry * mac->interference_values};
}

// The latest report that was measured in or before a slot.
static Measurement report_of(const MacMemory *mac, const MacRules *rules, uint32_t slot) {
  return measurement_at(mac, slot / rules->feedback_period % rules->reports);
}

static void queue_slot(const Runner *runner, const MacMemory *memory, MacStep *step) {
  const LinkModel *link_model = runner->plan.link_model;
  const MacRules *rules = &step->rules;
  uint32_t slot = step->slot, delay = rules->feedback_delay;
  bool reported = rules->reports && slot % rules->feedback_period == 0;
  if (rules->reports) {
    if (reported && (delay == 0 || slot == 0)) // under the powers that were granted last
      link_model->measure(runner, step, report_of(memory, rules, slot));
    step->channel = report_of(memory, rules, slot > delay ? slot - delay : 0);
  }
  runner->kernels->run_mac_phase(runner->session, step, PHASE_SCHEDULE);
  step->channel =
      reported && delay > 0 ? report_of(memory, rules, slot) : measurement_at(memory, rules->reports);
  link_model->measure(runner, step, step->channel);
  runner->kernels->run_mac_phase(runner->session, step, PHASE_RECEIVE);
}

void queue_scheduled_slots(const Runner *runner, const Batch *batch, const Results *results) {
  MacMemory memory = lay_out_mac(&runner->plan, batch, runner->mac_memory);
  MacStep step = {.rules = runner->mac,
                  .state = memory.state,
                  .sectors = runner->large_scale.sectors,
                  .batch = *batch,
                  .dropped = results->drop,
                  .results = results->mac,
                  .sinr_samples = results->sinr};
  if (batch->first_slot == 0) {
    runner->device->clear(runner->session, runner->mac_memory, memory.bytes);
    runner->kernels->run_mac_phase(runner->session, &step, PHASE_START);
  }
  for (uint32_t slot = 0; slot < batch->slots; slot++) {
    step.slot = batch->first_slot + slot;
    if (runner->plan.link_model->slot)
      runner->plan.link_model->slot(runner, &step, results);
    else
      queue_slot(runner, &memory, &step);
  }
  if (ends_slots(&runner->plan.spec, batch)) {
    runner->kernels->run_mac_phase(runner->session, &step, PHASE_FINISH);
    runner->plan.link_model->finish(runner, &step);
  }
}
