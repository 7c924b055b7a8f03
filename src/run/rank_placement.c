#include "run/ranks.h"

#include <stdlib.h>
#include <unistd.h>

BackendOptions place_rank(BackendOptions options, RankAddress address, int gpus, int cores) {

  if (!options.device_given && gpus > 0)
    options.device = address.node_rank % gpus;
  if (!options.threads && !getenv("OMP_NUM_THREADS"))
    options.threads = cores > address.core_sharers ? cores / address.core_sharers : 1;
  return options;
}

bool open_rank(Engine *engine, const Job *job, const RunContext *context, RankRecord *record, Error *error) {
  RankAddress address = context->transport.address;
  BackendOptions options = context->options.backend;
  options =
      place_rank(options, address, address.node_rank ? count_gpus(options.name) : 0, host_threads(&options));
  BackendEntry entry;
  *engine = (Engine){0};
  if (!choose_backend(&job->plan, &options, &entry, &context->callbacks, error))
    return false;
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
