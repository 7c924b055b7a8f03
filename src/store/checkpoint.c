#include "store/checkpoint.h"

#include "base/hash.h"
#include "base/version.h"
#include "store/provenance.h"
#include "store/staged_file.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

// The file is a Bytes. This text is its first block, and a hash of all the others its last.
#define HEADING "sectorsim checkpoint, format 2"
#define HEADING_WITHOUT_CHECKSUMS "sectorsim checkpoint, format 1"

bool checkpoint_create(Checkpoint *checkpoint, const OutputSpec *spec, Error *error) {
  *checkpoint = (Checkpoint){0};
  return job_totals_create(&checkpoint->totals, spec, error);
}

void checkpoint_free(Checkpoint *checkpoint) {
  task_set_free(&checkpoint->finished);
  bytes_free(&checkpoint->checked);
  task_set_free(&checkpoint->counted);
  job_totals_free(&checkpoint->totals);
  bytes_free(&checkpoint->metadata);
}

bool checkpoint_add(Checkpoint *checkpoint, CheckedRange range, Error *error) {
  Bytes *checked = &checkpoint->checked;
  if (bytes_resize(checked, checked->size + sizeof range))
    memcpy(checked->data + checked->size - sizeof range, &range, sizeof range);
  return bytes_ok(checked, error) && task_set_add(&checkpoint->finished, range.range, error);
}

bool checkpoint_write(const Checkpoint *checkpoint, const Scenario *scenario, const OutputSpec *spec,
                      const char *path, Error *error) {
  char *fingerprint = scenario_fingerprint(scenario, error);
  Bytes bytes = {0};
  bytes_add_text(&bytes, HEADING);
  bytes_add_text(&bytes, SECTORSIM_VERSION);
  bytes_add_text(&bytes, fingerprint);
  bytes_add(&bytes, checkpoint->counted.ranges, checkpoint->counted.count * sizeof(TaskRange));
  job_totals_pack(&checkpoint->totals, spec, &bytes);
  bytes_add(&bytes, &checkpoint->simulation_s, sizeof checkpoint->simulation_s);
  bytes_add(&bytes, &checkpoint->stamp, sizeof(RegionChecksum));
  bytes_add(&bytes, checkpoint->checked.data, checkpoint->checked.size);
  bytes_add(&bytes, checkpoint->metadata.data, checkpoint->metadata.size);
  bytes_add(&bytes, &(uint64_t){hash_more(EMPTY_HASH, bytes.data, bytes.size)}, sizeof(uint64_t));
  bool written =
      fingerprint && bytes_ok(&bytes, error) && write_whole_file(path, bytes.data, bytes.size, error);
  free(fingerprint);
  bytes_free(&bytes);
  return written;
}

static bool read_file(Bytes *bytes, const char *path, Error *error) {
  struct stat status;
  if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
    return refuse(error, "%s is not a file", path);
  FILE *file = fopen(path, "rb");
  if (!file)
    return refuse(error, "cannot read %s: %s", path, strerror(errno));
  if (fstat(fileno(file), &status) == 0 && status.st_size && bytes_resize(bytes, (size_t)status.st_size))
    bytes->size = fread(bytes->data, 1, bytes->size, file);
  fclose(file);
  return bytes_ok(bytes, error);
}

static bool checksum_matches(const Bytes *bytes) {
  uint64_t last[2]; // a block of one word
  if (bytes->size < sizeof last)
    return false;
  memcpy(last, bytes->data + bytes->size - sizeof last, sizeof last);
  return last[0] == sizeof last[1] &&
         last[1] == hash_more(EMPTY_HASH, bytes->data, bytes->size - sizeof last);
}

static bool is_new(const TaskSet *set, TaskRange range, uint64_t end) {
  TaskRange gap = task_set_gap(set, range.first, end);
  return range.count > 0 && gap.first == range.first && gap.count >= range.count;
}

static bool unpack_checked(Checkpoint *checkpoint, const OutputSpec *spec, BytesReader *reader,
                           Error *error) {
  size_t size;
  const CheckedRange *checked = bytes_take(reader, &size);
  for (size_t i = 0; i < size / sizeof *checked; i++) {
    TaskRange range = checked[i].range;
    reader->damaged |= !is_new(&checkpoint->finished, range,
                               is_baseline(spec, range.first) ? task_count(spec) : spec->drops);
    if (!reader->damaged && !checkpoint_add(checkpoint, checked[i], error))
      return false;
  }
  return true;
}

static bool unpack(Checkpoint *checkpoint, const OutputSpec *spec, bool has_checksums, BytesReader *reader,
                   Error *error) {
  size_t size;
  const TaskRange *ranges = bytes_take(reader, &size);
  for (size_t i = 0; i < size / sizeof *ranges; i++) {
    reader->damaged |= !is_new(&checkpoint->counted, ranges[i], task_count(spec));
    if (!reader->damaged && !(task_set_add(&checkpoint->counted, ranges[i], error) &&
                              (has_checksums || task_set_add(&checkpoint->finished, ranges[i], error))))
      return false;
  }
  JobTotals totals = job_totals_unpack(spec, reader);
  job_totals_add(&checkpoint->totals, &totals, spec);
  bytes_take_into(reader, &checkpoint->simulation_s, sizeof checkpoint->simulation_s);
  bytes_take_into(reader, &checkpoint->stamp, sizeof(RegionChecksum));
  if (!has_checksums)
    bytes_take_into(reader, &checkpoint->newest, sizeof(RegionChecksum));
  else if (!unpack_checked(checkpoint, spec, reader, error))
    return false;
  const void *metadata = bytes_take(reader, &size);
  if (size && bytes_resize(&checkpoint->metadata, size))
    memcpy(checkpoint->metadata.data, metadata, size);
  return bytes_ok(&checkpoint->metadata, error);
}

static bool parse(Checkpoint *checkpoint, const Scenario *scenario, const OutputSpec *spec,
                  const Bytes *bytes, const char *path, Error *error) {
  BytesReader reader = bytes_reader(bytes);
  const char *heading = bytes_take_text(&reader), *version = bytes_take_text(&reader),
             *fingerprint = bytes_take_text(&reader);
  if (heading && version && fingerprint && checksum_matches(bytes)) {
    bool has_checksums = strcmp(heading, HEADING) == 0;
    if ((!has_checksums && strcmp(heading, HEADING_WITHOUT_CHECKSUMS) != 0) || !gives_same_results(version))
      return refuse(error, "%s is from sectorsim %.20s, which has to finish it", path, version);
    if (!check_not_corrected(scenario, version, path, error)) {
      error_append(error, "Only that version can finish it, with the wrong result.");
      return false;
    }
    if (!check_fingerprint(scenario, fingerprint, path, error) ||
        !unpack(checkpoint, spec, has_checksums, &reader, error))
      return false;
    if (!reader.damaged)
      return true;
  }
  return refuse(error, "%s is damaged, or is no checkpoint", path);
}

bool checkpoint_read(Checkpoint *checkpoint, const Scenario *scenario, const OutputSpec *spec,
                     const char *path, Error *error) {
  Bytes bytes = {0};
  bool read = read_file(&bytes, path, error) && parse(checkpoint, scenario, spec, &bytes, path, error);
  bytes_free(&bytes);
  return read;
}
