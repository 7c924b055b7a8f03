// sectorsim sweep: one pass checks every combination and takes in the finished ones, and a second runs the
// rest.
#include "cli/load.h"
#include "cli/stop_signal.h"

#include "cli/simulate.h"
#include "cli/sweep_table.h"
#include "engine/backends.h"
#include "engine/batching.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

typedef struct {
  char text[4096];
} FileName;

typedef struct {
  const Arguments *arguments;
  const char *folder;
  const char **overrides; // those of --set, then those of one combination
  BackendEntry entry;
  Variations variations;
  SweepTable table;
  size_t skipped, simulated;
  bool warned_of_ranges, has_checkpoint;
} Sweep;

typedef bool Step(Sweep *sweep, size_t combination, const Job *job, const char *path, Error *error);

static FileName path_in(const char *folder, const char *name) {
  FileName path;
  snprintf(path.text, sizeof path.text, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", name);
  return path;
}

static bool check_folder(const char *folder, Error *error) {
  struct stat status;
  if (!*folder || strlen(folder) >= sizeof(FileName) - sizeof(ShortText))
    return refuse(error, "the output must be a folder's name, not \"%.100s\"", folder);
  return stat(folder, &status) != 0 || S_ISDIR(status.st_mode) ||
         refuse(error, "%s is not a folder. Give -o another name.", folder);
}

static bool make_folder(const char *folder, Error *error) {
  return mkdir(folder, 0777) == 0 || errno == EEXIST ||
         fail(error, "cannot make the folder %s: %s", folder, strerror(errno));
}

// A sweep resumes unless --force alone says otherwise.
static Destination destination_at(const Sweep *sweep, const char *path) {
  const Arguments *arguments = sweep->arguments;
  return (Destination){path, arguments->force, arguments->resume || !arguments->force};
}

static bool take_finished(Sweep *sweep, size_t combination, const Job *job, const char *path, Error *error) {
  Summary summary;
  RunRecord record;
  sweep->skipped++;
  return output_read_summary(path, job, &summary, &record, host_threads(&sweep->arguments->device), error) &&
         sweep_table_add(&sweep->table, combination, job, &summary, error);
}

static bool check_checkpoint(const Destination *destination, const Job *job, Error *error) {
  Checkpoint checkpoint;
  bool usable = checkpoint_create(&checkpoint, job, error) &&
                read_existing_checkpoint(destination, job, &checkpoint, error);
  checkpoint_free(&checkpoint);
  return usable;
}

static bool check_one(Sweep *sweep, size_t combination, const Job *job, const char *path, Error *error) {
  Destination destination = destination_at(sweep, path);
  Batch batch;
  bool finished;
  return plan_batches(joint_job(job), sweep->entry.backend, &sweep->arguments->device, &batch, error) &&
         can_simulate(job, path, error) &&
         refuse_overwriting_inputs(job, path_in(sweep->folder, "summary.csv").text, error) &&
         check_existing_output(&destination, job, &finished, error) &&
         (finished ? take_finished(sweep, combination, job, path, error)
                   : check_checkpoint(&destination, job, error));
}

static bool run_one(Sweep *sweep, size_t combination, const Job *job, const char *path, Error *error) {
  Destination destination = destination_at(sweep, path);
  if (stop_signal())
    return fail(error, "stopped: %s", strsignal(stop_signal()));
  note("%zu of %zu: %s", combination + 1, sweep->variations.combinations,
       combination_label(&sweep->variations, combination).text);
  Outcome outcome;
  bool done = simulate_into(sweep->arguments, job, &destination, &outcome, error);
  free(outcome.ranks);
  sweep->has_checkpoint = !done && outcome.saved_share > 0;
  if (!done)
    return false;
  if (!sweep->warned_of_ranges)
    warn_of_ranges(job, outcome.links_out_of_range);
  sweep->warned_of_ranges |= outcome.links_out_of_range > 0;
  sweep->simulated++;
  return sweep_table_add(&sweep->table, combination, job, &outcome.summary, error);
}

// Only one job is in memory at a time.
static bool visit(Sweep *sweep, size_t combination, Step *step, Error *error) {
  const Arguments *arguments = sweep->arguments;
  const Variations *variations = &sweep->variations;
  size_t count = arguments->overrides.count;
  for (size_t i = 0; i < variations->count; i++)
    sweep->overrides[count++] = varied_override(&variations->items[i], combination);
  FileName path = path_in(sweep->folder, combination_file(variations, combination).text);
  Job job;
  Error cause = {0};
  bool done = load_job(&job, arguments->operands.items[0], (Strings){count, sweep->overrides}, &cause) &&
              step(sweep, combination, &job, path.text, &cause);
  job_free(&job);
  if (!done)
    error_set(error, cause.status, "with %s: %s", combination_label(variations, combination).text,
              cause.message);
  return done;
}

static bool visit_unfinished(Sweep *sweep, Step *step, Error *error) {
  for (size_t combination = 0; combination < sweep->variations.combinations; combination++)
    if (!sweep->table.rows[combination].metrics && !visit(sweep, combination, step, error))
      return false;
  return true;
}

static bool accept_one(Sweep *sweep, size_t combination, const Job *job, const char *path, Error *error) {
  (void)sweep, (void)combination, (void)job, (void)path, (void)error;
  return true;
}

// A limit is mostly passed at the last values, which checking in order might take minutes to reach.
static bool check_ends(Sweep *sweep, Error *error) {
  const Variations *variations = &sweep->variations;
  bool valid = visit(sweep, 0, accept_one, error);
  for (const Variation *item = variations->items; valid && item < variations->items + variations->count;
       item++)
    valid = item->count == 1 || visit(sweep, (item->count - 1) * item->stride, accept_one, error);
  return valid && visit(sweep, variations->combinations - 1, accept_one, error);
}

static void show_sweep(const Sweep *sweep, const char *summary_path) {
  if (sweep->arguments->json) {
    Json json = {0};
    json_object(&json, NULL);
    json_text(&json, "output", sweep->folder);
    json_text(&json, "summary", summary_path);
    json_number(&json, "simulated", (double)sweep->simulated);
    json_number(&json, "skipped", (double)sweep->skipped);
    sweep_table_as_json(&json, &sweep->table);
    json_end(&json);
  } else if (!sweep->arguments->quiet) {
    sweep_table_print(&sweep->table);
    printf("\nSimulated %zu, and skipped %zu already finished. Wrote %s\n", sweep->simulated, sweep->skipped,
           summary_path);
  }
}

static bool run_all(Sweep *sweep, Error *error) {
  FileName path = path_in(sweep->folder, "summary.csv");
  bool whole = visit_unfinished(sweep, run_one, error);
  // Also after a failure: an earlier summary might describe files that have just been replaced.
  bool written = (whole || sweep->simulated) && sweep_table_write(&sweep->table, path.text, error);
  if (whole && written)
    show_sweep(sweep, path.text);
  else if (error->status == STATUS_FAILED && (sweep->table.finished || sweep->has_checkpoint))
    note("%zu of %zu combinations are finished. The same command%s goes on from there.",
         sweep->table.finished, sweep->variations.combinations,
         sweep->arguments->force && !sweep->arguments->resume ? " with --resume" : "");
  return whole && written;
}

static bool prepare(Sweep *sweep, Error *error) {
  const Arguments *arguments = sweep->arguments;
  ShortText remark;
  if (!variations_parse(&sweep->variations, arguments, error) || !check_folder(sweep->folder, error) ||
      !sweep_table_create(&sweep->table, &sweep->variations, error) ||
      !choose_backend(arguments->backend, &arguments->device, &sweep->entry, &remark, error))
    return false;
  sweep->overrides = allocate(arguments->overrides.count + sweep->variations.count, sizeof(char *), error);
  if (!sweep->overrides)
    return false;
  memcpy(sweep->overrides, arguments->overrides.items, arguments->overrides.count * sizeof(char *));
  return true;
}

static bool run_sweep(const Arguments *arguments, Error *error) {
  ShortText fallback = default_output(arguments->operands.items[0], "-sweep");
  Sweep sweep = {.arguments = arguments, .folder = arguments->output ? arguments->output : fallback.text};
  silence_repeats();
  bool done = prepare(&sweep, error) && check_ends(&sweep, error) &&
              visit_unfinished(&sweep, check_one, error) && make_folder(sweep.folder, error) &&
              run_all(&sweep, error);
  free(sweep.overrides);
  sweep_table_free(&sweep.table);
  variations_free(&sweep.variations);
  return done;
}

const Command sweep_command = {.name = "sweep",
                               .usage = "[CONFIG] --vary KEY=A,B,C [-o DIR]",
                               .summary = "Run every combination of some keys' values, and write summary.csv",
                               .options = OPTION_VARY | OPTION_OUTPUT | OPTION_FORCE | OPTION_RESUME |
                                          OPTION_SET | OPTION_BACKEND,
                               .max_operands = 1,
                               .without_job = run_sweep};
