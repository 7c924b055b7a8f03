#include "network/antenna_cut.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_OVERSHOOT_DB 1.0 // how far a measured cut may rise above GAIN
#define SAME_CROSSING_DB 1.0 // how far two measurements of one direction may differ
#define SAME_ANGLE_DEG 1e-6  // allows for the rounding of 359.9 - 360

static double wrap_deg(double angle_deg) {
  double wrapped_deg = fmod(angle_deg, 360);
  wrapped_deg += wrapped_deg < 0 ? 360 : 0;
  return wrapped_deg > 360 - SAME_ANGLE_DEG ? 0 : wrapped_deg;
}

bool add_cut_row(Cut *cut, CutRow row, Error *error) {
  if (cut->count == cut->capacity) {
    size_t capacity = 2 * cut->capacity + 360;
    CutRow *rows = realloc(cut->rows, capacity * sizeof(CutRow));
    if (!rows)
      return fail(error, "out of memory for %zu rows of an antenna file.", capacity);
    cut->rows = rows;
    cut->capacity = capacity;
  }
  row.angle_deg = wrap_deg(row.angle_deg);
  cut->rows[cut->count++] = row;
  return true;
}

bool add_gain_row(Cut *cut, double angle_deg, double gain_db, const char *path, size_t line, Error *error) {
  if (fabs(angle_deg) > 360)
    return refuse(error, "%s:%zu: the angle is %g, but must be from -360 to 360 degrees.", path, line,
                  angle_deg);
  if (gain_db > MAX_OVERSHOOT_DB || gain_db < -MAX_ATTENUATION_DB)
    return refuse(error,
                  "%s:%zu: the %s cut has %g dB, but a gain relative to the peak must be from %g to 0 dB.",
                  path, line, cut->name, gain_db, -MAX_ATTENUATION_DB);
  cut->holds_gains = true;
  return add_cut_row(cut, (CutRow){angle_deg, 0 - gain_db, line}, error);
}

static int compare_rows(const void *left, const void *right) {
  const CutRow *a = left, *b = right;
  return a->angle_deg != b->angle_deg ? (a->angle_deg > b->angle_deg) - (a->angle_deg < b->angle_deg)
                                      : (a->line > b->line) - (a->line < b->line);
}

// Leaves one row for each angle, in order.
static bool sort_rows(Cut *cut, const char *path, Error *error) {
  qsort(cut->rows, cut->count, sizeof(CutRow), compare_rows);
  size_t kept = 1;
  for (size_t i = 1; i < cut->count; i++) {
    CutRow row = cut->rows[i], last = cut->rows[kept - 1];
    if (row.angle_deg - last.angle_deg >= SAME_ANGLE_DEG)
      cut->rows[kept++] = row;
    else if (fabs(row.attenuation_db - last.attenuation_db) > SAME_ATTENUATION_DB)
      return refuse(error, "%s:%zu: the %s cut has %g dB at %g degrees here, but %g dB on line %zu.", path,
                    row.line, cut->name, row.attenuation_db, row.angle_deg, last.attenuation_db, last.line);
  }
  cut->count = kept;
  return true;
}

// The row with the highest value if `sign` is 1, the lowest if it is -1.
static CutRow extreme_row(const Cut *cut, double sign) {
  CutRow best = cut->rows[0];
  for (size_t i = 1; i < cut->count; i++)
    if (sign * cut->rows[i].attenuation_db > sign * best.attenuation_db)
      best = cut->rows[i];
  return best;
}

// Some tools write gains relative to the peak, none of them positive. With both signs, the rows could be
// those, or gains in dBi, or a typing error.
static bool resolve_sign(Cut *cut, const char *path, const Callbacks *callbacks, Error *error) {
  CutRow lowest = extreme_row(cut, -1), highest = extreme_row(cut, 1);
  if (lowest.attenuation_db >= 0 ||
      (highest.attenuation_db > 0 && lowest.attenuation_db >= -MAX_OVERSHOOT_DB))
    return true;
  if (highest.attenuation_db > 0)
    return refuse(error,
                  "%s:%zu: the %s cut has %g here and %g on line %zu. Its rows must be attenuations in dB "
                  "below GAIN, which are not negative.",
                  path, lowest.line, cut->name, lowest.attenuation_db, highest.attenuation_db, highest.line);
  warn(callbacks,
       "%s:%zu: the %s cut has negative values and no positive one: taking them as gains relative to GAIN.",
       path, cut->line, cut->name);
  for (size_t i = 0; i < cut->count; i++)
    cut->rows[i].attenuation_db = fabs(cut->rows[i].attenuation_db);
  return true;
}

