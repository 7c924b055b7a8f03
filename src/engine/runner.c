#include "engine/runner.h"

#include "engine/batching.h"
#include "engine/coexistence_model.h"
#include "engine/link_model.h"
#include "engine/slot_loop.h"
#include "results/job_totals.h"

#include <stdlib.h>

static void upload_terrain(const Runner *runner, Terrain *terrain) {
  TerrainGrid *grid = &terrain->grid;
  size_t points = (size_t)grid->columns * grid->rows;
  grid->ground_m = upload_table(runner, grid->ground_m, points * sizeof(float));
  grid->cover = upload_table(runner, grid->cover, points * sizeof(LandCover));
  terrain->class_loss_db = upload_table(runner, terrain->class_loss_db, MAX_CLUTTER_CLASSES * sizeof(float));
  terrain->mast_count = runner->plan.spec.masts;
  terrain->masts = upload_table(runner, terrain->masts, terrain->mast_count * sizeof(Position));
}

static void upload_tables(Runner *runner) {
  const Network *network = runner->plan.network;
  LargeScale *model = &runner->large_scale;
  model->sectors = upload_table(runner, model->sectors, runner->mac.sector_count * sizeof(Sector));
  model->patterns = upload_table(runner, model->patterns, network->layout.pattern_count * sizeof(Pattern));
  model->placement.sites =
      upload_table(runner, model->placement.sites, model->placement.site_count * sizeof(Point));
  model->aggressors.placement.sites = model->placement.sites;
  Density *density = &model->placement.density;
  density->starts = upload_table(runner, density->starts, density->cells * sizeof *density->starts);
  if (model->aggressors.placement.density.starts)
    model->aggressors.placement.density = *density;
  model->placement.listed =
      upload_table(runner, model->placement.listed, network->scenario.ue.positions.count * sizeof(Position));
  model->correlation.waves = upload_table(runner, model->correlation.waves, FIELD_WAVES * sizeof(FieldWave));
  upload_terrain(runner, &model->terrain);
  BandPlan *bands = &runner->mac.bands;
  bands->groups = upload_table(runner, bands->groups, bands->group_count * sizeof(RbGroup));
}

static void allocate_matrix(Runner *runner) {
  const Device *device = runner->device;
  runner->received = device->allocate(runner->session, received_bytes(&runner->plan.spec, &runner->largest));
  runner->matrix = device->allocate(runner->session, matrix_bytes(&runner->plan.spec));
  runner->host_matrix = device->mirror(runner->session, runner->matrix, matrix_bytes(&runner->plan.spec));
}

static void allocate_coexistence(Runner *runner) {
  const Device *device = runner->device;
  Coexistence *model = &runner->coexistence;
  size_t share_bytes = victim_share_bytes(&runner->plan.spec);
  runner->coexistence_memory =
      device->allocate(runner->session, coexistence_bytes(&runner->plan, &runner->largest));
  if (!share_bytes)
    return;
  model->victims = upload_table(runner, model->victims, model->victim_count * sizeof(VictimReceiver));
  model->victim_patterns = upload_table(runner, model->victim_patterns,
                                        runner->plan.network->receiver_patterns.count * sizeof(Pattern));
  runner->victim_shares = device->allocate(runner->session, share_bytes);
  runner->host_victim_shares = device->mirror(runner->session, runner->victim_shares, share_bytes);
}

static Runner runner_of(const RunPlan *plan, const Backend *backend, Session *session) {
  Runner runner = {.plan = *plan,
                   .device = backend->device,
                   .kernels = backend->kernels(),
                   .session = session,
                   .large_scale = plan->large_scale,
                   .mac = plan->mac,
                   .coexistence = plan->coexistence};
  runner.large_scale.sector_count = runner.mac.linked_sectors = linked_sectors(&plan->spec);
  runner.mac.sector_count = plan->spec.all_sectors;
  runner.mac.warmup_slots = plan->spec.warmup_slots;
  return runner;
}

// Once its largest batch is known.
static bool load_runner(Runner *runner, Error *error) {
  const Device *device = runner->device;
  const RunPlan *plan = &runner->plan;
  const OutputSpec *spec = &plan->spec;
  if (plan->link_model->upload && !(runner->link_tables = plan->link_model->upload(runner, error)))
    return false;
  upload_tables(runner);
  if (link_bytes(plan, &runner->largest))
    runner->links = device->allocate(runner->session, link_bytes(plan, &runner->largest));
  if (spec->masts)
    runner->ue_positions = device->allocate(runner->session, terrain_bytes(spec, &runner->largest));
  if (has(spec, HAS_MATRIX))
    allocate_matrix(runner);
  if (has(spec, HAS_MAC))
    runner->mac_memory = device->allocate(runner->session, mac_bytes(plan, &runner->largest));
  if (needs_coexistence(spec))
    allocate_coexistence(runner);
  size_t bytes = result_bytes(spec, &runner->largest);
  for (int buffer = 0; buffer < RESULT_BUFFERS; buffer++) {
    runner->buffers[buffer].device = device->allocate(runner->session, bytes);
    runner->buffers[buffer].host = device->mirror(runner->session, runner->buffers[buffer].device, bytes);
  }
  return await_device(runner, error);
}

