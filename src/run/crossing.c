// Regula falsi with the weights of Anderson and Bjorck, and bisection where that is slow. It tries only round
// values, so that files have short names and a resumed search asks for the same ones.
#include "run/crossing.h"

#include "run/sweep_values.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LEAST_STEPS 100 // between the two swept values around the crossing
#define ROUNDING 1e-6   // of a step
enum { MAX_DECIMALS = 15 };

// The metric, or an end of its interval.
typedef enum { HOPEFUL = -1, ESTIMATED, CAUTIOUS } Curve;

typedef struct {
  const CrossingSearch *search;
  Crossing *crossing;
  Trial *trials; // by ascending value
  size_t count;
  int failing_side;
  bool fails_first; // at the lower values
  double step;
  int decimals;
  Error *error;
} Solver;

static ShortText without_spaces(const char *text, size_t length) {
  while (length && text[length - 1] == ' ')
    length--;
  size_t indent = length ? strspn(text, " ") : 0;
  return textf("%.*s", (int)(length - indent), text + indent);
}

bool parse_criterion(Criterion *criterion, const char *text, Error *error) {
  size_t length = strcspn(text, "<>=");
  int side = text[length] == '<' ? 1 : text[length] == '>' ? -1 : 0;
  const char *equals = text + length + (side != 0);
  ShortText number = *equals == '=' ? without_spaces(equals + 1, strlen(equals + 1)) : textf("none");
  *criterion = (Criterion){without_spaces(text, length), strtod(number.text, NULL), side};
  return (*criterion->metric.text && is_numeral(number.text) && isfinite(criterion->target)) ||
         refuse(error, "--until %s: expected METRIC=NUMBER, as in --until mean_throughput_loss_percent=5",
                printable(text, 200).text);
}

// Positive where the criterion is missed.
static double excess(const Solver *solver, const Trial *trial, Curve curve) {
  double beyond = solver->failing_side * (trial->metric.value - solver->search->criterion.target);
  return curve == ESTIMATED ? beyond : beyond + (int)curve * trial->metric.ci95;
}

static void add_remark(const Solver *solver, ShortText sentence) {
  ShortText *remark = &solver->crossing->remark;
  text_append(remark, "%s%s", *remark->text ? " " : "", sentence.text);
}

static ShortText spell_place(const Solver *solver, const Trial *trial) {
  return textf("%s = %.15g", solver->search->key, trial->at);
}

static int compare_trials(const void *first, const void *second) {
  const Trial *a = first, *b = second;
  return (a->at > b->at) - (a->at < b->at);
}

// Between the trial at `left` and the next.
static bool add_trial(Solver *solver, size_t left, ShortText value) {
  Trial trial = {.at = strtod(value.text, NULL)};
  if (!solver->search->run(solver->search->context, value.text, &trial.metric, solver->error))
    return false;
  Trial *trials = realloc(solver->trials, (solver->count + 1) * sizeof *trials);
  if (!trials)
    return fail(solver->error, "out of host memory");
  memmove(trials + left + 2, trials + left + 1, (solver->count++ - left - 1) * sizeof *trials);
  trials[left + 1] = trial;
  solver->trials = trials;
  solver->crossing->runs++;
  return true;
}

// Where the line through two points is 0.
static double interpolate(double a, double at_a, double b, double at_b) {
  return isfinite(at_a - at_b) ? a + (b - a) * (at_a / (at_a - at_b)) : (a + b) / 2;
}

// The multiple of the step nearest to `wanted` that lies between a and b. False if there is none.
static bool round_between(const Solver *solver, double a, double b, double wanted, ShortText *value) {
  double step = solver->step, first = floor(a / step + ROUNDING) + 1, last = ceil(b / step - ROUNDING) - 1;
  *value = textf("%.*f", solver->decimals, fmin(fmax(round(wanted / step), first), last) * step + 0.0);
  double at = strtod(value->text, NULL);
  return first <= last && at > a && at < b;
}

