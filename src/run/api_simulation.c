#include "config/keys.h"
#include "engine/stepper.h"
#include "run/api_handles.h"
#include "run/model_ranges.h"

#include <stdlib.h>

struct sectorsim_simulation {
  Run run; // its network, job and backend
  BackendOptions options;
  Stepper stepper;
  sectorsim_result *result; // of the drops that are being stepped; NULL once it is taken, or spoilt
  Error error;
  locale_t c_locale, caller_locale;
};

static Error *begin_step_call(sectorsim_simulation *simulation) {
  simulation->caller_locale = uselocale(simulation->c_locale);
  simulation->error = (Error){0};
  return &simulation->error;
}

static void drop_result(sectorsim_simulation *simulation) {
  sectorsim_result_free(simulation->result);
  simulation->result = NULL;
}

// Bad input changes nothing, but a failure may leave a slot half done.
static sectorsim_status end_step_call(sectorsim_simulation *simulation) {
  if (simulation->error.status == STATUS_FAILED)
    drop_result(simulation);
  uselocale(simulation->caller_locale);
  return (sectorsim_status)simulation->error.status;
}

// The result has a network of its own, so that it can outlive the simulation.
static bool restart(sectorsim_simulation *simulation, uint32_t first_drop, Error *error) {
  const Run *own = &simulation->run;
  drop_result(simulation);
  if (!stepper_restart(&simulation->stepper, first_drop, error))
    return false;
  if (!has(&own->job.output, HAS_MAC))
    return true;
  ConfigSource source = {.path = "the simulation's config", .rerun = own->network.scenario.inputs};
  Run *run =
      (simulation->result = allocate(1, sizeof(sectorsim_result), error)) ? &simulation->result->run : NULL;
  return run && load_and_plan(run, &source, plan_run, NULL, error) &&
         check_destination(run, NULL, &(RunContext){0}, error) &&
         output_open(&run->output, &run->network, &run->job.output, &(Destination){0}, NULL, error);
}

static bool warn_of_first_drops(sectorsim_simulation *simulation, const Callbacks *callbacks, Error *error) {
  const Job *job = &simulation->run.job;
  size_t ues = (size_t)job->output.drops * job->output.ues;
  uint32_t *counts = allocate(ues, sizeof *counts, error);
  uint64_t links = 0;
  bool read = counts &&
              stepper_copy(&simulation->stepper, counts, simulation->stepper.dropped.drop.links_out_of_range,
                           ues * sizeof *counts, error);
  for (size_t ue = 0; read && ue < ues; ue++)
    links += counts[ue];
  free(counts);
  warn_of_heights(job, callbacks);
  warn_of_distances(job, links, callbacks);
  return read;
}

static bool open_simulation(sectorsim_simulation *simulation, const sectorsim *simulator, Planner *plan,
                            const Preset *preset, Error *error) {
  ConfigSource source = simulator->source;
  source.preset = preset;
  const Callbacks *callbacks = &simulator->context.callbacks;
  Run *run = &simulation->run;
  simulation->options = simulator->context.options.backend;
  simulation->options.stepped = true;
  if (simulator->context.options.resume)
    return refuse(error, "a simulation writes no file, so it cannot resume.");
  return require_one_device(&simulation->options, "a simulation that steps or gives channels", error) &&
         ((simulation->c_locale = duplocale(simulator->c_locale)) || fail(error, "out of host memory")) &&
         load_and_plan(run, &source, plan, callbacks, error) &&
         choose_backend(&run->job.plan, &simulation->options, &run->backend, callbacks, error) &&
         stepper_open(&simulation->stepper, &run->job, run->backend.backend, &simulation->options, error) &&
         restart(simulation, 0, error) && warn_of_first_drops(simulation, callbacks, error);
}

static sectorsim_status start(sectorsim *simulator, Planner *plan, const Preset *preset,
                              sectorsim_simulation **simulation) {
  Error *error = begin_call(simulator);
  *simulation = allocate(1, sizeof **simulation, error);
  if (*simulation && !open_simulation(*simulation, simulator, plan, preset, error)) {
    sectorsim_simulation_free(*simulation);
    *simulation = NULL;
  }
  return end_call(simulator);
}

sectorsim_status sectorsim_start(sectorsim *simulator, sectorsim_simulation **simulation) {
  return start(simulator, plan_steps, &(Preset){"", "scheduler.type", PROPORTIONAL_FAIR}, simulation);
}

sectorsim_status sectorsim_start_channels(sectorsim *simulator, sectorsim_simulation **simulation) {
  return start(simulator, plan_channels, NULL, simulation);
}

void sectorsim_simulation_free(sectorsim_simulation *simulation) {
  if (!simulation)
    return;
  drop_result(simulation);
  stepper_close(&simulation->stepper);
  run_free(&simulation->run);
  if (simulation->c_locale)
    freelocale(simulation->c_locale);
  free(simulation);
}

const char *sectorsim_simulation_error(const sectorsim_simulation *simulation) {
  return simulation->error.message;
}

sectorsim_state sectorsim_simulation_state(const sectorsim_simulation *simulation) {
  const Run *run = &simulation->run;
  const OutputSpec *spec = &run->job.output;
  return (sectorsim_state){.backend = run->backend.name,
                           .gpu = run->backend.backend->variant ? simulation->options.device : -1,
                           .sectors = spec->sectors,
                           .first_drop = simulation->stepper.drops.first,
                           .drops = spec->drops,
                           .slot = (long long)simulation->stepper.step.slot - spec->warmup_slots,
                           .slots = spec->slots,
                           .slot_s = run->network.slot_s,
                           .rb_hz = run->network.rb_hz};
}

