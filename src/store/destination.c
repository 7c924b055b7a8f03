#include "store/destination.h"

#include "store/file_checks.h"
#include "store/provenance.h"
#include "store/staged_file.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static bool has_checkpoint(const char *path) {
  char *checkpoint = path_with(path, CHECKPOINT_ENDING, &(Error){0});
  bool found = checkpoint && access(checkpoint, F_OK) == 0;
  free(checkpoint);
  return found;
}

void tidy_finished(const char *path) {
  char *checkpoint = path_with(path, CHECKPOINT_ENDING, &(Error){0});
  staged_tidy(path);
  if (checkpoint && access(path, F_OK) == 0 && !has_partial(path))
    remove_whole_file(checkpoint, &(Error){0});
  free(checkpoint);
}

static bool is_result_of(const char *path, const Scenario *scenario, const Callbacks *callbacks,
                         Error *error) {
  HDF5_SECTION();
  H5File file;
  bool same = open_checked(&file, path, callbacks, error) && provenance_matches(&file, scenario, error);
  return h5_close(&file, error) && same;
}

bool check_existing_output(const Destination *destination, const Scenario *scenario, bool *finished,
                           const Callbacks *callbacks, Error *error) {
  const char *path = destination->path;
  struct stat status;
  *finished = false;
  if (!path || stat(path, &status) != 0 ||
      !S_ISREG(status.st_mode)) // staged_claim refuses what is not a file
    return true;
  if (destination->resume || destination->replace)
    tidy_finished(path);
  if (has_checkpoint(path) && has_partial(path))
    return destination->replace || refuse(error,
                                          "%s exists, and so does the checkpoint of a run that was to "
                                          "replace it. Give --force --resume to go on with that.",
                                          path);
  if (!destination->resume)
    return true;
  Error why = {0};
  *finished = is_result_of(path, scenario, callbacks, &why);
  if (why.status == STATUS_BAD_INPUT && destination->replace)
    return true;
  if (why.status == STATUS_BAD_INPUT)
    error_append(&why, "Give --force --resume to replace what differs, or -o with another name.");
  return error_pass(error, &why);
}

void advise_on_checkpoint(const char *path, Error *error) {
  if (error->status == STATUS_BAD_INPUT)
    error_append(error, "Restore that to go on, or delete %s" CHECKPOINT_ENDING " to start again.", path);
}

bool read_existing_checkpoint(const Destination *destination, const Scenario *scenario,
                              const OutputSpec *spec, Checkpoint *checkpoint, Error *error) {
  const char *path = destination->path;
  if (!has_checkpoint(path) || (destination->replace && !destination->resume))
    return true;
  if (!destination->resume)
    return refuse(error,
                  "%s" CHECKPOINT_ENDING " holds the work of a run that did not finish. Give --resume to go "
                  "on with it, or --force to start again.",
                  path);
  char *name = path_with(path, CHECKPOINT_ENDING, error);
  bool read = name && checkpoint_read(checkpoint, scenario, spec, name, error);
  free(name);
  if (!read)
    advise_on_checkpoint(path, error);
  return read;
}

static bool check_not_an_input(const Scenario *scenario, const char *path, const char *ending, Error *error) {
  const InputBundle *inputs = scenario->inputs;
  char *target = path_with(path, ending, error);
  struct stat input, output;
  bool exists = target && stat(target, &output) == 0;
  free(target);
  for (size_t i = 0; exists && i <= inputs->file_count; i++) {
    const char *name = i < inputs->file_count ? inputs->files[i].path : scenario->path;
    if (name && stat(name, &input) == 0 && input.st_dev == output.st_dev && input.st_ino == output.st_ino)
      return refuse(error, "the output%s is the input %s itself. Give -o another name.",
                    *ending ? "'s working file" : "", name);
  }
  return error->status == STATUS_OK;
}

bool check_inputs_are_kept(const Scenario *scenario, const char *path, Error *error) {
  return check_not_an_input(scenario, path, "", error) &&
         check_not_an_input(scenario, path, PARTIAL_ENDING, error) &&
         check_not_an_input(scenario, path, CHECKPOINT_ENDING, error);
}

void warn_of_ending(const char *path, const char *written, const Callbacks *callbacks) {
  static const struct {
    const char *endings[16], *advice;
  } formats[] = {
      {{".tif", ".tiff", ".geotiff", ".asc", ".kml", ".kmz", ".gpkg", ".shp", ".geojson"},
       "`sectorsim export` converts it"},
      {{".csv", ".tsv", ".txt", ".xls", ".xlsx", ".ods", ".json", ".xml", ".parquet", ".npy", ".npz", ".mat"},
       "`sectorsim export` writes a table of sectors, --json prints the summary, and h5py or xarray reads "
       "the datasets"},
      {{".png", ".jpg", ".jpeg", ".svg", ".pdf", ".htm", ".html"}, "`sectorsim report` draws it"}};
  const char *ending = strrchr(path, '.');
  for (size_t i = 0; ending && i < COUNT_OF(formats); i++)
    for (const char *const *known = formats[i].endings; *known; known++)
      if (strcasecmp(ending, *known) == 0)
        warn(callbacks, "%s will be %s, whatever its ending %s says; %s", path, written, ending,
             formats[i].advice);
}

bool check_folder(const char *folder, Error *error) {
  struct stat status;
  if (!*folder || strlen(folder) >= MAX_FOLDER_BYTES)
    return refuse(error, "the output must be a folder's name, not \"%.100s\"", folder);
  return stat(folder, &status) != 0 || S_ISDIR(status.st_mode) ||
         refuse(error, "%s is not a folder. Give -o another name.", folder);
}

bool make_folder(const char *folder, Error *error) {
  return mkdir(folder, 0777) == 0 || errno == EEXIST ||
         fail(error, "cannot make the folder %s: %s", folder, strerror(errno));
}