// The curve crosses between the trial at `*left` and the next. It leaves those a step apart, or else `*root`
// as it was, if a run gives no value.
static bool narrow(Solver *solver, size_t *left, Curve curve, double *root) {
  double weights[2] = {excess(solver, &solver->trials[*left], curve),
                       excess(solver, &solver->trials[*left + 1], curve)};
  double widths[2] = {INFINITY, INFINITY}; // before the last two runs
  bool is_flat = false;
  for (int moved = -1;;) {
    const Trial ends[2] = {solver->trials[*left], solver->trials[*left + 1]};
    double a = ends[0].at, b = ends[1].at;
    bool bisects = is_flat || b - a > widths[0] / 2;
    ShortText value;
    if (!round_between(solver, a, b, bisects ? (a + b) / 2 : interpolate(a, weights[0], b, weights[1]),
                       &value)) {
      *root = solver->search->is_whole
                  ? ends[solver->fails_first].at
                  : interpolate(a, excess(solver, &ends[0], curve), b, excess(solver, &ends[1], curve));
      return true;
    }
    if (!add_trial(solver, *left, value))
      return false;
    double found = excess(solver, &solver->trials[*left + 1], curve);
    if (isnan(found)) {
      add_remark(solver, textf("%s has no %s at %s.", solver->search->criterion.metric.text,
                               curve == ESTIMATED ? "value" : "interval",
                               spell_place(solver, &solver->trials[*left + 1]).text));
      return true;
    }
    int end = (found > 0) != solver->fails_first;
    double before = excess(solver, &ends[end], curve), scale = 1 - found / before;
    is_flat |= found == before;
    weights[!end] = moved == !end ? excess(solver, &ends[!end], curve) : weights[!end];
    weights[!end] *= scale > 0 ? scale : 0.5;
    weights[end] = found;
    moved = end;
    *left += end == 0;
    widths[0] = widths[1];
    widths[1] = b - a;
  }
}

// Goes outward from the crossing, which follows the trial at `left_at`, to where the curve first crosses.
static bool find_end(Solver *solver, double left_at, Curve curve) {
  const char *metric = solver->search->criterion.metric.text;
  bool upward = (curve == CAUTIOUS) == solver->fails_first;
  size_t inner = 0;
  while (solver->trials[inner].at < left_at)
    inner++;
  for (inner += !upward; upward ? inner + 1 < solver->count : inner > 0;
       inner = upward ? inner + 1 : inner - 1) {
    size_t left = upward ? inner : inner - 1;
    const Trial *outer = &solver->trials[upward ? left + 1 : left];
    double beyond = excess(solver, outer, curve);
    if (isnan(beyond)) {
      add_remark(solver, textf("%s has no interval at %s.", metric, spell_place(solver, outer).text));
      return true;
    }
    if ((beyond > 0) == (curve == HOPEFUL))
      return narrow(solver, &left, curve, upward ? &solver->crossing->high : &solver->crossing->low);
  }
  add_remark(solver, textf("The interval reaches %s %s. Sweep further, or use more drops.",
                           upward ? "above" : "below", spell_place(solver, &solver->trials[inner]).text));
  return true;
}

static void choose_step(Solver *solver, double width) {
  solver->step = 1;
  double most = width / LEAST_STEPS * (1 + ROUNDING);
  while (!solver->search->is_whole && solver->step * 10 <= most)
    solver->step *= 10;
  for (; !solver->search->is_whole && solver->step > most && solver->decimals < MAX_DECIMALS;
       solver->decimals++)
    solver->step /= 10;
}

// A turn within the intervals may be chance.
static void remark_on_turn(const Solver *solver) {
  for (const Trial *trial = solver->trials + 1; trial < solver->trials + solver->count; trial++) {
    double rise = excess(solver, trial, ESTIMATED) - excess(solver, trial - 1, ESTIMATED);
    if ((solver->fails_first ? rise : -rise) > fmax(0, fmax(trial->metric.ci95, trial[-1].metric.ci95))) {
      add_remark(
          solver,
          textf("%s is not monotonic: it turns back at %s, so it may cross again between the swept values.",
                solver->search->criterion.metric.text, spell_place(solver, trial).text));
      return;
    }
  }
}

