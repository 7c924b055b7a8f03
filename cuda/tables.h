// The fading tables in the forms that the kernels read.
#ifndef SECTORSIM_CUDA_TABLES_H
#define SECTORSIM_CUDA_TABLES_H

#include "cuda/layout.h"

// Between 1024 and 2048 a half holds whole numbers only, so one half-precision fma both interpolates
// and rounds a tap that has this added.
enum { TAP_BIAS = 1536 };

// A tensor-core product yields a group of 4 pairs; each thread holds 3 words of its phasors.
enum { GROUP_PAIRS = 4, GROUP_WORDS = MAX_TAPS / 8 };

#ifndef __cplusplus
// Fills PROCESS_BYTES.
void pack_process(const Fading *fading, uint32_t *words);

// Fills layout->phasor_bytes for each column tile. `packed` must come zeroed.
void pack_phasors(const Fading *fading, uint32_t rbs, PhasorFormat format, const SharedLayout *layout,
                  void *packed);
#endif

#endif
