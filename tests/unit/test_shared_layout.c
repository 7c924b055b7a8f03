// The kernels' shared array: regions are aligned and disjoint, and the tiles cover every band.
#include "unit.h"

#include "base/error.h"
#include "cuda/layout.h"

static const SharedNeeds variants[] = {
    {.phasor_format = PHASORS_AS_FLOATS, .columns = 16, .column_unit = 1, .tap_bytes = 1000, .sums = 528},
    {.phasor_format = PHASORS_AS_QUADS, .columns = 52, .column_unit = 4, .sums = 5148, .wants_process = true},
    {.phasor_format = PHASORS_AS_FRAGMENTS,
     .columns = 56,
     .column_unit = 8,
     .tap_bytes = 6148,
     .sums = 3696,
     .wants_process = true},
};
static const size_t limits[] = {48 << 10, 64 << 10, 99 << 10, 227 << 10};

static void check_regions(const SharedNeeds *needs, const SharedLayout *layout) {
  uint32_t value_bytes = needs->phasor_format == PHASORS_AS_FRAGMENTS ? 2 : 4;
  assert_true(layout->phasor_bytes >= MAX_TAPS * layout->tile_columns * value_bytes);
  const struct {
    uint32_t start, bytes;
  } regions[] = {
      {layout->phasors, layout->phasor_bytes},
      {layout->taps, needs->tap_bytes},
      {layout->sums, needs->sums * 4},
      {layout->process, layout->holds_process ? PROCESS_BYTES : 0},
  };
  for (size_t i = 0; i < COUNT_OF(regions); i++) {
    uint32_t end = regions[i].start + regions[i].bytes;
    assert_int_equal(regions[i].start % 128, 0);
    assert_true(end <= layout->bytes);
    for (size_t j = 0; j < i; j++)
      assert_true(end <= regions[j].start || regions[j].start + regions[j].bytes <= regions[i].start);
  }
}

static void check_tiles(const SharedNeeds *needs, const SharedLayout *layout, uint32_t rbs) {
  assert_true(layout->tile_columns <= needs->columns);
  assert_int_equal(layout->tile_columns % needs->column_unit, 0);
  assert_true(layout->column_tiles * layout->tile_columns >= rbs);
  assert_true((layout->column_tiles - 1) * needs->columns < rbs); // no fewer tiles would do
}

static void every_band_has_a_sound_layout(void **state) {
  (void)state;
  for (const SharedNeeds *needs = variants; needs < variants + COUNT_OF(variants); needs++)
    for (size_t i = 0; i < COUNT_OF(limits); i++)
      for (uint32_t rbs = 1; rbs <= 275; rbs++) {
        SharedLayout layout;
        assert_true(lay_out_shared(needs, rbs, limits[i], &layout));
        assert_true(layout.bytes <= limits[i]);
        check_regions(needs, &layout);
        check_tiles(needs, &layout, rbs);
      }
}

static void the_process_goes_first_when_room_is_short(void **state) {
  (void)state;
  for (const SharedNeeds *needs = variants; needs < variants + COUNT_OF(variants); needs++) {
    SharedLayout smallest, layout;
    assert_false(lay_out_shared(needs, 51, 0, &smallest));
    assert_false(lay_out_shared(needs, 51, smallest.bytes - 1, &layout));
    assert_true(lay_out_shared(needs, 51, smallest.bytes, &layout));
    size_t whole = (size_t)smallest.bytes + PROCESS_BYTES;
    assert_true(lay_out_shared(needs, 51, whole - 1, &layout));
    assert_false(layout.holds_process);
    assert_true(lay_out_shared(needs, 51, whole, &layout));
    assert_int_equal(layout.holds_process, needs->wants_process);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_band_has_a_sound_layout),
      cmocka_unit_test(the_process_goes_first_when_room_is_short),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
