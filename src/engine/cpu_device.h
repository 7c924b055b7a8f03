// The host as a device: plain memory, and OpenMP threads.
#pragma once

#include "engine/tapped_model.h"

extern const Device host_device;

int session_threads(const Session *session);

// Each turn of a step's parallel loop asks this first. Once it is true, it stays so, and `wait` fails.
bool session_stopped(Session *session);

// Threads that share a receiver's slots add their sums here.
static inline void add_bit_sums(BitSums *total, BitSums part) {
#pragma omp atomic
  total->capacity += part.capacity;
#pragma omp atomic
  total->usable += part.usable;
}

extern const struct ClusterKernels reference_cluster_kernels;
