// The two backends that need no GPU.
#ifndef SECTORSIM_ENGINE_CPU_BACKENDS_H
#define SECTORSIM_ENGINE_CPU_BACKENDS_H

#include "engine/backend.h"

extern const Backend reference_backend, cpu_backend;

#endif
