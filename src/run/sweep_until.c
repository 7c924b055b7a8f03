// --until: for each combination of the other keys, the value of the last one at which a criterion is just
// met.
#include "run/sweep.h"

#include "config/values.h"
#include "run/csv.h"
#include "store/staged_file.h"

#include <stdlib.h>

const Variation *sought_key(const Sweep *sweep) {
  return &sweep->variations.items[sweep->variations.count - 1];
}

bool check_sought_values(const Sweep *sweep, Error *error) {
  const Variation *sought = sought_key(sweep);
  const Key *key = key_of_override(sought->key);
  bool is_number = !key || key->type == KEY_NUMBER || (key->type == KEY_WHOLE && !key->choices);
  for (size_t i = 0; i < sought->count; i++)
    is_number &= is_numeral(varied_value(sought, i));
  if (!is_number)
    return refuse(error,
                  "--until seeks a value of the last varied key, but %s does not take a range of numbers. "
                  "Put the --vary of such a key last.",
                  sought->key);
  return sought->count > 1 ||
         refuse(error, "--until needs two values of %s or more, on both sides of the one that it seeks.",
                sought->key);
}

// Of a name such as geometry_db_p99.9 or geometry_db_mean; 0 for any other.
static size_t stem_length(const char *name) {
  const char *end = strrchr(name, '_');
  return end && (strcmp(end, "_mean") == 0 || (end[1] == 'p' && is_numeral(end + 2))) ? (size_t)(end - name)
                                                                                      : 0;
}

bool read_metric(const Criterion *criterion, const Summary *summary, Estimate *estimate, Error *error) {
  Nearest nearest = nearest_to(criterion->metric.text);
  char known[sizeof error->message] = "";
  ShortText name, previous = {""};
  for (size_t i = 0; summary_metric(summary, i, &name, estimate); i++, previous = name) {
    if (strcmp(name.text, criterion->metric.text) == 0)
      return true;
    nearest_consider(&nearest, name.text, name.text);
    size_t stem = stem_length(name.text), length = strlen(known);
    bool continues =
        stem && stem == stem_length(previous.text) && strncmp(name.text, previous.text, stem) == 0;
    snprintf(known + length, sizeof known - length, "%s%s",
             continues ? "|"
             : i       ? ", "
                       : "",
             name.text + (continues ? stem + 1 : 0));
  }
  return refuse(error, "--until: the run has no metric %s.%s It has: %s.",
                printable(criterion->metric.text, 100).text, nearest_hint(&nearest).text, known);
}

ShortText other_keys_label(const Sweep *sweep, size_t crossing) {
  Variations others = {sweep->variations.count - 1, 0, sweep->variations.items};
  return combination_label(&others, crossing * sought_key(sweep)->count);
}

typedef struct {
  Sweep *sweep;
  size_t combination;
} Series;

static bool run_trial(void *context, const char *value, Estimate *metric, Error *error) {
  const Series *series = context;
  return run_between(series->sweep, series->combination, value, metric, error);
}

static bool solve_series(Sweep *sweep, size_t index, Trial *swept, Error *error) {
  const Variation *sought = sought_key(sweep);
  const Key *key = key_of_override(sought->key);
  Series series = {sweep, index * sought->count};
  size_t column = find_metric(&sweep->table, sweep->criterion.metric.text);
  for (size_t i = 0; i < sought->count; i++)
    swept[i] = (Trial){strtod(varied_value(sought, i), NULL),
                       sweep->table.rows[series.combination + i].metrics[column]};
  CrossingSearch search = {sought->key, key && key->type == KEY_WHOLE, sweep->criterion, run_trial, &series};
  return find_crossing(&sweep->crossings[index], &search, swept, sought->count, error);
}

static ShortText remark_of(const Sweep *sweep, size_t index) {
  const char *remark = sweep->crossings[index].remark.text;
  return sweep->variations.count > 1 ? textf("with %s: %s", other_keys_label(sweep, index).text, remark)
                                     : textf("%s", remark);
}

bool find_crossings(Sweep *sweep, Error *error) {
  size_t values = sought_key(sweep)->count, count = sweep->variations.combinations / values, found = 0;
  Trial *swept = allocate(values, sizeof *swept, error);
  bool done = swept && (sweep->crossings = allocate(count, sizeof *sweep->crossings, error));
  for (size_t i = 0; done && i < count; i++) {
    done = solve_series(sweep, i, swept, error);
    found += !isnan(sweep->crossings[i].value);
  }
  free(swept);
  if (!done)
    return false;
  sweep->crossing_count = count;
  char *text = sweep->folder ? crossings_text(sweep, error) : NULL;
  done = !sweep->folder || (text && write_whole_file(sweep->crossings_path.text, text, strlen(text), error));
  free(text);
  for (size_t i = !found; done && i < count; i++)
    if (*sweep->crossings[i].remark.text)
      warn(&sweep->context.callbacks, "%s", remark_of(sweep, i).text);
  return done && (found || refuse(error, "--until found no value: %s", remark_of(sweep, 0).text));
}

bool crossing_figure(const Sweep *sweep, size_t crossing, size_t index, const char **name, double *value) {
  const Crossing *it = &sweep->crossings[crossing];
  const struct {
    const char *name;
    double value;
  } figures[] = {{"target", sweep->criterion.target},
                 {"value", it->value},
                 {"low", it->low},
                 {"high", it->high},
                 {"tolerance", it->tolerance},
                 {"met_at", it->met.at},
                 {"met_metric", it->met.metric.value},
                 {"missed_at", it->missed.at},
                 {"missed_metric", it->missed.metric.value},
                 {"runs", (double)it->runs}};
  if (index >= COUNT_OF(figures))
    return false;
  *name = figures[index].name;
  *value = figures[index].value;
  return true;
}

// The header has the same cells as a row, with names for values.
static void write_line(FILE *out, const Sweep *sweep, size_t crossing, bool is_header) {
  const Variation *sought = sought_key(sweep);
  for (const Variation *item = sweep->variations.items; item < sought; item++) {
    write_csv_text(out, is_header ? item->key : varied_value(item, crossing * sought->count));
    fputc(',', out);
  }
  write_csv_text(out, is_header ? "key" : sought->key);
  fprintf(out, ",%s", is_header ? "metric" : sweep->criterion.metric.text);
  const char *name;
  double value;
  for (size_t i = 0; crossing_figure(sweep, crossing, i, &name, &value); i++)
    if (is_header)
      fprintf(out, ",%s", name);
    else
      write_csv_number(out, value);
  fputc(',', out);
  write_csv_text(out, is_header ? "remark" : sweep->crossings[crossing].remark.text);
  fputc('\n', out);
}

static void write_csv(FILE *out, const void *context) {
  const Sweep *sweep = context;
  write_line(out, sweep, 0, true);
  for (size_t i = 0; i < sweep->crossing_count; i++)
    write_line(out, sweep, i, false);
}

char *crossings_text(const Sweep *sweep, Error *error) {
  return print_to_text(write_csv, sweep, error);
}
