#include "ranks/placing.h"

#include <stdlib.h>
#include <unistd.h>

BackendOptions place_rank(const Terms *terms, Address address, int gpus, int cores) {
  BackendOptions options = terms->options;
  if (!terms->device_given && gpus > 0)
    options.device = address.node_rank % gpus;
  if (!options.threads && !getenv("OMP_NUM_THREADS"))
    options.threads = cores > address.core_sharers ? cores / address.core_sharers : 1;
  return options;
}

bool open_rank(Engine *engine, const Job *job, const Terms *terms, RankRecord *record, Error *error) {
  Address address = post_address();
  BackendOptions options = place_rank(terms, address, address.node_rank ? count_gpus(terms->backend.text) : 0,
                                      host_threads(&terms->options));
  BackendEntry entry;
  Phrase remark;
  *engine = (Engine){0};
  if (!choose_backend(terms->backend.text, &options, &entry, &remark, error))
    return false;
  if (remark.text[0])
    note("%s", remark.text);
  record->backend = phrase("%s", entry.name);
  record->device = phrase("%s", entry.status.detail);
  record->gpu = entry.status.kernel.architecture ? options.device : -1;
  return engine_open(engine, job, entry.backend, &options, error);
}

RankRecord blank_record(void) {
  RankRecord record = {.gpu = -1};
  gethostname(record.host.text, sizeof record.host.text - 1);
  return record;
}
