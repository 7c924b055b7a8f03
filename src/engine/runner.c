#include "engine/runner.h"

#include "engine/batching.h"
#include "engine/slot_loop.h"
#include "results/job_totals.h"

static void upload_tables(Runner *runner) {
  const Job *job = runner->job;
  const void *(*upload)(Session *, const void *, size_t) = runner->backend->device->upload;
  Session *session = runner->session;
  LargeScale *large_scale = &runner->large_scale;
  Fading *fading = &runner->fading;
  large_scale->sectors = upload(session, large_scale->sectors, large_scale->sector_count * sizeof(Sector));
  large_scale->patterns = upload(session, large_scale->patterns, job->layout.pattern_count * sizeof(Pattern));
  large_scale->placement.sites =
      upload(session, large_scale->placement.sites, large_scale->placement.site_count * sizeof(Point));
  large_scale->aggressors.placement.sites = large_scale->placement.sites;
  large_scale->placement.listed =
      upload(session, large_scale->placement.listed, job->scenario.ue.positions.count * sizeof(Position));
  large_scale->correlation.waves =
      upload(session, large_scale->correlation.waves, FIELD_WAVES * sizeof(FieldWave));
  BandPlan *bands = &runner->rules.bands;
  bands->groups = upload(session, bands->groups, bands->group_count * sizeof(RbGroup));
  fading->process = upload(session, fading->process, PROCESS_POINTS * sizeof(ProcessPoint));
  fading->phasors = upload(session, fading->phasors, phasor_count(job->rbs) * sizeof(Phasor));
  fading->rays = upload(session, fading->rays, (RAY_PHASES + 1) * sizeof(PairSums));
}

static void allocate_matrix(Runner *runner) {
  const Device *device = runner->backend->device;
  runner->received = device->allocate(runner->session, received_bytes(runner->job, &runner->largest));
  runner->matrix = device->allocate(runner->session, matrix_bytes(runner->job));
  runner->host_matrix = device->mirror(runner->session, runner->matrix, matrix_bytes(runner->job));
}

bool runner_open(Runner *runner, const Job *job, const Backend *backend, const BackendOptions *options,
                 Error *error) {
  const Device *device = backend->device;
  *runner = (Runner){.job = job,
                     .backend = backend,
                     .large_scale = job->large_scale,
                     .fading = job->fading,
                     .rules = job->mac};
  runner->session = device->open(backend, options, &job->fading, job->rbs, error);
  if (!runner->session || !plan_batches(job, backend, options, &runner->largest, error))
    return false;
  upload_tables(runner);
  if (job->slots)
    runner->links = device->allocate(runner->session, link_bytes(job, &runner->largest));
  if (job->has_matrix)
    allocate_matrix(runner);
  if (job->mac.scheduled)
    runner->mac_memory = device->allocate(runner->session, mac_bytes(job, &runner->largest));
  size_t bytes = result_bytes(job, &runner->largest);
  for (int buffer = 0; buffer < RESULT_BUFFERS; buffer++) {
    runner->buffers[buffer].device = device->allocate(runner->session, bytes);
    runner->buffers[buffer].host = device->mirror(runner->session, runner->buffers[buffer].device, bytes);
  }
  return await_device(runner, error);
}

void runner_close(Runner *runner) {
  if (runner->session)
    runner->backend->device->close(runner->session);
  *runner = (Runner){0};
}

// The slots' results come first, so that a batch in the middle of a drop copies those alone.
static Results results_in(const Runner *runner, const Batch *batch, char *memory) {
  Results results = {0};
  size_t used = place_fields(runner->job, batch, FROM_SLOTS, memory, &results);
  used += place_fields(runner->job, batch, FROM_MAC, memory + used, &results);
  place_fields(runner->job, batch, FROM_DROP, memory + used, &results);
  return results;
}

void queue_drop(const Runner *runner, const Batch *batch, int buffer) {
  DropStep step = {runner->large_scale,
                   runner->fading,
                   *batch,
                   runner->links,
                   results_in(runner, batch, runner->buffers[buffer].device),
                   runner->received,
                   runner->matrix,
                   runner->job->map};
  runner->backend->drop(runner->session, &step);
}

void queue_slots(const Runner *runner, const Batch *batch, int buffer) {
  const Job *job = runner->job;
  Results results = results_in(runner, batch, runner->buffers[buffer].device);
  InterferenceStep step = {.fading = runner->fading,
                           .batch = *batch,
                           .sector_count = job->sectors,
                           .rbs = job->rbs,
                           .links = runner->links,
                           .interfering_sectors = job->sectors,
                           .limits = job->mac.limits,
                           .bit_sums = results.bit_sums,
                           .sinr = results.sinr};
  if (job->mac.scheduled) {
    queue_scheduled_slots(runner, batch, &results, step);
    return;
  }
  runner->backend->device->clear(runner->session, results.bit_sums,
                                 (size_t)batch_tiles(batch) * TILE_UES * sizeof(BitSums));
  runner->backend->interfere(runner->session, &step);
}

void queue_download(const Runner *runner, const Batch *batch, int buffer) {
  size_t bytes = batch->first_slot == 0 || (runner->job->mac.scheduled && ends_slots(runner->job, batch))
                     ? result_bytes(runner->job, batch)
                     : place_fields(runner->job, batch, FROM_SLOTS, NULL, NULL);
  runner->backend->device->download(runner->session, buffer, runner->buffers[buffer].host,
                                    runner->buffers[buffer].device, bytes);
}

bool await_results(const Runner *runner, const Batch *batch, int buffer, Results *results, Error *error) {
  *results = results_in(runner, batch, runner->buffers[buffer].host);
  return runner->backend->device->wait(runner->session, buffer, error);
}

void queue_empty_matrix(const Runner *runner) {
  if (runner->matrix)
    runner->backend->device->clear(runner->session, runner->matrix, matrix_bytes(runner->job));
}

bool await_matrix(const Runner *runner, Error *error) {
  if (!runner->matrix)
    return true;
  const Device *device = runner->backend->device;
  device->download(runner->session, 0, runner->host_matrix, runner->matrix, matrix_bytes(runner->job));
  return device->wait(runner->session, 0, error);
}

bool await_device(const Runner *runner, Error *error) {
  const Device *device = runner->backend->device;
  device->download(runner->session, 0, runner->buffers[0].host, runner->buffers[0].device, 0);
  return device->wait(runner->session, 0, error);
}
