#include "engine/stepper.h"

#include "base/host_memory.h"
#include "engine/actions.h"
#include "engine/cluster_model.h"
#include "engine/slot_loop.h"

#define OBSERVED(name, type, ...)                                                                            \
#name, NULL, NULL, type, {AXIS_DROP, __VA_ARGS__ }, FROM_MAC, offsetof(Stepper, observation.name)

static const Field observed[] = {
    {OBSERVED(reported_sinr, TYPE_FLOAT, AXIS_UE, AXIS_RB), HAS_MAC},
    {OBSERVED(queued_bits, TYPE_FLOAT, AXIS_UE), HAS_MAC},
    {OBSERVED(average_rate_mbps, TYPE_FLOAT, AXIS_UE), HAS_MAC},
    {OBSERVED(schedulable, TYPE_BYTE, AXIS_UE), HAS_MAC},
    {OBSERVED(reserved, TYPE_INT32, AXIS_SECTOR, AXIS_RB), HAS_MAC | HAS_OWNERS},
    {OBSERVED(full_power, TYPE_FLOAT, AXIS_SECTOR, AXIS_RB), HAS_MAC | HAS_DOWNLINK},
    {OBSERVED(delivered_bits, TYPE_FLOAT, AXIS_UE), HAS_MAC},
    {OBSERVED(granted_rbs, TYPE_INT32, AXIS_UE), HAS_MAC},
    {OBSERVED(owners, TYPE_INT32, AXIS_SECTOR, AXIS_RB), HAS_MAC | HAS_OWNERS},
    {OBSERVED(relative_power, TYPE_FLOAT, AXIS_SECTOR, AXIS_RB), HAS_MAC | HAS_DOWNLINK},
    {NULL,
     NULL,
     NULL,
     TYPE_INT64,
     {AXIS_DROP, AXIS_UE},
     FROM_MAC,
     offsetof(Stepper, observation.delivered_before),
     HAS_MAC},
    {"link_sector",
     NULL,
     NULL,
     TYPE_INT32,
     {AXIS_DROP, AXIS_UE, AXIS_LINK},
     FROM_SLOTS,
     offsetof(Stepper, dropped.samples.link_sector),
     HAS_CHANNELS_ALONE},
};

const Field channels_field = {
    .type = TYPE_COMPLEX,
    .axes = {AXIS_DROP, AXIS_SLOT, AXIS_UE, AXIS_LINK, AXIS_RB, AXIS_UE_PORT, AXIS_SECTOR_PORT}};

static const OutputSpec *spec_of(const Stepper *stepper) {
  return &stepper->engine.runner.plan.spec;
}

Slab stepper_slab(const Stepper *stepper, const Field *field) {
  Batch whole = whole_batch(spec_of(stepper));
  return field_slab(field, spec_of(stepper), &whole);
}

static size_t place_observed(Stepper *stepper, char *memory) {
  size_t used = 0;
  for (const Field *field = observed; field < observed + COUNT_OF(observed); field++)
    if (has(spec_of(stepper), field->needs)) {
      void *array = reserve(memory, &used, stepper_slab(stepper, field).values, type_size(field->type));
      memcpy((char *)stepper + field->offset, &array, sizeof array);
    }
  return used;
}

static size_t place_dropped(Stepper *stepper) {
  return place_fields(spec_of(stepper), &stepper->engine.runner.largest, FROM_DROP, stepper->dropped_memory,
                      stepper->dropped_memory ? &stepper->dropped : NULL);
}

bool stepper_open(Stepper *stepper, const Job *job, const Backend *backend, const BackendOptions *options,
                  Error *error) {
  *stepper = (Stepper){.observation.rb_mhz = (float)(job->plan.network->rb_hz / 1e6)};
  const Runner *runner = &stepper->engine.runner;
  if (!engine_open(&stepper->engine, job, backend, options, error))
    return false;
  size_t violation_bytes = sizeof(uint32_t) * job->output.drops * job->output.sectors;
  place_observed(stepper, runner->device->allocate(runner->session, place_observed(stepper, NULL)));
  stepper->dropped_memory = runner->device->allocate(runner->session, place_dropped(stepper));
  place_dropped(stepper);
  stepper->observation.violations = runner->device->mirror(
      runner->session, runner->device->allocate(runner->session, violation_bytes), violation_bytes);
  if (!stepper_wait(stepper, error))
    return false;
  memset(stepper->observation.violations, 0, violation_bytes);
  return true;
}

void stepper_close(Stepper *stepper) {
  if (stepper->engine.runner.session)
    stepper->engine.runner.device->activate(stepper->engine.runner.session);
  engine_close(&stepper->engine);
}