static bool open_uplink(Runner *runner, const Backend *backend, Error *error) {
  RunPlan plan = uplink_plan(&runner->plan);
  if (!(runner->uplink = allocate(1, sizeof(Runner), error)))
    return false;
  *runner->uplink = runner_of(&plan, backend, runner->session);
  runner->uplink->largest = uplink_batch(&runner->plan.spec, &runner->largest);
  return load_runner(runner->uplink, error);
}

bool runner_open(Runner *runner, const RunPlan *plan, const Backend *backend, const BackendOptions *options,
                 Error *error) {
  *runner = runner_of(plan, backend, backend->device->open(backend, options, error));
  return runner->session && plan_batches(plan, backend, options, &runner->largest, error) &&
         load_runner(runner, error) && (!has(&plan->spec, HAS_TDD) || open_uplink(runner, backend, error));
}

void runner_close(Runner *runner) {
  if (runner->session)
    runner->device->close(runner->session);
  if (runner->uplink)
    free(runner->uplink->link_tables);
  free(runner->uplink);
  free(runner->link_tables);
  *runner = (Runner){0};
}

// The slots' results come first, so that a batch in the middle of a drop copies those alone.
Results results_in(const Runner *runner, const Batch *batch, char *memory) {
  Results results = {.drop.origin = runner->plan.network->layout.origin};
  size_t used = place_fields(&runner->plan.spec, batch, FROM_SLOTS, memory, &results);
  used += place_fields(&runner->plan.spec, batch, FROM_MAC, memory + used, &results);
  place_fields(&runner->plan.spec, batch, FROM_DROP, memory + used, &results);
  return results;
}

DropStep queue_paths(const Runner *runner, const Batch *batch, int buffer) {
  DropStep step = {runner->large_scale,
                   *batch,
                   results_in(runner, batch, runner->buffers[buffer].device).drop,
                   runner->received,
                   runner->matrix,
                   runner->ue_positions,
                   NULL};
  if (step.ue_positions) {
    step.terrain_paths = (TerrainPath *)(step.ue_positions + batch_ues(batch));
    runner->kernels->trace_terrain(runner->session, &step);
  }
  return step;
}

void queue_drop(const Runner *runner, const Batch *batch, int buffer) {
  DropStep step = queue_paths(runner, batch, buffer);
  runner->plan.link_model->drop(runner, &step);
  if (step.matrix)
    runner->kernels->add_to_matrix(runner->session, &step);
  if (needs_coexistence(&runner->plan.spec) && has(&runner->plan.spec, HAS_SLOTS))
    queue_coexistence_drop(runner, batch);
  if (runner->uplink) {
    Batch uplink = uplink_batch(&runner->plan.spec, batch);
    queue_drop(runner->uplink, &uplink, buffer);
  }
}

void queue_slots(const Runner *runner, const Batch *batch, int buffer) {
  Results results = results_in(runner, batch, runner->buffers[buffer].device);
  if (needs_coexistence(&runner->plan.spec)) {
    queue_coexistent_slots(runner, batch, buffer);
    return;
  }
  if (has(&runner->plan.spec, HAS_MAC)) {
    queue_scheduled_slots(runner, batch, &results);
    return;
  }
  runner->device->clear(runner->session, results.bit_sums,
                        (size_t)batch_tiles(batch) * TILE_UES * sizeof(BitSums));
  runner->plan.link_model->interfere(runner, batch, &results);
}

void queue_download(const Runner *runner, const Batch *batch, int buffer) {
  size_t bytes =
      batch->first_slot == 0 || (has(&runner->plan.spec, HAS_MAC) && ends_slots(&runner->plan.spec, batch))
          ? result_bytes(&runner->plan.spec, batch)
          : place_fields(&runner->plan.spec, batch, FROM_SLOTS, NULL, NULL);
  runner->device->download(runner->session, buffer, runner->buffers[buffer].host,
                           runner->buffers[buffer].device, bytes);
  if (runner->uplink) {
    Batch uplink = uplink_batch(&runner->plan.spec, batch);
    queue_download(runner->uplink, &uplink, buffer);
  }
}

bool await_results(const Runner *runner, const Batch *batch, int buffer, Results *results, Error *error) {
  *results = results_in(runner, batch, runner->buffers[buffer].host);
  return runner->device->wait(runner->session, buffer, error);
}

void queue_empty_sums(const Runner *runner) {
  if (runner->matrix)
    runner->device->clear(runner->session, runner->matrix, matrix_bytes(&runner->plan.spec));
  if (runner->victim_shares)
    runner->device->clear(runner->session, runner->victim_shares, victim_share_bytes(&runner->plan.spec));
}

static bool await_copy(const Runner *runner, void *host, const void *memory, size_t bytes, Error *error) {
  if (!memory)
    return true;
  runner->device->download(runner->session, 0, host, memory, bytes);
  return runner->device->wait(runner->session, 0, error);
}

bool await_sums(const Runner *runner, Error *error) {
  const OutputSpec *spec = &runner->plan.spec;
  return await_copy(runner, runner->host_matrix, runner->matrix, matrix_bytes(spec), error) &&
         await_copy(runner, runner->host_victim_shares, runner->victim_shares, victim_share_bytes(spec),
                    error);
}

bool await_device(const Runner *runner, Error *error) {
  const Device *device = runner->device;
  device->download(runner->session, 0, runner->buffers[0].host, runner->buffers[0].device, 0);
  return device->wait(runner->session, 0, error);
}
