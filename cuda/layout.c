#include "cuda/layout.h"

static uint32_t reserve(SharedLayout *layout, uint32_t bytes) {
  uint32_t offset = layout->bytes;
  layout->bytes += divide_up(bytes, 128) * 128; // every region starts in bank 0
  return offset;
}

bool lay_out_shared(const SharedNeeds *needs, uint32_t rbs, size_t limit_bytes, SharedLayout *layout) {
  *layout = (SharedLayout){.column_tiles = divide_up(rbs, TILE_COLUMNS)};
  // Tiles of equal width, in the fours of columns that a tensor core yields.
  layout->tile_columns = divide_up(divide_up(rbs, layout->column_tiles), 4) * 4;
  // A pair and tap take two floats; a column and tap take a 2 x 2 matrix of halves.
  layout->phasor_bytes =
      MAX_TAPS * 8 * (needs->phasor_format == PHASORS_AS_FLOATS ? TILE_PAIRS : TILE_COLUMNS);

  layout->phasors = reserve(layout, layout->phasor_bytes);
  layout->taps = reserve(layout, needs->tap_sets * MAX_TAPS * TILE_UES * 4);
  layout->sums = reserve(layout, needs->sum_sets * TILE_SUMS * 4);
  layout->holds_process = needs->wants_process && layout->bytes + (size_t)PROCESS_BYTES <= limit_bytes;
  if (layout->holds_process)
    layout->process = reserve(layout, PROCESS_BYTES);
  return layout->bytes <= limit_bytes;
}
