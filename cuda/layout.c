#include "cuda/layout.h"

static uint32_t reserve(SharedLayout *layout, uint32_t bytes) {
  uint32_t offset = layout->bytes;
  layout->bytes += divide_up(bytes, 128) * 128; // every region starts in bank 0
  return offset;
}

bool lay_out_shared(const SharedNeeds *needs, uint32_t rbs, size_t limit_bytes, SharedLayout *layout) {
  *layout = (SharedLayout){.column_tiles = divide_up(rbs, needs->columns)};
  layout->tile_columns =
      divide_up(divide_up(rbs, layout->column_tiles), needs->column_unit) * needs->column_unit;
  // Two of the formats hold whole groups of four pairs.
  layout->phasor_bytes =
      MAX_TAPS * divide_up(needs->columns, 8) * 8 * (needs->phasor_format == PHASORS_AS_FRAGMENTS ? 2 : 4);

  layout->phasors = reserve(layout, layout->phasor_bytes);
  layout->taps = reserve(layout, needs->tap_bytes);
  layout->sums = reserve(layout, needs->sums * 4);
  layout->holds_process = needs->wants_process && layout->bytes + (size_t)PROCESS_BYTES <= limit_bytes;
  if (layout->holds_process)
    layout->process = reserve(layout, PROCESS_BYTES);
  return layout->bytes <= limit_bytes;
}