// False, with a remark, unless the swept values have one crossing.
static bool find_bracket(Solver *solver, size_t *left) {
  const Criterion *criterion = &solver->search->criterion;
  const Trial *trials = solver->trials;
  double least = INFINITY, most = -INFINITY;
  for (size_t i = 0; i < solver->count; i++) {
    least = fmin(least, trials[i].metric.value);
    most = fmax(most, trials[i].metric.value);
  }
  solver->failing_side = criterion->failing_side    ? criterion->failing_side
                         : most > criterion->target ? 1
                                                    : -1;
  size_t crossings = 0;
  for (size_t i = 0; i + 1 < solver->count; i++) {
    if ((excess(solver, &trials[i], ESTIMATED) > 0) == (excess(solver, &trials[i + 1], ESTIMATED) > 0))
      continue;
    if (crossings++) {
      add_remark(solver, textf("%s is not monotonic: it crosses %g after %s, and again after %.15g. Sweep "
                               "around one of the two.",
                               criterion->metric.text, criterion->target,
                               spell_place(solver, &trials[*left]).text, trials[i].at));
      return false;
    }
    *left = i;
  }
  if (!crossings && solver->count)
    add_remark(solver, textf("%s does not cross %g: it stays within %g to %g from %s to %.15g. Sweep values "
                             "on both sides of the target.",
                             criterion->metric.text, criterion->target, least, most,
                             spell_place(solver, trials).text, trials[solver->count - 1].at));
  return crossings;
}

static bool solve(Solver *solver) {
  Crossing *crossing = solver->crossing;
  size_t left = 0;
  if (!find_bracket(solver, &left))
    return true;
  solver->fails_first = excess(solver, &solver->trials[left], ESTIMATED) > 0;
  remark_on_turn(solver);
  choose_step(solver, solver->trials[left + 1].at - solver->trials[left].at);
  if (!narrow(solver, &left, ESTIMATED, &crossing->value))
    return false;
  if (isnan(crossing->value))
    return true;
  crossing->tolerance = solver->decimals ? strtod(textf("1e-%d", solver->decimals).text, NULL) : solver->step;
  crossing->met = solver->trials[left + solver->fails_first];
  crossing->missed = solver->trials[left + !solver->fails_first];
  if (isnan(crossing->met.metric.ci95) || isnan(crossing->missed.metric.ci95)) {
    add_remark(solver, textf("There is no interval, as %s has none. Use more drops.",
                             solver->search->criterion.metric.text));
    return true;
  }
  double left_at = solver->trials[left].at;
  return find_end(solver, left_at, CAUTIOUS) && find_end(solver, left_at, HOPEFUL);
}

bool find_crossing(Crossing *crossing, const CrossingSearch *search, const Trial *swept, size_t count,
                   Error *error) {
  const Trial none = {NAN, {NAN, NAN}};
  *crossing = (Crossing){NAN, NAN, NAN, NAN, none, none, 0, {""}};
  Solver solver = {search, crossing, allocate(count, sizeof *swept, error), .error = error};
  if (!solver.trials)
    return false;
  const Trial *empty = NULL;
  for (const Trial *trial = swept; trial < swept + count; trial++)
    if (isnan(trial->metric.value))
      empty = empty ? empty : trial;
    else
      solver.trials[solver.count++] = *trial;
  if (empty)
    add_remark(&solver,
               textf("%s has no value in %zu of the %zu swept runs, as at %s.", search->criterion.metric.text,
                     count - solver.count, count, spell_place(&solver, empty).text));
  qsort(solver.trials, solver.count, sizeof *solver.trials, compare_trials);
  bool done = solve(&solver);
  free(solver.trials);
  return done;
}
