// The cpu backend: the widest vector kernels that this processor runs.
#include "engine/cpu_backends.h"
#include "engine/cpu_device.h"
#include "engine/cpu_vector_kernels.h"

#include <stdio.h>
#include <stdlib.h>

#define OVERRIDE_VARIABLE "SECTORSIM_CPU"

// The widest kernels, or those of that name; NULL if they do not run here.
static const VectorKernels *find_kernels(const char *name) {
  const VectorKernels *usable[3];
  size_t count = 0;
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512dq"))
    usable[count++] = &avx512_kernels;
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    usable[count++] = &avx2_kernels;
#endif
  usable[count++] = &portable_kernels;
  for (size_t i = 0; i < count; i++)
    if (!name || !*name || strcmp(name, usable[i]->name) == 0)
      return usable[i];
  return NULL;
}

const VectorKernels *widest_vector_kernels(void) {
  return find_kernels(NULL);
}

static const VectorKernels *chosen_kernels(void) {
  return find_kernels(getenv(OVERRIDE_VARIABLE));
}

static BackendStatus probe(const Backend *backend, const BackendOptions *options) {
  (void)backend;
  const VectorKernels *kernels = chosen_kernels();
  BackendStatus status = {.usable = kernels != NULL};
  int threads = host_thread_count(options);
  if (kernels)
    snprintf(status.detail, sizeof status.detail, "CPU, %d thread%s, %s", threads, threads == 1 ? "" : "s",
             kernels->name);
  else
    snprintf(status.detail, sizeof status.detail,
             OVERRIDE_VARIABLE " must be avx512, avx2 or portable, and this processor runs %s at most",
             widest_vector_kernels()->name);
  return status;
}

static void drop(Session *session, const DropStep *step) {
  chosen_kernels()->drop(session, step);
}
static void interfere(Session *session, const InterferenceStep *step) {
  chosen_kernels()->interfere(session, step);
}

static void uplink_interference(Session *session, const UplinkStep *step) {
  chosen_kernels()->uplink_interference(session, step);
}

static void run_mac_phase(Session *session, const MacStep *step, Phase phase) {
  chosen_kernels()->run_mac_phase(session, step, phase);
}

const Backend cpu_backend = {.name = "cpu",
                             .summary = "OpenMP threads and vector instructions",
                             .batch_samples = 1e8,
                             .per_thread = true,
                             .device = &host_device,
                             .probe = probe,
                             .drop = drop,
                             .interfere = interfere,
                             .uplink_interference = uplink_interference,
                             .run_mac_phase = run_mac_phase};