bool finish_cut(Cut *cut, const char *path, const Callbacks *callbacks, Error *error) {
  return sort_rows(cut, path, error) && (cut->holds_gains || resolve_sign(cut, path, callbacks, error));
}

// Linear in dB between the rows on either side, around the circle.
static double attenuation_at_db(const Cut *cut, double angle_deg) {
  size_t low = 0, high = cut->count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (cut->rows[middle].angle_deg <= angle_deg)
      low = middle + 1;
    else
      high = middle;
  }
  CutRow before = cut->rows[(low ? low : cut->count) - 1], after = cut->rows[low < cut->count ? low : 0];
  before.angle_deg -= low ? 0 : 360;
  after.angle_deg += low < cut->count ? 0 : 360;
  double share = (angle_deg - before.angle_deg) / (after.angle_deg - before.angle_deg);
  return before.attenuation_db + share * (after.attenuation_db - before.attenuation_db);
}

// `grid_db` has `count` points, centred on the file's 0 degrees.
static void resample(const Cut *cut, float *grid_db, int count) {
  const int turn = 360 * PATTERN_STEPS_PER_DEG;
  for (int i = 0; i < count; i++) {
    int step = (i - count / 2 + turn) % turn;
    grid_db[i] = (float)attenuation_at_db(cut, (double)step / PATTERN_STEPS_PER_DEG);
  }
}

static bool agree(double a_db, double b_db) {
  return fabs(a_db - b_db) <= SAME_CROSSING_DB;
}

// Of equal rows, the one nearest straight ahead.
static CutRow horizontal_peak(const Cut *cut) {
  CutRow best = cut->rows[0];
  for (const CutRow *row = cut->rows; row < cut->rows + cut->count; row++)
    if (row->attenuation_db < best.attenuation_db ||
        (row->attenuation_db == best.attenuation_db &&
         fabs(row->angle_deg - 180) > fabs(best.angle_deg - 180)))
      best = *row;
  return best;
}

// No format says where its cuts were taken. The vertical one stands straight ahead if the horizontal one has
// its value there, and taking that off their sum leaves the peak nearer to the gain. Otherwise it passes
// through the horizontal one's peak, as for a steered beam. Returns the degrees below the horizon at which
// they cross.
static double find_crossing(Pattern *pattern, const Cut *horizontal, const Cut *vertical) {
  CutRow peak = horizontal_peak(horizontal);
  double tilt_deg = peak_tilt_deg(pattern), ahead_db = attenuation_at_db(horizontal, 0);
  double level_db = attenuation_at_db(vertical, 0),
         tilted_db = attenuation_at_db(vertical, wrap_deg(tilt_deg));
  double misfit_db = fmin(fabs(ahead_db - level_db), fabs(ahead_db - tilted_db));
  bool ahead =
      misfit_db <= fmin(SAME_CROSSING_DB, fabs(peak.attenuation_db - level_db) + SAME_ATTENUATION_DB) &&
      ahead_db < 2 * (peak.attenuation_db + tilted_db);
  double shared_db = fmax(0, ahead ? ahead_db : peak.attenuation_db);
  pattern->shared_db = (float)shared_db;
  pattern->plane_deg = ahead ? 0 : (float)(peak.angle_deg > 180 ? peak.angle_deg - 360 : peak.angle_deg);
  // A beam that is hardly tilted fits both in front, and then what lies behind decides.
  double behind_db = attenuation_at_db(horizontal, wrap_deg(pattern->plane_deg + 180));
  if (agree(level_db, shared_db) && agree(tilted_db, shared_db)) {
    level_db = attenuation_at_db(vertical, 180);
    tilted_db = attenuation_at_db(vertical, 180 - tilt_deg);
    shared_db = behind_db;
  }
  return fabs(level_db - shared_db) < fabs(tilted_db - shared_db) ? 0 : tilt_deg;
}

