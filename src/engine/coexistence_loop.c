// The slots of a job whose networks or directions hear each other beyond their own links. Both directions are
// scheduled before either is measured, and with TDD each network takes its steps by its own pattern.
#include "engine/batching.h"
#include "engine/coexistence_model.h"
#include "engine/slot_loop.h"
#include "interfere/coexistence_phases.h"

// One direction of the batch.
typedef struct {
  const Runner *runner; // NULL if the job lacks it
  Results results;
  MacStep step;
  uint32_t idle_networks, reporting_networks; // in this slot, a bit for each
  Feedback feedback[2];                       // by network
} Half;

typedef struct {
  const Runner *runner;
  const TddPattern *patterns;
  uint32_t networks; // that take their steps apart
  Half halves[DIRECTIONS];
  CoexistenceStep step;
} Loop;

static void queue_phase(const Loop *loop, CoexistencePhase phase) {
  loop->runner->kernels->coexist(loop->runner->session, &loop->step, (int)phase);
}

static void open_half(Loop *loop, const Runner *runner, const Batch *batch, int buffer) {
  const OutputSpec *spec = &runner->plan.spec;
  Half *half = &loop->halves[runner->mac.uplink];
  *half = (Half){runner, .results = results_in(runner, batch, runner->buffers[buffer].device)};
  half->step = begin_slots(runner, batch, &half->results);
  if (half->results.sinr) // no step writes those of an idle slot
    runner->device->clear(runner->session, half->results.sinr,
                          (size_t)batch_ues(batch) * batch->slots * spec->rbs * sizeof(float));
  DirectionState *state = runner->mac.uplink ? &loop->step.up : &loop->step.down;
  *state = (DirectionState){
      .mac = half->step.state, .ues = batch->ues, .band_slots = active_slots(spec) * spec->rbs};
  runner->plan.link_model->share_state(runner, batch, &loop->step);
}

// A sector learns the downlink's channel by reciprocity from what its UEs send.
static int measured_in(const Loop *loop, int direction, uint32_t network) {
  const Scenario *scenario = &loop->runner->plan.network->scenario;
  const TddPattern *pattern = &loop->patterns[network];
  bool sounds = has(&loop->runner->plan.spec, HAS_CLUSTERS) &&
                scenario->mimo.precoding == PRECODING_RECIPROCITY &&
                idle_time(pattern, UPLINK, 0, pattern->period).slots < pattern->period;
  return sounds ? UPLINK : direction;
}

// A report from an uplink slot takes its interference from the last downlink slot before it.
static void plan_half(Loop *loop, int direction, uint32_t slot) {
  Half *half = &loop->halves[direction];
  DirectionState *state = direction == UPLINK ? &loop->step.up : &loop->step.down;
  half->step.slot = slot;
  half->idle_networks = half->reporting_networks = 0;
  for (uint32_t network = 0; network < 2; network++) {
    const TddPattern *pattern = &loop->patterns[network];
    int reports_in = measured_in(loop, direction, network);
    bool idle = !symbols_in(pattern, direction, slot),
         absent = network && !loop->runner->plan.spec.aggressor_sectors;
    half->feedback[network] = has(&loop->runner->plan.spec, HAS_TDD)
                                  ? tdd_feedback(&half->step.rules, pattern, reports_in, slot)
                                  : feedback_in(&half->step.rules, slot);
    bool reports = half->feedback[network].after_scheduling ||
                   (reports_in != direction && !symbols_in(pattern, direction, slot + 1));
    half->idle_networks |= (uint32_t)(idle || absent) << network;
    half->reporting_networks |= (uint32_t)(reports && !idle && !absent) << network;
    state->crossed[network] = has(&loop->runner->plan.spec, HAS_CROSS_LINKS)
                                  ? crossed_share(pattern, &loop->patterns[!network], direction, slot)
                                  : 0.0f;
  }
  state->own_share = (float)symbols_in(loop->patterns, direction, slot) / SLOT_SYMBOLS;
}

// Interferers go with the first network. A block on part of a slot carries that part of the bits.
static void queue_network(const Loop *loop, int direction, uint32_t network, unsigned parts) {
  const Half *half = &loop->halves[direction];
  const TddPattern *pattern = &loop->patterns[network];
  MacStep step = half->step;
  double share = (double)symbols_in(pattern, direction, step.slot) / SLOT_SYMBOLS;
  step.rules.bits_per_rb *= share;
  for (uint32_t mcs = 0; mcs < step.rules.link.count; mcs++)
    step.rules.link.mcs[mcs].bits_per_rb *= share;
  step.idle = share == 0;
  step.unheard = half->idle_networks & 1u << OWN_NETWORK;
  step.skipped_networks = loop->networks == 1 ? 0 : network ? ~(1u << SECOND_NETWORK) : 1u << SECOND_NETWORK;
  uint32_t delay_slots = (uint32_t)half->runner->plan.network->scenario.link.harq_delay_slots;
  step.process = step.rules.link.count ? step.slot % harq_round_trip(pattern, delay_slots) : 0;
  queue_slot_parts(half->runner, &step, &half->results, step.idle ? parts & ~(unsigned)RECEIVING : parts,
                   half->feedback[network]);
}

