// cpu_vector_kernels.c is compiled once for each instruction set; cpu_vector.c picks one at run time.
#pragma once

#include "engine/backend.h"

typedef struct {
  const char *name;
  Kernels kernels;
  double (*spin_fma)(void); // runs multiply-adds at full rate for a moment, and returns how many
} VectorKernels;

extern const VectorKernels portable_kernels, avx2_kernels, avx512_kernels, avx512vnni_kernels;

const VectorKernels *widest_vector_kernels(void);

// The build compiles the vector files once for each instruction set, and names each copy.
#ifndef KERNELS
#define KERNELS portable_kernels
#define CLUSTER_KERNELS portable_cluster_kernels
#define KERNELS_NAME "portable"
#endif
extern const struct ClusterKernels CLUSTER_KERNELS;
