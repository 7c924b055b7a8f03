#include "store/output.h"

#include "base/hash.h"
#include "base/version.h"
#include "store/contents.h"
#include "store/metadata_snapshot.h"
#include "store/placeholders.h"
#include "store/provenance.h"
#include "store/receiver_contents.h"
#include "store/value_checksums.h"

#include <stdlib.h>

#define WRITEBACK_BYTES ((size_t)16 << 20)
enum { REGION_BYTES = 1024 };

static bool write_slab(void *context, const Field *field, const Slab *slab, const void *values,
                       Error *error) {
  HDF5_SECTION();
  Output *output = context;
  h5_write(&output->file, field->path, field->type, slab, values);
  if (output->checksums)
    add_to_checksums(output->checksums, output->spec, field, slab, values);
  output->unsynced_bytes += slab->values * type_size(field->type);
  if (output->on_disk && output->unsynced_bytes > WRITEBACK_BYTES) {
    staged_start_writeback(&output->staged);
    output->unsynced_bytes = 0;
  }
  return h5_ok(&output->file, error);
}

Sink output_sink(Output *output) {
  return (Sink){output, write_slab};
}

static bool read_slab(void *file, const Field *field, const Slab *slab, ValueType type, void *values,
                      Error *error) {
  HDF5_SECTION();
  h5_read(file, field->path, type, slab, values);
  return h5_ok(file, error);
}

static bool hash_region(const Output *output, RegionChecksum *region, Error *error) {
  char bytes[REGION_BYTES];
  region->size = region->size < sizeof bytes ? region->size : sizeof bytes;
  if (!staged_read(&output->staged, bytes, region->size, region->offset, error))
    return false;
  region->hash = hash_more(EMPTY_HASH, bytes, region->size);
  return true;
}

static bool checksum_stamp(Output *output, Error *error) {
  output->now.stamp =
      (RegionChecksum){.offset = h5_offset(&output->file, STAMP_PATH), .size = sizeof(uint64_t)};
  return h5_ok(&output->file, error) && hash_region(output, &output->now.stamp, error);
}

static bool add_datasets(Output *output, Error *error) {
  const Network *network = output->network;
  add_fields(&output->file, &network->layout, output->spec);
  Sink sink = output_sink(output);
  return write_network(&network->layout, output->spec, &sink, error) &&
         provenance_stamp(&output->file, &network->scenario, error);
}

// The old checkpoint is removed first, so that none ever stands beside another run's partial file.
static bool create_partial(Output *output, Error *error) {
  StagedFile *staged = &output->staged;
  return remove_whole_file(output->checkpoint_path, error) &&
         staged_restart(staged, stored_bytes(output->spec), error) &&
         h5_create(&output->file, staged->partial, staged->path, error) && add_datasets(output, error) &&
         checksum_stamp(output, error) &&
         metadata_snapshot(&output->now.metadata, &output->file, staged, error);
}

static bool region_matches(const Output *output, RegionChecksum region, Error *error) {
  uint64_t expected = region.hash;
  return hash_region(output, &region, error) && region.hash == expected;
}

// NULL if the partial file is the checkpoint's own.
static const char *partial_fault(const Output *output, Error *error) {
  if (!staged_length(&output->staged))
    return "missing";
  if (!metadata_fits(&output->now.metadata, &output->staged))
    return "cut short, or another job's";
  // A stamp of zeros is damage, which a checkpoint with checksums can mend.
  RegionChecksum zeroed = output->now.stamp;
  zeroed.hash = hash_more(EMPTY_HASH, &(uint64_t){0}, sizeof(uint64_t));
  bool has_checksums = output->now.checked.size > 0;
  if (!region_matches(output, output->now.stamp, error) &&
      !(has_checksums && region_matches(output, zeroed, error)))
    return "another job's";
  return has_checksums || region_matches(output, output->now.newest, error) ? NULL : "older than that";
}

static void note_saved(Output *output) {
  output->saved_tasks = task_set_size(&output->now.finished);
  output->saved_share = task_set_share(&output->now.finished, output->spec);
  staged_keep(&output->staged);
}

static bool sync_values(Output *output, Error *error) {
  output->sync_failed = output->sync_failed || !staged_sync(&output->staged, error);
  return !output->sync_failed || fail(error, "cannot write %s", output->staged.path);
}

static bool write_checkpoint(Output *output, Error *error) {
  return sync_values(output, error) && checkpoint_write(&output->now, &output->network->scenario,
                                                        output->spec, output->checkpoint_path, error);
}

