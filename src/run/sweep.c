// One pass checks every combination and reads the finished ones, and a second runs the rest.
#include "run/sweep.h"

#include <stdlib.h>
#include <unistd.h>

typedef bool Step(Sweep *sweep, size_t combination, Run *run, const char *path, Error *error);

static FileName path_in(const char *folder, const char *name) {
  FileName path;
  snprintf(path.text, sizeof path.text, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", name);
  return path;
}

static bool load_one(Sweep *sweep, size_t combination, Run *run, const char *path, Error *error) {
  (void)combination, (void)path;
  return load_and_plan(run, &sweep->source, plan_run, &sweep->context.callbacks, error);
}

static bool check_checkpoint(const Sweep *sweep, const Run *run, const char *path, Error *error) {
  Destination destination = {path, sweep->context.options.force, sweep->context.options.resume};
  Checkpoint checkpoint;
  bool usable =
      checkpoint_create(&checkpoint, &run->job.output, error) &&
      read_existing_checkpoint(&destination, &run->network.scenario, &run->job.output, &checkpoint, error);
  checkpoint_free(&checkpoint);
  return usable;
}

static bool add_row(Sweep *sweep, size_t combination, const Run *run, Error *error) {
  return sweep_table_add(&sweep->table, combination, run->job.output.sectors, &run->summary, error) &&
         (!sweep->until || read_metric(&sweep->criterion, &run->summary, &(Estimate){0}, error));
}

static bool check_one(Sweep *sweep, size_t combination, Run *run, const char *path, Error *error) {
  if (!load_one(sweep, combination, run, path, error) || !check_batches(run, &sweep->context, error))
    return false;
  if (!path)
    return check_destination(run, NULL, &sweep->context, error);
  if (!check_inputs_are_kept(&run->network.scenario, sweep->summary_path.text, error) ||
      (sweep->until && !check_inputs_are_kept(&run->network.scenario, sweep->crossings_path.text, error)) ||
      !check_destination(run, path, &sweep->context, error))
    return false;
  sweep->skipped += run->was_finished;
  return run->was_finished
             ? read_finished(run, path, &sweep->context, error) && add_row(sweep, combination, run, error)
             : check_checkpoint(sweep, run, path, error);
}

static bool run_one(Sweep *sweep, size_t combination, Run *run, const char *path, Error *error) {
  const Callbacks *callbacks = &sweep->context.callbacks;
  if (!may_continue(callbacks, error))
    return false;
  note(callbacks, "%zu of %zu: %s", combination + 1, sweep->variations.combinations,
       combination_label(&sweep->variations, combination).text);
  if (!simulate(run, &sweep->source, plan_run, path, &sweep->context, error)) {
    sweep->has_checkpoint = run->output.saved_share > 0;
    return false;
  }
  sweep->warned_of_ranges = sweep->warned_of_ranges || warn_of_ranges(run, callbacks);
  sweep->simulated++;
  return add_row(sweep, combination, run, error);
}

static bool run_trial(Sweep *sweep, size_t combination, Run *run, const char *path, Error *error) {
  (void)combination;
  if (!simulate(run, &sweep->source, plan_run, path, &sweep->context, error))
    return false;
  ++*(run->was_finished ? &sweep->skipped : &sweep->simulated);
  return read_metric(&sweep->criterion, &run->summary, &sweep->latest, error);
}

// Only one job is in memory at a time.
static bool visit_in(Sweep *sweep, const Variations *variations, size_t combination, Step *step,
                     Error *error) {
  for (size_t i = 0; i < variations->count; i++)
    sweep->overrides[sweep->source.override_count - variations->count + i] =
        varied_override(&variations->items[i], combination);
  FileName path =
      path_in(sweep->folder ? sweep->folder : ".", combination_file(variations, combination).text);
  Run run = {0};
  Error cause = {0};
  bool done = step(sweep, combination, &run, sweep->folder ? path.text : NULL, &cause);
  run_free(&run);
  if (!done)
    error_set(error, cause.status, "with %s: %s", combination_label(variations, combination).text,
              cause.message);
  return done;
}

static bool visit(Sweep *sweep, size_t combination, Step *step, Error *error) {
  return visit_in(sweep, &sweep->variations, combination, step, error);
}

bool run_between(Sweep *sweep, size_t combination, const char *value, Estimate *metric, Error *error) {
  Variations one = sweep->variations;
  if (!may_continue(&sweep->context.callbacks, error) ||
      !(one.items = allocate(one.count, sizeof *one.items, error)))
    return false;
  memcpy(one.items, sweep->variations.items, one.count * sizeof *one.items);
  Variation *last = &one.items[one.count - 1];
  ShortText setting = textf("%s=%s", last->key, value);
  *last = (Variation){last->key, 1, (char *[]){setting.text}, 1};
  note(&sweep->context.callbacks, "narrowing: %s", combination_label(&one, combination).text);
  bool done = visit_in(sweep, &one, combination, run_trial, error);
  *metric = sweep->latest;
  free(one.items);
  return done;
}

static bool visit_unfinished(Sweep *sweep, Step *step, Error *error) {
  for (size_t combination = 0; combination < sweep->variations.combinations; combination++)
    if (!sweep->table.rows[combination].metrics && !visit(sweep, combination, step, error))
      return false;
  return true;
}

// A limit is mostly passed at the last values, which checking in order might take minutes to reach.
static bool check_ends(Sweep *sweep, Error *error) {
  const Variations *variations = &sweep->variations;
  bool valid = visit(sweep, 0, load_one, error);
  for (const Variation *item = variations->items; valid && item < variations->items + variations->count;
       item++)
    valid = item->count == 1 || visit(sweep, (item->count - 1) * item->stride, load_one, error);
  return valid && visit(sweep, variations->combinations - 1, load_one, error);
}

// An earlier until.csv would pass for this sweep's answer, or describe files that --force replaces.
static bool forget_crossings(const Sweep *sweep, Error *error) {
  if (sweep->until)
    return remove_whole_file(sweep->crossings_path.text, error);
  if (sweep->context.options.force && access(sweep->crossings_path.text, F_OK) == 0)
    warn(&sweep->context.callbacks,
         "%s is from an earlier sweep, and is not brought up to date without --until.",
         sweep->crossings_path.text);
  return true;
}

static bool run_into_folder(Sweep *sweep, Error *error) {
  if (!make_folder(sweep->folder, error) || !forget_crossings(sweep, error))
    return false;
  bool whole = visit_unfinished(sweep, run_one, error);
  // Also after a failure: an earlier summary might describe files that have just been replaced.
  bool written =
      (whole || sweep->simulated) && sweep_table_write(&sweep->table, sweep->summary_path.text, error);
  bool solved = whole && written && (!sweep->until || find_crossings(sweep, error));
  if (error->status == STATUS_FAILED && (sweep->table.finished || sweep->has_checkpoint))
    note(&sweep->context.callbacks,
         "%zu of %zu combinations are finished. The same command%s goes on from there.",
         sweep->table.finished, sweep->variations.combinations,
         sweep->context.options.resume ? "" : " with --resume");
  return solved;
}

static bool prepare(Sweep *sweep, const char *const *options, size_t count, Error *error) {
  ConfigSource *source = &sweep->source;
  RunOptions *run_options = &sweep->context.options;
  if (!variations_parse(&sweep->variations, options, count, source, error) ||
      (sweep->until &&
       !(parse_criterion(&sweep->criterion, sweep->until, error) && check_sought_values(sweep, error))) ||
      (sweep->folder && !check_folder(sweep->folder, error)) ||
      !sweep_table_create(&sweep->table, &sweep->variations, error) ||
      !(sweep->overrides = allocate(source->override_count + count, sizeof(char *), error)))
    return false;
  for (size_t i = 0; i < source->override_count; i++)
    sweep->overrides[i] = source->overrides[i];
  source->overrides = sweep->overrides;
  source->override_count += count;
  if (sweep->folder) {
    warn_of_ending(sweep->folder, "a folder, with summary.csv in it", &sweep->context.callbacks);
    sweep->summary_path = path_in(sweep->folder, "summary.csv");
    sweep->crossings_path = path_in(sweep->folder, "until.csv");
    run_options->resume |= !run_options->force; // a sweep resumes unless --force alone says otherwise
  }
  run_options->backend.jobs = (uint32_t)sweep->variations.combinations;
  return true;
}

bool run_sweep(Sweep *sweep, const char *const *options, size_t count, Error *error) {
  return prepare(sweep, options, count, error) && check_ends(sweep, error) &&
         visit_unfinished(sweep, check_one, error) &&
         (sweep->folder
              ? run_into_folder(sweep, error)
              : visit_unfinished(sweep, run_one, error) && (!sweep->until || find_crossings(sweep, error)));
}

void sweep_free(Sweep *sweep) {
  free(sweep->overrides);
  free(sweep->crossings);
  sweep_table_free(&sweep->table);
  variations_free(&sweep->variations);
}
