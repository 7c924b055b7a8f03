#include "engine/closed_loop.h"

typedef struct {
  LoopState state;
  Measurement first; // the reports follow it, and then one more for slots that are not reported
  size_t sinr_values, interference_values, bytes;
} LoopMemory;

static void *carve(char *memory, size_t *used, size_t count, size_t size) {
  size_t offset = *used;
  *used += (count * size + 255) / 256 * 256;
  return memory ? memory + offset : NULL;
}

static LoopMemory lay_out_loop(const Job *job, const Batch *batch, char *memory) {
  const LoopRules *rules = &job->loop;
  size_t ues = (size_t)batch->drops * batch->ues, cells = (size_t)batch->drops * job->sectors, used = 0;
  LoopMemory loop = {.sinr_values = ues * job->rbs,
                     .interference_values = rules->uplink ? cells * job->rbs : 0};
  LoopState *state = &loop.state;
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
  loop.first.unit_sinr = carve(memory, &used, (rules->reports + 1) * loop.sinr_values, sizeof(float));
  loop.first.interference =
      carve(memory, &used, (rules->reports + 1) * loop.interference_values, sizeof(float));
  loop.bytes = used;
  return loop;
}

size_t loop_bytes(const Job *job, const Batch *batch) {
  return job->loop.active ? lay_out_loop(job, batch, NULL).bytes : 0;
}

static Measurement measurement_at(const LoopMemory *loop, uint32_t entry) {
  return (Measurement){loop->first.unit_sinr + entry * loop->sinr_values,
                       loop->first.interference + entry * loop->interference_values};
}

// The latest report that was measured in or before a slot.
static Measurement report_of(const LoopMemory *loop, const LoopRules *rules, uint32_t slot) {
  return measurement_at(loop, slot / rules->feedback_period % rules->reports);
}

// This slot's fading, under the powers that were granted last.
static void measure(const Runner *runner, const LoopStep *loop, InterferenceStep *step, Measurement into) {
  step->batch.first_slot = loop->slot - loop->rules.warmup_slots;
  step->sinr = into.unit_sinr;
  runner->backend->interfere(runner->session, step);
  if (loop->rules.uplink)
    runner->backend->hear_uplink(runner->session,
                                 &(UplinkStep){step->fading, step->batch, step->sector_count, step->rbs,
                                               step->links, loop->state.grants, into.interference});
}

static void queue_slot(const Runner *runner, const LoopMemory *memory, LoopStep *loop,
                       InterferenceStep *interference) {
  const LoopRules *rules = &loop->rules;
  uint32_t slot = loop->slot, delay = rules->feedback_delay;
  bool reported = rules->reports && slot % rules->feedback_period == 0;
  if (rules->reports) {
    if (reported && (delay == 0 || slot == 0))
      measure(runner, loop, interference, report_of(memory, rules, slot));
    loop->channel = report_of(memory, rules, slot > delay ? slot - delay : 0);
  }
  runner->backend->serve_cells(runner->session, loop, PHASE_SCHEDULE);
  loop->channel =
      reported && delay > 0 ? report_of(memory, rules, slot) : measurement_at(memory, rules->reports);
  measure(runner, loop, interference, loop->channel);
  runner->backend->serve_cells(runner->session, loop, PHASE_SETTLE);
}

void queue_loop(const Runner *runner, const Batch *batch, const Results *results,
                InterferenceStep interference) {
  const Job *job = runner->job;
  LoopMemory memory = lay_out_loop(job, batch, runner->loop_memory);
  LoopStep loop = {.rules = runner->rules,
                   .state = memory.state,
                   .sectors = runner->world.sectors,
                   .links = runner->links,
                   .scale_with_ray = job->fading.scale_with_ray,
                   .scale_without_ray = job->fading.scale_without_ray,
                   .own_ues = job->world.aggressors.first_ue,
                   .batch = *batch,
                   .results = *results};
  interference.batch = *batch;
  interference.batch.slots = 1;
  interference.power = memory.state.power;
  interference.interfering_sectors =
      job->loop.uplink ? 0 : job->sectors; // the uplink takes its signals from this step

  if (batch->first_slot == 0) {
    runner->backend->device->clear(runner->session, runner->loop_memory, memory.bytes);
    runner->backend->serve_cells(runner->session, &loop, PHASE_START);
  }
  for (uint32_t slot = 0; slot < batch->slots; slot++) {
    loop.slot = batch->first_slot + slot;
    queue_slot(runner, &memory, &loop, &interference);
  }
  if (ends_slots(job, batch))
    runner->backend->serve_cells(runner->session, &loop, PHASE_FINISH);
}
