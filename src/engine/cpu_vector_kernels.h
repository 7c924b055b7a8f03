// vector_kernels.c is compiled once for each instruction set; vector.c picks one at run time.
#ifndef SECTORSIM_ENGINE_CPU_VECTOR_KERNELS_H
#define SECTORSIM_ENGINE_CPU_VECTOR_KERNELS_H

#include "engine/backend.h"

typedef struct {
  const char *name;
  void (*drop)(Session *session, const DropStep *step);
  void (*interfere)(Session *session, const InterferenceStep *step);
  void (*uplink_interference)(Session *session, const UplinkStep *step);
  void (*run_mac_phase)(Session *session, const MacStep *step, Phase phase);
  double (*spin_fma)(void); // runs multiply-adds flat out for a moment, and returns how many
} VectorKernels;

extern const VectorKernels portable_kernels, avx2_kernels, avx512_kernels;

const VectorKernels *widest_vector_kernels(void);

#endif
