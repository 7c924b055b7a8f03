#include "base/text_file.h"
#include "base/version.h"
#include "run/api_handles.h"
#include "run/optimise.h"
#include "run/sweep.h"

#include "store/provenance.h"

#include <stdlib.h>

const char *sectorsim_version(void) {
  return SECTORSIM_VERSION;
}

Error *begin_call(sectorsim *simulator) {
  simulator->caller_locale = uselocale(simulator->c_locale);
  simulator->error = (Error){0};
  return &simulator->error;
}

sectorsim_status end_call(sectorsim *simulator) {
  uselocale(simulator->caller_locale);
  simulator->caller_locale = (locale_t)0;
  return (sectorsim_status)simulator->error.status;
}

static void call_on_message(void *context, Severity severity, const char *text) {
  const sectorsim *simulator = context;
  locale_t own = uselocale(simulator->caller_locale);
  if (simulator->on_message)
    simulator->on_message(simulator->user, severity == SEVERITY_NOTE ? SECTORSIM_NOTE : SECTORSIM_WARNING,
                          text);
  uselocale(own);
}

static void call_on_progress(void *context, double share_done) {
  const sectorsim *simulator = context;
  locale_t own = uselocale(simulator->caller_locale);
  if (simulator->on_progress)
    simulator->on_progress(simulator->user, fmin(share_done, 1));
  uselocale(own);
}

static const char *call_should_stop(void *context) {
  const sectorsim *simulator = context;
  locale_t own = uselocale(simulator->caller_locale);
  const char *reason = simulator->should_stop ? simulator->should_stop(simulator->user) : NULL;
  uselocale(own);
  return reason;
}

void sectorsim_set_callbacks(sectorsim *simulator, sectorsim_on_message *on_message,
                             sectorsim_on_progress *on_progress, sectorsim_should_stop *should_stop,
                             void *user) {
  simulator->on_message = on_message;
  simulator->on_progress = on_progress;
  simulator->should_stop = should_stop;
  simulator->user = user;
}

sectorsim *sectorsim_new(void) {
  sectorsim *simulator = calloc(1, sizeof *simulator);
  if (!simulator || !(simulator->c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0))) {
    free(simulator);
    return NULL;
  }
  simulator->context = (RunContext){
      DEFAULT_OPTIONS, {simulator, call_on_message, call_on_progress, call_should_stop, NULL}, SINGLE_RANK};
  return simulator;
}

static void free_source(ConfigSource *source, InputBundle *rerun) {
  for (size_t i = 0; i < source->override_count; i++)
    free((void *)source->overrides[i]);
  free((void *)source->overrides);
  free((void *)source->path);
  free((void *)source->text);
  bundle_free(rerun);
}

void sectorsim_free(sectorsim *simulator) {
  if (!simulator)
    return;
  free_source(&simulator->source, &simulator->rerun);
  bundle_free(&simulator->added_files);
  freelocale(simulator->c_locale);
  free(simulator);
}

const char *sectorsim_error(const sectorsim *simulator) {
  return simulator->error.message;
}

// Takes over `text` or `rerun`. After a failure the old config stands.
static sectorsim_status replace_source(sectorsim *simulator, const char *name, const char *text,
                                       InputBundle rerun) {
  ConfigSource source = {copy_text(name, &simulator->error), text, .rerun = text ? NULL : &simulator->rerun,
                         .added_files = simulator->source.added_files};
  if (simulator->error.status == STATUS_OK) {
    free_source(&simulator->source, &simulator->rerun);
    simulator->source = source;
    simulator->rerun = rerun;
  } else {
    free_source(&source, &rerun);
  }
  return end_call(simulator);
}

sectorsim_status sectorsim_load_file(sectorsim *simulator, const char *path) {
  Error *error = begin_call(simulator);
  InputBundle rerun = {0};
  if (!h5_is_hdf5(path))
    return replace_source(simulator, path, read_text_file(path, error), rerun);
  provenance_load(path, &rerun, &simulator->context.callbacks, error);
  return replace_source(simulator, path, NULL, rerun);
}

sectorsim_status sectorsim_load_text(sectorsim *simulator, const char *text) {
  Error *error = begin_call(simulator);
  return replace_source(simulator, "<text>", decode_text(text, strlen(text), "<text>", error),
                        (InputBundle){0});
}

static void unset_key(ConfigSource *source, const char *key) {
  const char **overrides = (const char **)source->overrides;
  size_t kept = 0, length = strlen(key);
  for (size_t i = 0; i < source->override_count; i++)
    if (strncmp(overrides[i], key, length) == 0 && overrides[i][length] == '=')
      free((void *)overrides[i]);
    else
      overrides[kept++] = overrides[i];
  source->override_count = kept;
}