SharedArray stepper_array(const Stepper *stepper, size_t index) {
  SharedArray array = {NULL, NULL};
  for (size_t i = 0; !array.field && i < COUNT_OF(observed) + field_count; i++) {
    bool is_observed = i < COUNT_OF(observed);
    const Field *field = is_observed ? &observed[i] : &fields[i - COUNT_OF(observed)];
    if (!field->path || !has(spec_of(stepper), field->needs) || (!is_observed && field->stage != FROM_DROP) ||
        index-- > 0)
      continue;
    array.field = field;
    memcpy(&array.values,
           (is_observed ? (const char *)stepper : (const char *)&stepper->dropped) + field->offset,
           sizeof array.values);
  }
  return array;
}

bool stepper_wait(const Stepper *stepper, Error *error) {
  const Runner *runner = &stepper->engine.runner;
  runner->device->activate(runner->session);
  runner->device->synchronise(runner->session);
  return error_pass(error, &runner->session->error);
}

bool stepper_copy(const Stepper *stepper, void *to, const void *from, size_t bytes, Error *error) {
  const Runner *runner = &stepper->engine.runner;
  runner->device->activate(runner->session);
  runner->device->copy(runner->session, to, from, bytes);
  if (!runner->device->holds(runner->session, to))
    runner->device->synchronise(runner->session);
  return error_pass(error, &runner->session->error);
}

bool stepper_is_done(const Stepper *stepper) {
  return stepper->step.slot == simulated_slots(spec_of(stepper));
}

// Each batch is collected before the next starts, so one buffer serves.
static void begin_batch(Stepper *stepper, const Batch *batch) {
  const Runner *runner = &stepper->engine.runner;
  stepper->results = results_in(runner, batch, runner->buffers[0].device);
  stepper->step = begin_slots(runner, batch, &stepper->results);
  stepper->step.observation = stepper->observation;
}

static bool end_batch(Stepper *stepper, const Sink *sink, Error *error) {
  const Runner *runner = &stepper->engine.runner;
  Batch batch = stepper->step.batch, from_zero = batch;
  from_zero.first_drop = 0;
  end_slots(runner, stepper->step);
  queue_download(runner, &batch, 0);
  if (!collect_batch(&stepper->engine, &from_zero, 0, sink, error))
    return false;
  batch = next_batch(spec_of(stepper), &runner->largest, stepper->drops, &batch);
  if (batch.drops)
    begin_batch(stepper, &batch);
  return true;
}

static bool queue_observation(Stepper *stepper, Error *error) {
  const Runner *runner = &stepper->engine.runner;
  queue_slot(runner, &stepper->step, &stepper->results,
             OBSERVATION | (stepper_is_done(stepper) ? 0 : UP_TO_SCHEDULING));
  return error_pass(error, &runner->session->error);
}

bool stepper_restart(Stepper *stepper, uint32_t first_drop, Error *error) {
  const Runner *runner = &stepper->engine.runner;
  const OutputSpec *spec = spec_of(stepper);
  stepper->drops = (Drops){first_drop, spec->drops};
  Batch batch = first_batch(spec, &runner->largest, stepper->drops);
  runner->device->activate(runner->session);
  restart_totals(&stepper->engine);
  queue_drop(runner, &batch, 0);
  char *dropped = runner->buffers[0].device + result_bytes(spec, &batch) - place_dropped(stepper);
  if (!stepper_copy(stepper, stepper->dropped_memory, dropped, place_dropped(stepper), error))
    return false;
  if (!has(spec, HAS_MAC))
    return true;
  begin_batch(stepper, &batch);
  return queue_observation(stepper, error);
}

bool stepper_step(Stepper *stepper, Actions actions, const Sink *sink, Error *error) {
  const Runner *runner = &stepper->engine.runner;
  MacStep *step = &stepper->step;
  runner->device->activate(runner->session);
  if (!accept_actions(stepper, &actions, error))
    return false;
  step->actions = actions;
  queue_slot(runner, step, &stepper->results, FROM_SCHEDULING);
  step->actions = (Actions){0};
  return (++step->slot < step->batch.first_slot + step->batch.slots || end_batch(stepper, sink, error)) &&
         queue_observation(stepper, error);
}

bool stepper_fade(Stepper *stepper, Complex *channels, Error *error) {
  const Runner *runner = &stepper->engine.runner;
  const Device *device = runner->device;
  size_t bytes = stepper_slab(stepper, &channels_field).values * sizeof(Complex);
  device->activate(runner->session);
  bool in_place = device->holds(runner->session, channels),
       on_host = !in_place || !stepper->engine.backend->variant;
  if (on_host && !host_memory_fits((double)bytes, "a batch of channels",
                                   "Use fewer drops, slots or mimo.links_per_ue.", error))
    return false;
  if (!in_place && !stepper->staged_channels &&
      !(stepper->staged_channels = device->allocate(runner->session, bytes)))
    return await_device(runner, error);
  Batch batch = whole_batch(spec_of(stepper));
  batch.first_drop = stepper->drops.first;
  ChannelSamples samples = stepper->dropped.samples;
  samples.channel = in_place ? channels : stepper->staged_channels;
  queue_cluster_channels(runner, &batch, samples);
  return in_place ? error_pass(error, &runner->session->error)
                  : stepper_copy(stepper, channels, samples.channel, bytes, error);
}
