// Where a kernel's tables and accumulators lie in its one dynamic shared array.
#pragma once

#include "interfere/interference.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { PROCESS_BYTES = PROCESS_POINTS * 8 };

typedef enum {
  PHASORS_AS_FLOATS,
  PHASORS_AS_QUADS,     // floats, for four pairs side by side
  PHASORS_AS_FRAGMENTS, // halves, in the order of a tensor-core operand
} PhasorFormat;

// What a variant wants in shared memory. A block works on one tile of columns; wider bands take several.
typedef struct {
  PhasorFormat phasor_format;
  uint32_t columns;     // in a tile, at most
  uint32_t column_unit; // tiles are whole multiples of this
  uint32_t tap_bytes;
  uint32_t sums;      // how many accumulators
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
