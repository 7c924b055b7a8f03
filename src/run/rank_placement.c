#include "run/rank_placement.h"

#include <stdlib.h>
#include <unistd.h>

BackendOptions place_rank(const RunOptions *run_options, RankAddress address, int gpus, int cores) {
  BackendOptions options = run_options->options;
  if (!run_options->device_given && gpus > 0)
    options.device = address.node_rank % gpus;
  if (!options.threads && !getenv("OMP_NUM_THREADS"))
    options.threads = cores > address.core_sharers ? cores / address.core_sharers : 1;
  return options;
}

bool open_rank(Engine *engine, const Job *job, const RunOptions *run_options, RankRecord *record,
               Error *error) {
  RankAddress address = post_address();
  BackendOptions options =
      place_rank(run_options, address, address.node_rank ? count_gpus(run_options->backend.text) : 0,
                 host_threads(&run_options->options));
  BackendEntry entry;
  ShortText remark;
  *engine = (Engine){0};
  if (!choose_backend(run_options->backend.text, &options, &entry, &remark, error))
    return false;
  if (remark.text[0])
    note("%s", remark.text);
  record->backend = textf("%s", entry.name);
  record->device = textf("%s", entry.status.detail);
  record->gpu = entry.status.kernel.architecture ? options.device : -1;
  return engine_open(engine, job, entry.backend, &options, error);
}

RankRecord blank_record(void) {
  RankRecord record = {.gpu = -1};
  gethostname(record.host.text, sizeof record.host.text - 1);
  return record;
}
