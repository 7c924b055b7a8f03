#include "network/antenna_cut.h"

#include <math.h>
#include <stdlib.h>

#define MAX_OVERSHOOT_DB 1.0 // how far a measured cut may rise above GAIN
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
  return sort_rows(cut, path, error) && resolve_sign(cut, path, callbacks, error);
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

void build_pattern(Pattern *pattern, double gain_dbi, const Cut *horizontal, const Cut *vertical) {
  double horizontal_db = extreme_row(horizontal, 1).attenuation_db;
  double vertical_db = extreme_row(vertical, 1).attenuation_db;
  pattern->gain_dbi = (float)gain_dbi;
  pattern->deepest_db = (float)(horizontal_db > vertical_db ? horizontal_db : vertical_db);
  resample(horizontal, pattern->horizontal_db, (int)COUNT_OF(pattern->horizontal_db));
  resample(vertical, pattern->vertical_db, (int)COUNT_OF(pattern->vertical_db));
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
