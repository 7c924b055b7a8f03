// The cpu backend: the widest vector kernels that this processor runs.
#include "engine/cpu_device.h"
#include "engine/cpu_vector_kernels.h"

#include <stdio.h>
#include <stdlib.h>

#define OVERRIDE_VARIABLE "SECTORSIM_CPU"

// Weak, so that `make run` can leave one out.
#pragma weak avx2_kernels
#pragma weak avx512_kernels
#pragma weak avx512vnni_kernels

// The widest kernels, or those of that name; NULL if they do not run here.
static const VectorKernels *find_kernels(const char *name) {
  const VectorKernels *usable[4];
  size_t count = 0;
#ifdef __x86_64__
  if (&avx512_kernels && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512dq")) {
    if (__builtin_cpu_supports("avx512vnni"))
      usable[count++] = &avx512vnni_kernels;
    usable[count++] = &avx512_kernels;
  }
  if (&avx2_kernels && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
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
  const VectorKernels *chosen = chosen_kernels();
  BackendStatus status = {.usable = chosen != NULL};
  int threads = host_threads(options);
  if (chosen)
    snprintf(status.detail, sizeof status.detail, "CPU, %d thread%s, %s", threads, threads == 1 ? "" : "s",
             chosen->name);
  else
    snprintf(status.detail, sizeof status.detail,
             OVERRIDE_VARIABLE
             " must be avx512vnni, avx512, avx2 or portable, and this processor and build run %s at most",
             widest_vector_kernels()->name);
  return status;
}

static const Kernels *kernels(void) {
  return chosen_kernels() ? &chosen_kernels()->kernels : NULL;
}

const Backend cpu_backend = {.name = "cpu",
                             .summary = "OpenMP threads and vector instructions",
                             .batch_samples = 1e8,
                             .per_thread = true,
                             .device = &host_device,
                             .probe = probe,
                             .kernels = kernels};
