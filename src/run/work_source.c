#include "run/work_source.h"

#include "base/clock.h"
#include "engine/batching.h"

// A stop loses the current range, and the device waits between ranges. So they start short and grow: to a few
// seconds, or on to a full batch of drops, at which a scheduled job is fastest.
#define SHORTEST_RANGE_S 0.25
#define AMPLE_RANGE_S 5.0
#define RANGE_SHARE_OF_ELAPSED 0.25

static RequestSize request_size(const Pace *pace, double elapsed_s, double longest_s) {
  double seconds = fmin(fmax(RANGE_SHARE_OF_ELAPSED * elapsed_s, SHORTEST_RANGE_S), longest_s);
  double ample = fmin(fmax(pace->drops_per_s * AMPLE_RANGE_S, pace->group), UINT32_MAX);
  uint64_t drops = (uint64_t)fmin(fmax(pace->drops_per_s * seconds, pace->least), ample);
  return (RequestSize){drops > pace->group ? drops - drops % pace->group : drops, pace->least};
}

bool run_task_ranges(const WorkSource *source, Engine *engine, double longest_s, Error *error) {
  Pace pace =
      plan_pace(&engine->runner.plan.spec, engine->backend, &engine->options, &engine->runner.largest);
  for (double start_s = clock_seconds();;) {
    TaskRange range;
    JobTotals totals;
    if (!source->take(source->context, request_size(&pace, clock_seconds() - start_s, longest_s), &range,
                      error))
      return false;
    if (!range.count)
      return true;
    double taken_s = clock_seconds();
    if (!engine_run(engine, range, &source->sink, &source->observer, &totals, error))
      return false;
    pace.drops_per_s = (double)range.count / (clock_seconds() - taken_s);
    if (!source->complete(source->context, range, &totals, error))
      return false;
  }
}
