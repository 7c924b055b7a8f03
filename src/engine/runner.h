// A plan's tables and buffers on one backend, and the steps that turn a batch into results.
#pragma once

#include "engine/backend.h"
#include "engine/job.h"
#include "results/fields.h"

typedef struct Runner {
  RunPlan plan;
  const Device *device;
  const Kernels *kernels;
  Session *session;
  Batch largest;
  // These point into the device.
  LargeScale large_scale;
  MacRules mac;
  void *link_tables, *links;
  char *mac_memory;
  Position *ue_positions; // and after them the paths over the terrain
  float *received;
  uint64_t *matrix, *host_matrix;
  struct {
    char *device, *host;
  } buffers[RESULT_BUFFERS];
  Coexistence coexistence;
  char *coexistence_memory;
  uint64_t *victim_shares, *host_victim_shares;
  struct Runner *uplink; // with TDD: that direction, on the same session. The steps below queue it too
} Runner;

// Close the runner whatever the outcome.
bool runner_open(Runner *runner, const RunPlan *plan, const Backend *backend, const BackendOptions *options,
                 Error *error);
void runner_close(Runner *runner);

// The device's view of a table of the plan.
static inline const void *upload_table(const Runner *runner, const void *table, size_t bytes) {
  return runner->device->upload(runner->session, table, bytes);
}

// Of the aggressors' UEs whose links carry their interference.
static inline uint32_t first_faded_aggressor(const Runner *runner) {
  const Aggressors *aggressors = &runner->large_scale.aggressors;
  return runner->mac.stepped.end ? aggressors->first_external_ue : aggressors->first_ue;
}

// Takes the next part of `memory`, which is NULL when the parts are only counted.
static inline void *reserve(char *memory, size_t *used, size_t count, size_t size) {
  size_t offset = *used;
  *used += (count * size + 255) / 256 * 256;
  return memory ? memory + offset : NULL;
}

// Points into one side of a buffer.
Results results_in(const Runner *runner, const Batch *batch, char *memory);

// These queue work. A batch that starts at slot 0 needs the drop step; later ones reuse its links.
void queue_drop(const Runner *runner, const Batch *batch, int buffer);
DropStep queue_paths(const Runner *runner, const Batch *batch,
                     int buffer); // its first part: those over the terrain
void queue_slots(const Runner *runner, const Batch *batch, int buffer);
void queue_download(const Runner *runner, const Batch *batch, int buffer);

// Waits for the download, and points `results` into it.
bool await_results(const Runner *runner, const Batch *batch, int buffer, Results *results, Error *error);

// The steps add to the matrix and to the victims' shares, if the job has them. The host's copies hold the
// sums after the wait.
void queue_empty_sums(const Runner *runner);
bool await_sums(const Runner *runner, Error *error);

// Waits for all that is queued.
bool await_device(const Runner *runner, Error *error);