sectorsim_status sectorsim_restart(sectorsim_simulation *simulation, long long first_drop) {
  Error *error = begin_step_call(simulation);
  long long last = (long long)UINT32_MAX - simulation->run.job.output.drops;
  if (first_drop < 0 || first_drop > last)
    error_set(error, STATUS_BAD_INPUT, "first_drop is %lld, but must be from 0 to %lld.", first_drop, last);
  else if (!restart(simulation, (uint32_t)first_drop, error))
    drop_result(simulation);
  return end_step_call(simulation);
}

static bool is_stepping(const sectorsim_simulation *simulation, Error *error) {
  if (!has(&simulation->run.job.output, HAS_MAC))
    return refuse(error, "this simulation has channels alone, and no slots to step.");
  return simulation->result || refuse(error, "these drops have ended. Start others first.");
}

sectorsim_status sectorsim_step(sectorsim_simulation *simulation, const float *weights, const int32_t *owners,
                                const float *relative_power) {
  Error *error = begin_step_call(simulation);
  if (is_stepping(simulation, error) &&
      (!stepper_is_done(&simulation->stepper) ||
       refuse(error, "all slots of these drops are done. Start others first."))) {
    Sink sink = output_sink(&simulation->result->run.output);
    stepper_step(&simulation->stepper, (Actions){weights, owners, relative_power}, &sink, error);
  }
  return end_step_call(simulation);
}

static bool finish(sectorsim_simulation *simulation, Error *error) {
  Run *run = &simulation->result->run;
  const BackendEntry *backend = &simulation->run.backend;
  JobTotals totals;
  run->record = (RunRecord){textf("%s", backend->name), textf("%s", backend->status.detail), 1, NAN, NAN};
  return stepper_wait(&simulation->stepper, error) &&
         await_totals(&simulation->stepper.engine, &totals, error) &&
         output_add_range(&run->output, (TaskRange){0, run->job.output.drops}, &totals, error) &&
         output_write_totals(&run->output, error) &&
         output_summarise(&run->output, &run->summary, host_threads(&simulation->options), NULL, error) &&
         output_finish(&run->output, &run->summary, &run->record, error) &&
         list_contents(simulation->result, error);
}

sectorsim_status sectorsim_finish(sectorsim_simulation *simulation, sectorsim_result **result) {
  Error *error = begin_step_call(simulation);
  uint32_t left = simulated_slots(&simulation->run.job.output) - simulation->stepper.step.slot;
  *result = NULL;
  if (is_stepping(simulation, error) &&
      (!left || refuse(error, "the result needs all slots, and %u are still to be stepped.", left)) &&
      finish(simulation, error)) {
    *result = simulation->result;
    simulation->result = NULL;
  }
  return end_step_call(simulation);
}

static sectorsim_dataset describe(const Stepper *stepper, const Field *field) {
  static const sectorsim_type types[] = {
      [TYPE_FLOAT] = SECTORSIM_FLOAT32, [TYPE_DOUBLE] = SECTORSIM_FLOAT64,
      [TYPE_INT32] = SECTORSIM_INT32,   [TYPE_INT64] = SECTORSIM_INT64,
      [TYPE_BYTE] = SECTORSIM_UINT8,    [TYPE_COMPLEX] = SECTORSIM_COMPLEX64};
  Slab slab = stepper_slab(stepper, field);
  sectorsim_dataset dataset = {types[field->type], slab.rank, {0}, slab.values, type_size(field->type)};
  memcpy(dataset.shape, slab.count, sizeof slab.count);
  return dataset;
}

const char *sectorsim_array(const sectorsim_simulation *simulation, size_t index, sectorsim_dataset *dataset,
                            const void **values) {
  SharedArray array = stepper_array(&simulation->stepper, index);
  if (!array.field)
    return NULL;
  *dataset = describe(&simulation->stepper, array.field);
  *values = array.values;
  return array.field->path;
}

sectorsim_status sectorsim_copy(sectorsim_simulation *simulation, void *to, const void *from, size_t bytes) {
  stepper_copy(&simulation->stepper, to, from, bytes, begin_step_call(simulation));
  return end_step_call(simulation);
}

sectorsim_status sectorsim_wait(sectorsim_simulation *simulation) {
  stepper_wait(&simulation->stepper, begin_step_call(simulation));
  return end_step_call(simulation);
}

sectorsim_status sectorsim_channels(sectorsim_simulation *simulation, sectorsim_dataset *dataset,
                                    void *values, size_t bytes) {
  Error *error = begin_step_call(simulation);
  *dataset = describe(&simulation->stepper, &channels_field);
  size_t needed = dataset->count * dataset->value_bytes;
  if (!has(&simulation->run.job.output, HAS_CHANNELS_ALONE))
    error_set(error, STATUS_BAD_INPUT, "channels come from a simulation of sectorsim_start_channels.");
  else if (values && bytes != needed)
    error_set(error, STATUS_BAD_INPUT, "the channels take %zu bytes, not %zu", needed, bytes);
  else if (values)
    stepper_fade(&simulation->stepper, values, error);
  return end_step_call(simulation);
}
