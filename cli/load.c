#include "cli/load.h"

#include "cli/screening.h"
#include "store/provenance.h"

bool load_job(Job *job, const char *path, Strings overrides, Error *error) {
  ConfigSource source = {.path = path, .overrides = overrides.items, .override_count = overrides.count};
  if (!path || !h5_is_hdf5(path))
    return job_load(job, &source, error);
  *job = (Job){0};
  H5File file;
  InputBundle inputs = {0};
  source.rerun = &inputs;
  bool read = open_screened(&file, path, error) && provenance_read(&file, &inputs, error);
  bool loaded = h5_close(&file, error) && read && job_load(job, &source, error);
  bundle_free(&inputs);
  return loaded;
}
