#include "store/provenance.h"

#include "base/hash.h"
#include "base/version.h"
#include "store/file_checks.h"

#include <stdlib.h>
#include <sys/stat.h>

static bool stamp_of(const Scenario *scenario, uint64_t *stamp, Error *error) {
  char *fingerprint = scenario_fingerprint(scenario, error);
  if (!fingerprint)
    return false;
  *stamp = hash_text(fingerprint);
  free(fingerprint);
  return true;
}

bool provenance_stamp(H5File *file, const Scenario *scenario, Error *error) {
  uint64_t stamp;
  if (!stamp_of(scenario, &stamp, error))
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

bool provenance_load(const char *path, InputBundle *inputs, const Callbacks *callbacks, Error *error) {
  HDF5_SECTION();
  H5File file;
  bool read = open_checked(&file, path, callbacks, error) && provenance_read(&file, inputs, error);
  return h5_close(&file, error) && read;
}

static bool is_newer(const char *input, const char *output) {
  struct stat a, b;
  return stat(input, &a) == 0 && stat(output, &b) == 0 &&
         (a.st_mtim.tv_sec != b.st_mtim.tv_sec ? a.st_mtim.tv_sec > b.st_mtim.tv_sec
                                               : a.st_mtim.tv_nsec >= b.st_mtim.tv_nsec);
}

// Where the output holds no copy of a file, its date decides.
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
  H5File probe = *file; // so that a missing stamp is no error
  uint64_t stored = 0;
  hid_t dataset = H5Dopen2(file->id, STAMP_PATH, H5P_DEFAULT), space = H5Dget_space(dataset);
  if (H5Sget_simple_extent_npoints(space) == 1)
    h5_read(&probe, STAMP_PATH, TYPE_INT64, &(Slab){.values = 1}, &stored);
  H5Sclose(space);
  H5Dclose(dataset);
  return stored == stamp;
}

// Resolves the stored config again, which gives keys that were added since their defaults.
static bool has_same_inputs(H5File *file, const Scenario *scenario, Error *error) {
  InputBundle stored;
  Network then = {0};
  ShortText lines[2];
  bool same = provenance_read(file, &stored, error);
  bool loaded =
      same && network_load(&then, &(ConfigSource){.path = file->name, .rerun = &stored}, NULL, &(Error){0});
  char *fingerprint = loaded ? scenario_fingerprint(&then.scenario, error) : NULL;
  const char *text = loaded ? then.scenario.inputs->config_text : stored.config_text;
  bool matches = fingerprint && check_fingerprint(scenario, fingerprint, file->name, &(Error){0});
  same = same &&
         (matches || !first_different_lines(text, scenario->inputs->config_text, lines) ||
          refuse(error, "%s was made with another config: it has `%s`, and this job `%s`", file->name,
                 lines[0].text, lines[1].text)) &&
         has_same_files(file->name, &stored, scenario->inputs, error);
  free(fingerprint);
  network_free(&then);
  bundle_free(&stored);
  return same;
}

bool check_not_corrected(const Scenario *scenario, const char *version, const char *path, Error *error) {
  return !scenario->correction || !lacks_corrections(version) ||
         refuse(error, "%s is from sectorsim %s, and a result of this job has been corrected since: %s", path,
                version, scenario->correction);
}

// The stamp is the quick way. Without it, or with another, the stored inputs decide and name the difference.
bool provenance_matches(H5File *file, const Scenario *scenario, Error *error) {
  char *version = h5_get_text(file, "/", "sectorsim_version");
  uint64_t stamp;
  bool same = ((version && gives_same_results(version)) ||
               refuse(error, "%s is from another version of sectorsim", file->name)) &&
              check_not_corrected(scenario, version, file->name, error) &&
              (!h5_exists(file, "/map") || refuse(error, "%s is a map", file->name)) &&
              stamp_of(scenario, &stamp, error) &&
              (has_stamp(file, stamp) || has_same_inputs(file, scenario, error));
  free(version);
  return same;
}