static bool set_key(ConfigSource *source, const char *key, const char *value, Error *error) {
  const char **overrides =
      realloc((void *)source->overrides, (source->override_count + 1) * sizeof *overrides);
  if (!overrides)
    return fail(error, "out of host memory");
  source->overrides = overrides;
  char *setting = allocate(strlen(key) + strlen(value) + sizeof "=", 1, error);
  if (!setting)
    return false;
  sprintf(setting, "%s=%s", key, value);
  overrides[source->override_count++] = setting;
  return true;
}

sectorsim_status sectorsim_set(sectorsim *simulator, const char *key, const char *value) {
  Error *error = begin_call(simulator);
  if (!*key || strchr(key, '='))
    error_set(error, STATUS_BAD_INPUT, "\"%s\" is not the name of a key", key);
  else if (value)
    set_key(&simulator->source, key, value, error);
  else
    unset_key(&simulator->source, key);
  return end_call(simulator);
}

sectorsim_status sectorsim_add_file(sectorsim *simulator, const char *path, const char *text) {
  Error *error = begin_call(simulator);
  Scenario paths = {0}; // so that the path is spelled as a config's would be
  const char *whole = scenario_keep_path(&paths, path, NULL, error);
  char *decoded = whole ? decode_text(text, strlen(text), path, error) : NULL;
  if (decoded && bundle_replace(&simulator->added_files, whole, decoded, error))
    simulator->source.added_files = &simulator->added_files;
  scenario_free(&paths);
  return end_call(simulator);
}

sectorsim_status sectorsim_set_option(sectorsim *simulator, const char *name, const char *value) {
  RunOptions options = simulator->context.options;
  if (set_option(&options, name, value, begin_call(simulator)))
    simulator->context.options = options;
  return end_call(simulator);
}

static sectorsim_status hand_over(sectorsim *simulator, sectorsim_result *made, sectorsim_result **result) {
  if (!result || simulator->error.status != STATUS_OK) {
    sectorsim_result_free(made);
    made = NULL;
  }
  if (result)
    *result = made;
  return end_call(simulator);
}

sectorsim_status sectorsim_check(sectorsim *simulator, sectorsim_result **result) {
  Error *error = begin_call(simulator);
  sectorsim_result *made = allocate(1, sizeof *made, error);
  if (made && load_and_plan(&made->run, &simulator->source, plan_run, &simulator->context.callbacks, error))
    check_batches(&made->run, &simulator->context, error);
  return hand_over(simulator, made, result);
}

static sectorsim_status make_result(sectorsim *simulator, Planner *plan, const char *path,
                                    sectorsim_result **result) {
  Error *error = begin_call(simulator);
  sectorsim_result *made = allocate(1, sizeof *made, error);
  if (made && simulate(&made->run, &simulator->source, plan, path, &simulator->context, error)) {
    warn_of_ranges(&made->run, &simulator->context.callbacks);
    list_contents(made, error);
  } else if (made && made->run.output.saved_share > 0) {
    error_append(error, "%.1f%% is saved, and the same command with --resume goes on from there.",
                 100 * made->run.output.saved_share);
  }
  return hand_over(simulator, made, result);
}

sectorsim_status sectorsim_run(sectorsim *simulator, const char *path, sectorsim_result **result) {
  return make_result(simulator, plan_run, path, result);
}

sectorsim_status sectorsim_map(sectorsim *simulator, const char *path, sectorsim_result **result) {
  return make_result(simulator, plan_map, path, result);
}

sectorsim_status sectorsim_sweep(sectorsim *simulator, const char *const *variations, size_t count,
                                 const char *folder, sectorsim_result **result) {
  return sectorsim_sweep_until(simulator, variations, count, NULL, folder, result);
}

sectorsim_status sectorsim_sweep_until(sectorsim *simulator, const char *const *variations, size_t count,
                                       const char *criterion, const char *folder, sectorsim_result **result) {
  Error *error = begin_call(simulator);
  sectorsim_result *made = allocate(1, sizeof *made, error);
  Sweep sweep = {simulator->source, simulator->context, .folder = folder, .until = criterion};
  if (made && run_sweep(&sweep, variations, count, error)) {
    made->table = sweep_table_text(&sweep.table, error);
    made->crossings = criterion ? crossings_text(&sweep, error) : NULL;
  }
  sweep_free(&sweep);
  return hand_over(simulator, made, result);
}

sectorsim_status sectorsim_optimise(sectorsim *simulator, const char *folder, sectorsim_result **result) {
  Error *error = begin_call(simulator);
  sectorsim_result *made = allocate(1, sizeof *made, error);
  Optimisation it = {simulator->source, simulator->context, .folder = folder};
  if (made && optimise(&it, error)) {
    made->plan = copy_text(it.plan_text, error);
    made->table = changes_text(&it, error);
    made->gains = gains_text(&it, error);
  }
  optimisation_free(&it);
  return hand_over(simulator, made, result);
}
