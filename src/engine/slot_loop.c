#include "engine/slot_loop.h"

#include "schedule/feedback.h"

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

// Without TDD all UEs report at once, so a slot is measured straight into its report.
void queue_slot_parts(const Runner *runner, MacStep *step, const Results *results, unsigned parts,
                      Feedback feedback) {
  const LinkModel *link_model = runner->plan.link_model;
  if (link_model->slot) {
    link_model->slot(runner, step, results, parts, feedback);
    return;
  }
  MacMemory memory = lay_out_mac(&runner->plan, &step->batch, runner->mac_memory);
  bool copies = runner->plan.spec.contents & (HAS_TDD | IS_TDD_UPLINK);
  step->report = measurement_at(&memory, feedback.latest);
  if (parts & UP_TO_SCHEDULING && feedback.before_scheduling)
    link_model->measure(runner, step, step->report);
  step->channel = measurement_at(&memory, feedback.in_use);
  if (parts & OBSERVATION)
    runner->kernels->run_mac_phase(runner->session, step, PHASE_OBSERVE);
  if (parts & SCHEDULING)
    runner->kernels->run_mac_phase(runner->session, step, PHASE_SCHEDULE);
  if (!(parts & (MEASURING | RECEIVING | REPORTING)))
    return;
  step->channel =
      feedback.after_scheduling && !copies ? step->report : measurement_at(&memory, step->rules.reports);
  if (parts & MEASURING)
    link_model->measure(runner, step, step->channel);
  if (parts & RECEIVING)
    runner->kernels->run_mac_phase(runner->session, step, PHASE_RECEIVE);
  if (parts & REPORTING && feedback.after_scheduling && copies)
    runner->kernels->run_mac_phase(runner->session, step, PHASE_KEEP_REPORT);
}

void queue_slot(const Runner *runner, MacStep *step, const Results *results, unsigned parts) {
  Feedback feedback = feedback_in(&step->rules, step->slot);
  step->process = step->rules.link.count ? step->slot % step->rules.link.harq_slots : 0;
  step->reporting_networks = feedback.after_scheduling ? BOTH_NETWORKS : 0;
  queue_slot_parts(runner, step, results, parts, feedback);
}

MacStep begin_slots(const Runner *runner, const Batch *batch, const Results *results) {
  MacMemory memory = lay_out_mac(&runner->plan, batch, runner->mac_memory);
  MacStep step = {.rules = runner->mac,
                  .state = memory.state,
                  .sectors = runner->large_scale.sectors,
                  .batch = *batch,
                  .slot = batch->first_slot,
                  .dropped = results->drop,
                  .results = results->mac,
                  .sinr_samples = results->sinr};
  if (batch->first_slot == 0) {
    runner->device->clear(runner->session, runner->mac_memory, memory.bytes);
    runner->kernels->run_mac_phase(runner->session, &step, PHASE_START);
  }
  return step;
}

void end_slots(const Runner *runner, MacStep step) {
  if (!ends_slots(&runner->plan.spec, &step.batch))
    return;
  step.slot = simulated_slots(&runner->plan.spec) - 1;
  runner->kernels->run_mac_phase(runner->session, &step, PHASE_FINISH);
  runner->plan.link_model->finish(runner, &step);
}

// Where nothing lies between one slot's end and the next one's scheduling, they can be one step.
static void queue_joined_slots(const Runner *runner, MacStep *step, const Results *results,
                               uint32_t last_slot) {
  queue_slot(runner, step, results, UP_TO_SCHEDULING | SCHEDULING);
  while (step->slot < last_slot) {
    queue_slot(runner, step, results, MEASURING);
    MacStep ending = *step;
    step->slot++;
    queue_slot(runner, step, results, UP_TO_SCHEDULING);
    runner->kernels->receive_and_schedule(runner->session, &ending, step);
  }
  queue_slot(runner, step, results, MEASURING | RECEIVING | REPORTING);
}

void queue_scheduled_slots(const Runner *runner, const Batch *batch, const Results *results) {
  MacStep step = begin_slots(runner, batch, results);
  uint32_t end = batch->first_slot + batch->slots;
  if (runner->kernels->receive_and_schedule && !runner->plan.link_model->slot &&
      (step.rules.feedback_delay || !step.rules.reports))
    queue_joined_slots(runner, &step, results, end - 1);
  else
    for (; step.slot < end; step.slot++)
      queue_slot(runner, &step, results, UP_TO_SCHEDULING | FROM_SCHEDULING);
  end_slots(runner, step);
}
