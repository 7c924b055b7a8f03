// Where a kernel's tables and accumulators lie in its one dynamic shared array.
#ifndef SECTORSIM_CUDA_LAYOUT_H
#define SECTORSIM_CUDA_LAYOUT_H

#include "model/interference.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
  TILE_PAIRS = 26, // a block works on at most this many RB pairs; wider bands take several tiles
  TILE_COLUMNS = 2 * TILE_PAIRS,
  TILE_SUMS = TILE_COLUMNS * TILE_UES,
  PROCESS_BYTES = PROCESS_POINTS * 8,
};

typedef enum { PHASORS_AS_FLOATS, PHASORS_AS_FRAGMENTS } PhasorFormat;

// What a variant wants in shared memory.
typedef struct {
  PhasorFormat phasor_format;
  uint32_t tap_sets;  // of MAX_TAPS x TILE_UES taps
  uint32_t sum_sets;  // of TILE_SUMS accumulators
  bool wants_process; // if it fits; otherwise the kernel reads it from global memory
} SharedNeeds;

// Offsets are in bytes.
typedef struct {
  uint32_t process, phasors, taps, sums;
  uint32_t bytes;
  bool holds_process;
  uint32_t phasor_bytes; // of one tile
  uint32_t column_tiles, tile_columns;
} SharedLayout;

// False if even the smallest layout, which `layout` then holds, exceeds the limit.
bool lay_out_shared(const SharedNeeds *needs, uint32_t rbs, size_t limit_bytes, SharedLayout *layout);

#ifdef __cplusplus
}
#endif

#endif
