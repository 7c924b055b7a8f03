#include "cli/load.h"

#include "store/provenance.h"
#include "store/screening.h"

bool load_job(Job *job, const char *path, Strings overrides, Error *error) {
  ConfigSource source = {.path = path, .overrides = overrides.items, .override_count = overrides.count};
  if (!path || !h5_is_hdf5(path))
    return job_load(job, &source, error);
  *job = (Job){0};
  H5File file;
  Recipe recipe = {0};
  source.rerun = &recipe;
  bool read = open_screened(&file, path, error) && provenance_read(&file, &recipe, error);
  bool loaded = h5_close(&file, error) && read && job_load(job, &source, error);
  recipe_free(&recipe);
  return loaded;
}
