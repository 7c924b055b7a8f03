// Where a cluster fading kernel's tables lie in its one dynamic shared array.
#pragma once

#include "interfere/cluster_slot.h"

enum {
  TILE_POSITIONS = 16
}; // a block fades one link at a time, in passes of a few columns by these positions

// What a variant wants, in bytes.
typedef struct {
  uint32_t phasors, delays;
  uint32_t rays_per_column, taps_per_column, tap_padding;
  uint32_t columns, column_unit; // in a pass: at most, and in multiples of
} FadeNeeds;

// Offsets are in bytes.
typedef struct {
  uint32_t phasors, delays, rays, taps, bytes;
  uint32_t columns; // in a pass
} FadeLayout;

// With as many columns as fit, or else the fewest.
static inline FadeLayout lay_out_fading(FadeNeeds needs, uint32_t columns, uint32_t limit_bytes) {
  FadeLayout layout = {0, needs.phasors, needs.phasors + needs.delays, 0, 0, 0};
  for (layout.columns = needs.columns;; layout.columns /= 2) {
    layout.taps = layout.rays + layout.columns * needs.rays_per_column;
    layout.bytes = layout.taps + layout.columns * needs.taps_per_column + needs.tap_padding;
    if (layout.columns == needs.column_unit || (layout.bytes <= limit_bytes && layout.columns / 2 < columns))
      return layout;
  }
}