// The cuts cross again behind the antenna. Where they contradict each other there, the horizontal one holds.
static void fit_rear(Pattern *pattern, const Cut *horizontal, const Cut *vertical, double crossing_deg) {
  const int count = (int)COUNT_OF(pattern->rear_db);
  double behind_db = attenuation_at_db(horizontal, wrap_deg(pattern->plane_deg + 180));
  double crossing_db = attenuation_at_db(vertical, 180 - crossing_deg);
  double offset_db = attenuation_at_db(vertical, wrap_deg(crossing_deg)) - crossing_db;
  bool measured = false, needed = false;
  for (size_t i = 0; i < vertical->count; i++)
    measured |= fabs(vertical->rows[i].angle_deg - 180) < 90;
  for (int i = 0; i < count; i++) {
    double back_db = attenuation_at_db(vertical, 270 - (double)i / PATTERN_STEPS_PER_DEG);
    double sum_db = fmin(behind_db + pattern->vertical_db[i] - pattern->shared_db, pattern->deepest_db);
    pattern->rear_db[i] = (float)(back_db + offset_db - pattern->vertical_db[i]);
    // The last degree at each pole is a step from the front half's value.
    needed |=
        abs(i - count / 2) <= 89 * PATTERN_STEPS_PER_DEG && fabs(sum_db - back_db) > SAME_ATTENUATION_DB;
  }
  if (!measured || !needed || !agree(behind_db, crossing_db))
    memset(pattern->rear_db, 0, sizeof pattern->rear_db);
}

void build_pattern(Pattern *pattern, double gain_dbi, const Cut *horizontal, const Cut *vertical) {
  double horizontal_db = extreme_row(horizontal, 1).attenuation_db;
  double vertical_db = extreme_row(vertical, 1).attenuation_db;
  pattern->gain_dbi = (float)gain_dbi;
  pattern->deepest_db = (float)(horizontal_db > vertical_db ? horizontal_db : vertical_db);
  resample(horizontal, pattern->horizontal_db, (int)COUNT_OF(pattern->horizontal_db));
  resample(vertical, pattern->vertical_db, (int)COUNT_OF(pattern->vertical_db));
  pattern->least_db = (float)fmin(
      0, fmin(extreme_row(horizontal, -1).attenuation_db, extreme_row(vertical, -1).attenuation_db));
  fit_rear(pattern, horizontal, vertical, find_crossing(pattern, horizontal, vertical));
}

static float least_of(const float *values, size_t count) {
  float least = values[0];
  for (size_t i = 1; i < count; i++)
    least = values[i] < least ? values[i] : least;
  return least;
}

bool departs_from_sum(const Pattern *pattern) {
  bool departs =
      pattern->shared_db != 0 || least_of(pattern->horizontal_db, COUNT_OF(pattern->horizontal_db)) +
                                         least_of(pattern->vertical_db, COUNT_OF(pattern->vertical_db)) <
                                     pattern->least_db;
  for (size_t i = 0; i < COUNT_OF(pattern->rear_db); i++)
    departs |= pattern->rear_db[i] != 0;
  return departs;
}

// Rounding flattens the top of a beam, so this is the middle of a run of equal values. Of several such
// runs it takes the one nearest the horizon.
double peak_tilt_deg(const Pattern *pattern) {
  const float *cut_db = pattern->vertical_db;
  const int count = (int)COUNT_OF(pattern->vertical_db);
  double best_db = INFINITY, best_deg = 0;
  for (int first = 0, last = 0; first < count; first = ++last) {
    while (last + 1 < count && cut_db[last + 1] == cut_db[first])
      last++;
    double tilt_deg = (first + last - (count - 1)) / (2.0 * PATTERN_STEPS_PER_DEG);
    if (cut_db[first] < best_db || (cut_db[first] == best_db && fabs(tilt_deg) <= fabs(best_deg))) {
      best_db = cut_db[first];
      best_deg = tilt_deg;
    }
  }
  return best_deg;
}