// It sets what each direction is to add to its own links' interference.
static void queue_hearing(Loop *loop) {
  const CoexistenceStep *step = &loop->step;
  FurtherInterference all = step->arrays.further, *down = &loop->halves[DOWNLINK].step.further,
                      *up = &loop->halves[UPLINK].step.further;
  bool at_ues = step->down.crossed[0] + step->down.crossed[1] > 0,
       at_sectors = step->up.crossed[0] + step->up.crossed[1] > 0, leaks = step->leaks,
       beams = at_sectors && step->subbands;
  *down = (FurtherInterference){.at_ues = at_ues ? all.at_ues : NULL, .signal = all.signal};
  *up = (FurtherInterference){.at_sectors = at_sectors || leaks ? all.at_sectors : NULL,
                              .covariance = beams ? all.covariance : NULL};
  bool hears = step->measured && has(&loop->runner->plan.spec, HAS_RECEIVERS);
  const bool wanted[] = {[HEAR_UES] = at_ues,           [FIND_EDGES] = leaks,
                         [HEAR_BEAMS] = beams,          [HEAR_AT_SECTORS] = at_sectors || leaks,
                         [SUM_BEAM_COVARIANCE] = beams, [HEAR_CELLS] = hears,
                         [SUM_AT_VICTIMS] = hears};
  for (int phase = HEAR_UES; phase <= SUM_AT_VICTIMS; phase++)
    if (wanted[phase])
      queue_phase(loop, (CoexistencePhase)phase);
}

static void queue_measuring(const Half *half) {
  MacStep step = half->step;
  step.skipped_networks = half->idle_networks;
  step.reporting_networks = half->reporting_networks;
  if (half->idle_networks != BOTH_NETWORKS)
    queue_slot_parts(half->runner, &step, &half->results, MEASURING, half->feedback[OWN_NETWORK]);
}

#define FOR_DIRECTIONS(loop)                                                                                 \
  for (int direction = 0; direction < DIRECTIONS; direction++)                                               \
    if ((loop)->halves[direction].runner)

static void queue_one_slot(Loop *loop, uint32_t slot) {
  FOR_DIRECTIONS(loop) {
    Half *half = &loop->halves[direction];
    plan_half(loop, direction, slot);
    queue_slot_parts(half->runner, &half->step, &half->results, UP_TO_SCHEDULING,
                     half->feedback[OWN_NETWORK]);
    for (uint32_t network = 0; network < loop->networks; network++)
      queue_network(loop, direction, network, SCHEDULING);
  }
  loop->step.slot = slot - loop->step.drop.batch.first_slot;
  loop->step.measured = slot >= loop->runner->mac.warmup_slots;
  queue_hearing(loop);
  FOR_DIRECTIONS(loop) {
    queue_measuring(&loop->halves[direction]);
    for (uint32_t network = 0; network < loop->networks; network++)
      queue_network(loop, direction, network, RECEIVING | REPORTING);
  }
}

void queue_coexistent_slots(const Runner *runner, const Batch *batch, int buffer) {
  const OutputSpec *spec = &runner->plan.spec;
  Loop loop = {runner, runner->plan.patterns, has(spec, HAS_CROSS_LINKS) ? 2 : 1,
               .step = coexistence_step(runner, batch)};
  open_half(&loop, runner, batch, buffer);
  if (runner->uplink) {
    Batch uplink = uplink_batch(spec, batch);
    open_half(&loop, runner->uplink, &uplink, buffer);
  }
  const Results *down = &loop.halves[DOWNLINK].results, *up = &loop.halves[UPLINK].results;
  loop.step.results = (CoexistenceResults){(runner->mac.uplink ? up : down)->victim_inr_db,
                                           down->ue_cross_inr_db, up->sector_cross_inr_db};
  loop.step.sector_counters = up->mac.sector_counters;
  if (loop.step.leaks) // a report without delay is measured under the last slot's
    loop.halves[UPLINK].step.further.at_sectors = loop.step.arrays.further.at_sectors;
  for (uint32_t slot = batch->first_slot; slot < batch->first_slot + batch->slots; slot++)
    queue_one_slot(&loop, slot);
  FOR_DIRECTIONS(&loop)
  end_slots(loop.halves[direction].runner, loop.halves[direction].step);
  if (ends_slots(spec, batch) && has(spec, HAS_CROSS_LINKS))
    queue_phase(&loop, TOTAL_AT_UES);
  if (ends_slots(spec, batch) && loop.step.second_sectors)
    queue_phase(&loop, TOTAL_AT_SECTORS);
}
