#include "store/value_checksums.h"

#include "base/hash.h"

#include <stdlib.h>

#define BLOCK_BYTES ((size_t)1 << 20)
#define PLACE_STEP UINT64_C(0x9e3779b97f4a7c15)

// One-to-one, so that no change of a single value keeps the sum.
static inline uint64_t mix(uint64_t word) {
  word = (word ^ word >> 32) * UINT64_C(0xbf58476d1ce4e5b9);
  word = (word ^ word >> 29) * UINT64_C(0x94d049bb133111eb);
  return word ^ word >> 32;
}

static inline uint64_t sum_sized(uint64_t key, const char *values, size_t count, size_t size) {
  uint64_t sum = 0;
  for (size_t i = 0; i < count; i++, key += PLACE_STEP) {
    uint64_t value = 0;
    memcpy(&value, values + i * size, size);
    sum += mix(key + value);
  }
  return sum;
}

// Of consecutive values, from number `first` of the dataset. Constant sizes let the copies be loads.
static uint64_t sum_values(const Field *field, uint64_t path_hash, size_t first, const char *values,
                           size_t count) {
  uint64_t key = path_hash + first * PLACE_STEP;
  size_t size = type_size(field->type);
  return size == 4   ? sum_sized(key, values, count, 4)
         : size == 8 ? sum_sized(key, values, count, 8)
                     : sum_sized(key, values, count, 1);
}

static bool is_by_drop(const Field *field, const OutputSpec *spec) {
  return field->path && has(spec, field->needs) && field->axes[0] == AXIS_DROP;
}

// Only the baseline's datasets are by drop and of this stage.
static uint64_t first_task(const Field *field, const OutputSpec *spec) {
  return field->stage == FROM_RUN ? spec->drops : 0;
}

void add_to_checksums(uint64_t *by_task, const OutputSpec *spec, const Field *field, const Slab *slab,
                      const void *values) {
  if (!is_by_drop(field, spec))
    return;
  Batch all = whole_batch(spec);
  Slab whole = field_slab(field, spec, &all);
  size_t run = 1, per_drop = whole.values / spec->drops;
  for (int axis = slab->rank - 1; axis > 0; axis--) {
    run *= slab->count[axis];
    if (slab->count[axis] < whole.count[axis])
      break;
  }
  uint64_t path_hash = hash_text(field->path);
  for (size_t i = 0; i < slab->values; i += run) {
    size_t place = place_in_slab(&whole, slab, i);
    by_task[first_task(field, spec) + place / per_drop] +=
        sum_values(field, path_hash, place, (const char *)values + i * type_size(field->type), run);
  }
}

bool read_checksum(H5File *file, const StagedFile *staged, const OutputSpec *spec, TaskRange range,
                   uint64_t *checksum, const Callbacks *callbacks, Error *error) {
  char *block = allocate(BLOCK_BYTES, 1, error);
  bool read = block != NULL;
  *checksum = 0;
  for (const Field *field = fields; read && field < fields + field_count; field++) {
    if (!is_by_drop(field, spec) || is_baseline(spec, range.first) != (first_task(field, spec) > 0))
      continue;
    Batch all = whole_batch(spec);
    size_t per_drop = field_slab(field, spec, &all).values / spec->drops, size = type_size(field->type);
    size_t place = range.first % spec->drops * per_drop, end = place + range.count * per_drop;
    uint64_t offset = h5_offset(file, field->path);
    for (size_t count; read && place < end; place += count) {
      count = end - place < BLOCK_BYTES / size ? end - place : BLOCK_BYTES / size;
      read = h5_ok(file, error) && may_continue(callbacks, error) &&
             staged_read(staged, block, count * size, offset + place * size, error);
      *checksum += sum_values(field, hash_text(field->path), place, block, count);
    }
  }
  free(block);
  return read;
}
