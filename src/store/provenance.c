#include "store/provenance.h"

#include "base/hash.h"
#include "base/version.h"

#include <stdlib.h>
#include <sys/stat.h>

static bool stamp_of(const Job *job, uint64_t *stamp, Error *error) {
  char *fingerprint = job_fingerprint(job, error);
  if (!fingerprint)
    return false;
  *stamp = hash_text(fingerprint);
  free(fingerprint);
  return true;
}

bool provenance_stamp(H5File *file, const Job *job, Error *error) {
  uint64_t stamp;
  if (!stamp_of(job, &stamp, error))
    return false;
  h5_add_dataset(
      file, &(DatasetSpec){STAMP_PATH, "1", "hash of the config and input files", TYPE_INT64, 0, {0}, {NULL}},
      &stamp);
  return h5_ok(file, error);
}

static ShortText input_group(size_t index) {
  return textf("/inputs/%zu", index);
}

void provenance_write(H5File *file, const InputBundle *inputs) {
  for (size_t i = 0; i < inputs->file_count; i++) {
    h5_add_group(file, "/inputs");
    h5_add_group(file, input_group(i).text);
    h5_set_text(file, input_group(i).text, "path", inputs->files[i].path);
    if (inputs->files[i].text)
      h5_set_text(file, input_group(i).text, "text", inputs->files[i].text);
  }
  if (inputs->config_path)
    h5_set_text(file, "/run", "config_path", inputs->config_path);
  h5_set_text(file, "/", "config", inputs->config_text);
}

bool provenance_read(H5File *file, InputBundle *inputs, Error *error) {
  *inputs = (InputBundle){.config_text = h5_get_text(file, "/", "config"),
                          .config_path = h5_get_text(file, "/run", "config_path")};
  bool read = inputs->config_text || refuse(error, "%s holds no config", file->name);
  for (size_t i = 0; read && h5_exists(file, input_group(i).text); i++) {
    char *path = h5_get_text(file, input_group(i).text, "path"),
         *text = h5_get_text(file, input_group(i).text, "text");
    read = bundle_add(inputs, path ? path : "", text, error) &&
           (path || refuse(error, "%s is damaged: %s has no path", file->name, input_group(i).text));
    free(path);
  }
  return read;
}

static bool is_newer(const char *input, const char *output) {
  struct stat a, b;
  return stat(input, &a) == 0 && stat(output, &b) == 0 &&
         (a.st_mtim.tv_sec != b.st_mtim.tv_sec ? a.st_mtim.tv_sec > b.st_mtim.tv_sec
                                               : a.st_mtim.tv_nsec >= b.st_mtim.tv_nsec);
}

// Where the output holds no copy of a file, its date has to do.
static bool has_same_files(const char *output, const InputBundle *stored, const InputBundle *inputs,
                           Error *error) {
  for (size_t i = 0; i < inputs->file_count; i++) {
    const InputFile *file = &inputs->files[i];
    if (file->text && !bundle_find(stored, file->path) && is_newer(file->path, output))
      return refuse(error, "%s is older than its input %s", output, file->path);
  }
  const char *changed = bundle_changed_file(inputs, stored);
  return !changed || refuse(error, "%s was made before %s changed", output, changed);
}

static bool has_stamp(const H5File *file, uint64_t stamp) {
  H5File probe = *file; // a file without one is none the worse
  uint64_t stored = 0;
  hid_t dataset = H5Dopen2(file->id, STAMP_PATH, H5P_DEFAULT), space = H5Dget_space(dataset);
  if (H5Sget_simple_extent_npoints(space) == 1)
    h5_read(&probe, STAMP_PATH, TYPE_INT64, &(Slab){.values = 1}, &stored);
  H5Sclose(space);
  H5Dclose(dataset);
  return stored == stamp;
}

static bool has_same_inputs(H5File *file, const InputBundle *inputs, Error *error) {
  InputBundle stored;
  ShortText lines[2];
  bool same = provenance_read(file, &stored, error) &&
              (!first_different_lines(stored.config_text, inputs->config_text, lines) ||
               refuse(error, "%s was made with another config: it has `%s`, and this job `%s`", file->name,
                      lines[0].text, lines[1].text)) &&
              has_same_files(file->name, &stored, inputs, error);
  bundle_free(&stored);
  return same;
}

// The recipe serves for a file without the stamp, and names the difference in one with another.
bool provenance_matches(H5File *file, const Job *job, Error *error) {
  char *version = h5_get_text(file, "/", "sectorsim_version");
  uint64_t stamp;
  bool same = ((version && gives_same_results(version)) ||
               refuse(error, "%s is from another version of sectorsim", file->name)) &&
              (!h5_exists(file, "/map") || refuse(error, "%s is a map", file->name)) &&
              stamp_of(job, &stamp, error) &&
              (has_stamp(file, stamp) || has_same_inputs(file, job->scenario.inputs, error));
  free(version);
  return same;
}