static bool resume_partial(Output *output, Error *error) {
  const char *fault = partial_fault(output, error);
  if (fault) {
    error_set(error, STATUS_BAD_INPUT, "%s, which holds the results of %s, is %s", output->staged.partial,
              output->checkpoint_path, fault);
    advise_on_checkpoint(output->staged.path, error);
    return false;
  }
  note_saved(output);
  return metadata_restore(&output->now.metadata, &output->staged, error);
}

// Leaves only the ranges whose values are as they were written.
static bool forget_damaged(Output *output, const Callbacks *callbacks, Error *error) {
  Checkpoint sound = {0}, *now = &output->now;
  const CheckedRange *ranges = (const CheckedRange *)now->checked.data;
  bool read = true;
  for (size_t i = 0; read && i < now->checked.size / sizeof *ranges; i++) {
    uint64_t checksum;
    read = read_checksum(&output->file, &output->staged, output->spec, ranges[i].range, &checksum, callbacks,
                         error) &&
           (checksum != ranges[i].checksum || checkpoint_add(&sound, ranges[i], error));
  }
  uint64_t saved = task_set_size(&now->finished), damaged = saved - task_set_size(&sound.finished);
  if (read && damaged)
    warn(callbacks,
         "%s is damaged, or older than its checkpoint: %llu of its %llu finished drops are computed again",
         output->staged.partial, (unsigned long long)damaged, (unsigned long long)saved);
  if (read) {
    Checkpoint all = {.finished = now->finished, .checked = now->checked};
    now->finished = sound.finished;
    now->checked = sound.checked;
    sound = all;
  }
  checkpoint_free(&sound);
  return read;
}

// A checkpoint of format 1 has no checksums, so they are taken from the values as they stand.
static bool adopt_unchecked(Output *output, const Callbacks *callbacks, Error *error) {
  const OutputSpec *spec = output->spec;
  Checkpoint *now = &output->now;
  note(callbacks, "%s has no checksums, so its finished drops cannot be checked for damage",
       output->checkpoint_path);
  task_set_free(&now->finished);
  for (const TaskRange *range = now->counted.ranges; range < now->counted.ranges + now->counted.count;
       range++)
    for (uint64_t first = range->first, end = first + range->count; first < end;) {
      CheckedRange part = {
          {first, (is_baseline(spec, first) || end < spec->drops ? end : spec->drops) - first}, 0};
      if (!replace_placeholders(&output->file, spec, part.range, callbacks, error) ||
          !read_checksum(&output->file, &output->staged, spec, part.range, &part.checksum, callbacks,
                         error) ||
          !checkpoint_add(now, part, error))
        return false;
      first += part.range.count;
    }
  return true;
}

static bool check_values(Output *output, const Callbacks *callbacks, Error *error) {
  bool has_checksums = output->now.checked.size > 0;
  refill_axes(&output->file, output->spec);
  if (!(has_checksums ? forget_damaged : adopt_unchecked)(output, callbacks, error) ||
      !h5_ok(&output->file, error))
    return false;
  note_saved(output);
  // Format 1 knows its file by a row that may just have changed.
  return has_checksums || write_checkpoint(output, error);
}

// The checkpoint is read under the lock, as it may belong to a run that is still going.
static bool open_on_disk(Output *output, const Destination *destination, const Callbacks *callbacks,
                         Error *error) {
  const char *path = destination->path;
  if (!(output->checkpoint_path = path_with(path, CHECKPOINT_ENDING, error)) ||
      !staged_claim(&output->staged, path, destination->replace, error))
    return false;
  if (output->staged.has_no_lock)
    warn(callbacks, "this file system has no locks, so see to it that no other run writes the same output");
  HDF5_SECTION();
  return check_whole_name(output->checkpoint_path, error) &&
         read_existing_checkpoint(destination, &output->network->scenario, output->spec, &output->now,
                                  error) &&
         (output->now.finished.count ? resume_partial(output, error) : create_partial(output, error)) &&
         staged_reserve(&output->staged, error) &&
         h5_reopen(&output->file, output->staged.partial, path, error) &&
         (!output->saved_tasks || check_values(output, callbacks, error));
}

static bool open_in_memory(Output *output, Error *error) {
  HDF5_SECTION();
  return h5_create_in_memory(&output->file, stored_bytes(output->spec), error) && add_datasets(output, error);
}

