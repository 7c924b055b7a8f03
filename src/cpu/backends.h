// The two backends that need no GPU.
#ifndef SECTORSIM_CPU_BACKENDS_H
#define SECTORSIM_CPU_BACKENDS_H

#include "backend/backend.h"

extern const Backend reference_backend, cpu_backend;

#endif
