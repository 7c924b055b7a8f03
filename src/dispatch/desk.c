#include "dispatch/desk.h"

#include "base/clock.h"
#include "engine/batching.h"

// A stop loses the piece in hand, and the device waits between pieces. So they start short and grow: to a few
// seconds, or on to a full batch of drops, at which the closed loop is fastest.
#define SHORTEST_PIECE_S 0.25
#define AMPLE_PIECE_S 5.0
#define PIECE_SHARE_OF_ELAPSED 0.25

static Appetite appetite_for(const Pace *pace, double elapsed_s, double longest_s) {
  double seconds = fmin(fmax(PIECE_SHARE_OF_ELAPSED * elapsed_s, SHORTEST_PIECE_S), longest_s);
  double ample = fmin(fmax(pace->drops_per_s * AMPLE_PIECE_S, pace->group), UINT32_MAX);
  uint64_t drops = (uint64_t)fmin(fmax(pace->drops_per_s * seconds, pace->least), ample);
  return (Appetite){drops > pace->group ? drops - drops % pace->group : drops, pace->least};
}

bool work_at(const Desk *desk, Engine *engine, double longest_s, Error *error) {
  Pace pace = plan_pace(engine->runner.job, engine->backend, &engine->options, &engine->runner.largest);
  for (double start_s = clock_seconds();;) {
    Piece piece;
    Carry carry;
    if (!desk->take(desk->context, appetite_for(&pace, clock_seconds() - start_s, longest_s), &piece, error))
      return false;
    if (!piece.count)
      return true;
    double taken_s = clock_seconds();
    if (!engine_run(engine, piece, &desk->sink, &desk->observer, &carry, error))
      return false;
    pace.drops_per_s = (double)piece.count / (clock_seconds() - taken_s);
    if (!desk->hand_in(desk->context, piece, &carry, error))
      return false;
  }
}