// A map is one task, so it has nothing to resume.
bool output_open(Output *output, const Network *network, const OutputSpec *spec,
                 const Destination *destination, const Callbacks *callbacks, Error *error) {
  *output = (Output){network, spec, .on_disk = destination->path,
                     .resumable = destination->path && !has(spec, HAS_RASTERS)};
  return checkpoint_create(&output->now, spec, error) &&
         (!output->resumable || (output->checksums = allocate(task_count(spec), sizeof(uint64_t), error))) &&
         (output->on_disk ? open_on_disk(output, destination, callbacks, error)
                          : open_in_memory(output, error));
}

// Closing writes to a partial file, which must not happen once another run has it.
void output_close(Output *output) {
  HDF5_SECTION();
  Error ignored = {0}; // the file is finished, about to be removed, or will have its metadata restored
  if (!output->staged.partial || staged_is_held(&output->staged, &ignored))
    h5_close(&output->file, &ignored);
  staged_end(&output->staged);
  checkpoint_free(&output->now);
  free(output->checksums);
  free(output->checkpoint_path);
  *output = (Output){0};
}

bool output_add_range(Output *output, TaskRange range, const JobTotals *totals, Error *error) {
  Checkpoint *now = &output->now;
  CheckedRange checked = {range, 0};
  for (uint64_t task = range.first; output->checksums && task < range.first + range.count; task++)
    checked.checksum += output->checksums[task];
  if (task_set_gap(&now->counted, range.first, range.first + range.count).count) {
    if (!task_set_add(&now->counted, range, error))
      return false;
    job_totals_add(&now->totals, totals, output->spec);
  }
  return checkpoint_add(now, checked, error);
}

bool output_save(Output *output, Error *error) {
  if (!output->resumable || task_set_size(&output->now.finished) <= output->saved_tasks)
    return true;
  if (!write_checkpoint(output, error))
    return false;
  note_saved(output);
  return true;
}

bool output_write_totals(Output *output, Error *error) {
  Sink sink = output_sink(output);
  return job_totals_write(&output->now.totals, output->spec, &sink, error);
}

bool output_summarise(Output *output, Summary *summary, int threads, const Callbacks *callbacks,
                      Error *error) {
  return summarise(summary, output->spec, &output->network->scenario, &(Source){&output->file, read_slab},
                   threads, callbacks, error);
}

static bool commit(Output *output, Error *error) {
  const char *path = output->staged.path;
  if (!h5_close(&output->file, error))
    return false;
  if (!output->resumable) // no checkpoint keeps the file, should the renaming fail
    staged_keep(&output->staged);
  if (!staged_commit(&output->staged, error))
    return false;
  tidy_finished(path);
  bool opened = h5_open(&output->file, path, error);
  staged_end(&output->staged);
  return opened;
}

bool output_finish(Output *output, const Summary *summary, const RunRecord *record, Error *error) {
  H5File *file = &output->file;
  if (output->on_disk && !sync_values(output, error))
    return false;
  HDF5_SECTION();
  add_summary(file, summary);
  add_receivers(file, output->network, summary);
  h5_set_text(file, "/run", "backend", record->backend.text);
  h5_set_text(file, "/run", "device", record->device.text);
  h5_set_number(file, "/run", "ranks", TYPE_INT32, &record->ranks);
  h5_set_number(file, "/run", "simulation_s", TYPE_DOUBLE, &record->simulation_s);
  h5_set_number(file, "/run", "total_s", TYPE_DOUBLE, &record->total_s);
  provenance_write(file, output->network->scenario.inputs);
  h5_check(file, H5Fflush(file->id, H5F_SCOPE_LOCAL));
  if (!h5_ok(file, error))
    return false;
  // These come last: a file without them is not taken for a finished one.
  h5_set_text(file, "/", "sectorsim_version", SECTORSIM_VERSION);
  h5_set_number(file, "/", "format_version", TYPE_INT32, &(int32_t){FORMAT_VERSION});
  return output->on_disk ? commit(output, error) : h5_ok(file, error);
}

static ShortText run_text(H5File *file, const char *name) {
  char *text = h5_get_text(file, "/run", name);
  ShortText copy = textf("%s", text ? text : "");
  free(text);
  return copy;
}

bool output_open_finished(Output *output, const Network *network, const OutputSpec *spec, const char *path,
                          RunRecord *record, Error *error) {
  HDF5_SECTION();
  *output = (Output){network, spec, .on_disk = true};
  if (!h5_open(&output->file, path, error))
    return false;
  *record = (RunRecord){.backend = run_text(&output->file, "backend"),
                        .device = run_text(&output->file, "device"),
                        .simulation_s = h5_get_number(&output->file, "/run", "simulation_s")};
  return true;
}
