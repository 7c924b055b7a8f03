#include "store/output.h"

#include "base/hash.h"
#include "base/version.h"
#include "store/contents.h"
#include "store/provenance.h"
#include "store/screening.h"
#include "store/skeleton.h"

#include <stdlib.h>
#include <unistd.h>

#define CHECKPOINT_ENDING ".checkpoint"
#define TRICKLE_BYTES ((size_t)16 << 20)
enum { WITNESS_BYTES = 1024 };

static bool write_slab(void *context, const Field *field, const Slab *slab, const void *values,
                       Error *error) {
  Output *output = context;
  h5_write(&output->file, field->path, field->type, slab, values);
  output->unsynced_bytes += slab->values * type_size(field->type);
  if (output->unsynced_bytes > TRICKLE_BYTES) {
    staged_trickle(&output->staged);
    output->unsynced_bytes = 0;
  }
  return h5_ok(&output->file, error);
}

Sink output_sink(Output *output) {
  return (Sink){output, write_slab};
}

static bool read_slab(void *file, const Field *field, const Slab *slab, ValueType type, void *values,
                      Error *error) {
  h5_read(file, field->path, type, slab, values);
  return h5_ok(file, error);
}

// The old checkpoint goes first, so that none ever stands beside another run's partial file.
static bool start_afresh(Output *output, Error *error) {
  StagedFile *staged = &output->staged;
  if (!remove_whole_file(output->checkpoint_path, error) ||
      !staged_restart(staged, stored_bytes(output->job), error) ||
      !h5_create(&output->file, staged->partial, staged->path, error))
    return false;
  add_fields(&output->file, output->job);
  Sink sink = output_sink(output);
  return write_network(output->job, &sink, error) &&
         skeleton_take(&output->now.skeleton, &output->file, staged, error);
}

static bool hash_witness(const Output *output, Witness *witness, Error *error) {
  char bytes[WITNESS_BYTES];
  witness->size = witness->size < sizeof bytes ? witness->size : sizeof bytes;
  if (!staged_read(&output->staged, bytes, witness->size, witness->offset, error))
    return false;
  witness->hash = hash_more(EMPTY_HASH, bytes, witness->size);
  return true;
}

static bool belong_together(const Output *output, Error *error) {
  Witness found = output->now.witness;
  return (skeleton_fits(&output->now.skeleton, &output->staged) && hash_witness(output, &found, error) &&
          found.hash == output->now.witness.hash) ||
         refuse(error, "%s, which holds the results of %s, is %s", output->staged.partial,
                output->checkpoint_path,
                output->staged.kept ? "cut short, older or another job's" : "missing");
}

static void note_saved(Output *output) {
  output->saved_tasks = task_set_size(&output->now.finished);
  output->saved_share = task_set_share(&output->now.finished, output->job);
  output->staged.kept = true;
}

static bool take_up(Output *output, Error *error) {
  if (!checkpoint_read(&output->now, output->job, output->checkpoint_path, error) ||
      !belong_together(output, error)) {
    if (error->status == STATUS_BAD_INPUT)
      error_append(error, "Give --force without --resume to start again.");
    return false;
  }
  note_saved(output);
  return skeleton_restore(&output->now.skeleton, &output->staged, error);
}

// A kill just after the file took its name leaves its checkpoint, and perhaps its other name.
static void tidy_finished(const char *path) {
  Error ignored = {0};
  char *checkpoint = path_with(path, CHECKPOINT_ENDING, &ignored);
  if (checkpoint && access(path, F_OK) == 0 && staged_is_over(path))
    remove_whole_file(checkpoint, &ignored);
  free(checkpoint);
}

bool output_open(Output *output, const Job *job, const Destination *destination, Error *error) {
  const char *path = destination->path;
  *output = (Output){.job = job, .checkpoint_path = path_with(path, CHECKPOINT_ENDING, error)};
  if (destination->replace)
    tidy_finished(path);
  if (!output->checkpoint_path || !checkpoint_create(&output->now, job, error) ||
      !staged_claim(&output->staged, path, destination->replace, error))
    return false;
  bool has_checkpoint = access(output->checkpoint_path, F_OK) == 0;
  if (has_checkpoint && output->staged.kept && !destination->resume && !destination->replace)
    return refuse(error,
                  "%s holds the work of a run that did not finish. Give --resume to go on with it, or "
                  "--force to start again.",
                  output->checkpoint_path);
  return (has_checkpoint && destination->resume ? take_up(output, error) : start_afresh(output, error)) &&
         staged_reserve(&output->staged, error) &&
         h5_reopen(&output->file, output->staged.partial, path, error);
}

