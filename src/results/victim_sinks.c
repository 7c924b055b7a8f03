#include "results/victim_sinks.h"

#include <stdlib.h>

static bool write_baseline(void *context, const Field *field, const Slab *slab, const void *values,
                           Error *error) {
  const Victim *victim = context;
  const Field *baseline = strncmp(field->path, "/ue/", 4) == 0
                              ? find_field(textf("/ue/baseline_%s", field->path + 4).text)
                              : NULL;
  return !baseline || victim->sink->write(victim->sink->context, baseline, slab, values, error);
}

static bool write_cropped(void *context, const Field *field, const Slab *slab, const void *values,
                          Error *error) {
  const Victim *victim = context;
  if (!has(victim->spec, field->needs))
    return true;
  Batch all = whole_batch(victim->spec);
  Slab whole = field_slab(field, victim->spec, &all), kept = *slab;
  kept.values = 1;
  for (int axis = 0; axis < slab->rank; axis++) {
    if (slab->start[axis] >= whole.count[axis])
      return true;
    size_t room = whole.count[axis] - slab->start[axis];
    kept.count[axis] = slab->count[axis] < room ? slab->count[axis] : room;
    kept.values *= kept.count[axis];
  }
  size_t size = type_size(field->type), run = kept.count[kept.rank - 1];
  char *cropped = allocate(kept.values, size, error);
  for (size_t to = 0; cropped && to < kept.values; to += run)
    memcpy(cropped + to * size, (const char *)values + place_in_slab(slab, &kept, to) * size, run * size);
  bool written = cropped && victim->sink->write(victim->sink->context, field, &kept, cropped, error);
  free(cropped);
  return written;
}

static bool write_uplink(void *context, const Field *field, const Slab *slab, const void *values,
                         Error *error) {
  const Sink *sink = context;
  const Field *own = uplink_field(field);
  return !own || sink->write(sink->context, own, slab, values, error);
}

Sink uplink_sink(const Sink *sink) {
  return (Sink){(void *)sink, write_uplink};
}
Sink baseline_sink(Victim *victim) {
  return (Sink){victim, write_baseline};
}
Sink cropping_sink(Victim *victim) {
  return (Sink){victim, write_cropped};
}
