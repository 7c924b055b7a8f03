#include "results/memory_sink.h"

#include <stdlib.h>

static size_t field_bytes(const Field *field, const OutputSpec *spec) {
  Batch whole = whole_batch(spec);
  return field->path && has(spec, field->needs)
             ? field_slab(field, spec, &whole).values * type_size(field->type)
             : 0;
}

bool memory_results_create(MemoryResults *results, const OutputSpec *spec, Error *error) {
  *results = (MemoryResults){spec, allocate(field_count, sizeof(char *), error)};
  for (size_t i = 0; results->arrays && i < field_count; i++)
    if (!(results->arrays[i] = allocate(field_bytes(&fields[i], spec), 1, error)))
      return false;
  return results->arrays != NULL;
}

void memory_results_free(MemoryResults *results) {
  for (size_t i = 0; results->arrays && i < field_count; i++)
    free(results->arrays[i]);
  free(results->arrays);
}

static bool write_slab(void *context, const Field *field, const Slab *slab, const void *values,
                       Error *error) {
  (void)error;
  const MemoryResults *results = context;
  Batch all = whole_batch(results->spec);
  Slab whole = field_slab(field, results->spec, &all);
  size_t size = type_size(field->type), run = slab->count[slab->rank - 1];
  for (size_t from = 0; from < slab->values; from += run)
    memcpy(results->arrays[field - fields] + place_in_slab(&whole, slab, from) * size,
           (const char *)values + from * size, run * size);
  return true;
}

Sink memory_sink(MemoryResults *results) {
  return (Sink){results, write_slab};
}

const Field *first_difference(const MemoryResults *a, const MemoryResults *b) {
  for (size_t i = 0; i < field_count; i++)
    if (memcmp(a->arrays[i], b->arrays[i], field_bytes(&fields[i], a->spec)) != 0)
      return &fields[i];
  return NULL;
}