// Closing writes to the file, which must not happen once another run has it.
void output_close(Output *output) {
  Error ignored = {0}; // the file is finished, about to go, or will get its skeleton back
  if (staged_is_held(&output->staged, &ignored))
    h5_close(&output->file, &ignored);
  staged_end(&output->staged);
  checkpoint_free(&output->now);
  free(output->checkpoint_path);
}

static bool take_witness(Output *output, uint64_t task, Error *error) {
  const Job *job = output->job;
  const char *path = is_baseline(job, task) ? "/ue/baseline_effective_sinr_db" : "/ue/coupling_loss_db";
  uint64_t row_bytes = job->ues * sizeof(float);
  Witness witness = {.offset = h5_offset(&output->file, path) + task % job->drops * row_bytes,
                     .size = row_bytes};
  if (!h5_ok(&output->file, error) || !hash_witness(output, &witness, error))
    return false;
  output->now.witness = witness;
  return true;
}

bool output_add_piece(Output *output, Piece piece, const Carry *carry, Error *error) {
  if ((!output->job->is_map && !take_witness(output, piece.first + piece.count - 1, error)) ||
      !task_set_add(&output->now.finished, piece, error))
    return false;
  carry_add(&output->now.carry, carry, output->job);
  return true;
}

static bool sync_values(Output *output, Error *error) {
  output->unsound = output->unsound || !staged_sync(&output->staged, error);
  return !output->unsound || fail(error, "cannot write %s", output->staged.path);
}

// A map is one task, so it has nothing to go on from.
bool output_save(Output *output, Error *error) {
  if (output->job->is_map || task_set_size(&output->now.finished) <= output->saved_tasks)
    return true;
  if (!sync_values(output, error) ||
      !checkpoint_write(&output->now, output->job, output->checkpoint_path, error))
    return false;
  note_saved(output);
  return true;
}

bool output_summarise(Output *output, Summary *summary, int threads, Error *error) {
  Sink sink = output_sink(output);
  return carry_write(&output->now.carry, output->job, &sink, error) &&
         summarise(summary, output->job, &(Source){&output->file, read_slab}, threads, error);
}

bool output_finish(Output *output, const Summary *summary, const RunRecord *record, Error *error) {
  H5File *file = &output->file;
  if (!sync_values(output, error))
    return false;
  add_summary(file, summary);
  h5_add_group(file, "/run");
  h5_set_text(file, "/run", "backend", record->backend.text);
  h5_set_text(file, "/run", "device", record->device.text);
  h5_set_number(file, "/run", "ranks", TYPE_INT32, &record->ranks);
  h5_set_number(file, "/run", "simulation_s", TYPE_DOUBLE, &record->simulation_s);
  h5_set_number(file, "/run", "total_s", TYPE_DOUBLE, &record->total_s);
  provenance_write(file, output->job->scenario.recipe);
  h5_check(file, H5Fflush(file->id, H5F_SCOPE_LOCAL));
  if (!h5_ok(file, error))
    return false;
  // These come last: a file without them is not taken for a finished one.
  h5_set_text(file, "/", "sectorsim_version", SECTORSIM_VERSION);
  h5_set_number(file, "/", "format_version", TYPE_INT32, &(int32_t){FORMAT_VERSION});
  if (!h5_close(file, error) || !staged_commit(&output->staged, error))
    return false;
  tidy_finished(output->staged.path);
  return true;
}

static Phrase run_text(H5File *file, const char *name) {
  char *text = h5_get_text(file, "/run", name);
  Phrase copy = phrase("%s", text ? text : "");
  free(text);
  return copy;
}

bool output_adopt(const char *path, const Job *job, Summary *summary, RunRecord *record, int threads,
                  Error *error) {
  H5File file;
  bool adopted = open_screened(&file, path, error) &&
                 provenance_matches(&file, job->scenario.recipe, error) &&
                 summarise(summary, job, &(Source){&file, read_slab}, threads, error);
  if (adopted) {
    *record = (RunRecord){.backend = run_text(&file, "backend"),
                          .device = run_text(&file, "device"),
                          .simulation_s = h5_get_number(&file, "/run", "simulation_s")};
    tidy_finished(path);
  }
  return h5_close(&file, error) && adopted;
}
