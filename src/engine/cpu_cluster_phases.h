// The phases of the cluster channel on a CPU, where a task has one thread. Each CPU backend compiles them for
// its own instruction set.
#pragma once

#include "engine/cluster_kernels.h"
#include "engine/cpu_device.h"

// No phase needs more, as none may on a GPU with the least shared memory.
typedef struct {
  alignas(64) char bytes[48 * 1024];
} PhaseScratch;

// Flattened, so that the compiler knows that the group is one thread, and can turn its loops into vector
// code.
#if defined(__FMA__) || defined(__aarch64__)
__attribute__((flatten))
#endif
static inline void
run_drop_task(const ClusterDropStep *step, DropPhase phase, size_t task) {
  PhaseScratch scratch;
  run_drop_phase(step, phase, task, one_thread(), &scratch);
}

static inline void drop_phase_on_host(Session *session, const ClusterDropStep *step, DropPhase phase) {
  size_t tasks = drop_phase_shape(step, phase).tasks;
#pragma omp parallel for schedule(dynamic, 8) num_threads(session_threads(session))
  for (size_t task = 0; task < tasks; task++)
    if (!session_stopped(session))
      run_drop_task(step, phase, task);
}

static inline void slot_phase_on_host(Session *session, const ClusterStep *step, SlotPhase phase) {
  size_t tasks = slot_phase_shape(step, phase).tasks;
#pragma omp parallel for schedule(dynamic, 1 + tasks / 1024)                                                 \
    num_threads(session_threads(session)) if (tasks > 3)
  for (size_t task = 0; task < tasks; task++) {
    PhaseScratch scratch;
    if (!session_stopped(session))
      run_slot_phase(step, phase, task, one_thread(), &scratch);
  }
}

// Adds the lanes of interfere/covariance.h in pairs.
static inline float add_layer_lanes(const float lanes[LAYER_LANES]) {
  return ((lanes[0] + lanes[1]) + (lanes[2] + lanes[3])) + ((lanes[4] + lanes[5]) + (lanes[6] + lanes[7]));
}
