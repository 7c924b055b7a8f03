// The GPU backends. A build without nvcc, or with one kernel alone, lists the others as left out.
#ifndef SECTORSIM_CUDA_BACKENDS_H
#define SECTORSIM_CUDA_BACKENDS_H

#include "engine/backend.h"

// The backend of that name, or NULL if this binary lacks its kernel.
const Backend *gpu_backend(const char *name);

// Why it might.
extern const char *const gpu_backend_absence;

// 0 without a driver.
int gpu_count(void);

#endif
