#include "run/ranks.h"

#include <stdlib.h>
#include <unistd.h>

BackendOptions place_rank(BackendOptions options, RankAddress address, int gpus, int cores) {
  if (options.listed_devices)
    options.device = options.devices[address.node_rank % options.listed_devices];
  else if ((!options.device_given || options.all_devices) && gpus > 0)
    options.device = address.node_rank % gpus;
  if (!options.threads && !getenv("OMP_NUM_THREADS"))
    options.threads = cores > address.core_sharers ? cores / address.core_sharers : 1;
  return options;
}

BackendOptions rank_options(const RunContext *context) {
  RankAddress address = context->transport.address;
  const BackendOptions *options = &context->options.backend;
  return place_rank(*options, address, address.node_rank ? count_gpus(options->name) : 0,
                    host_threads(options));
}

bool check_node(const Job *job, const RunContext *context, Error *error) {
  if (ranks_for(job, &context->transport) == 1)
    return true;
  int devices = count_devices(&context->options.backend), ranks = context->transport.address.node_ranks;
  return devices <= ranks ||
         refuse(error, "--device names %d devices, but this node has %d rank%s. Start one for each device.",
                devices, ranks, ranks == 1 ? "" : "s");
}

bool open_rank(Engine *engine, const Job *job, const RunContext *context, RankRecord *record, Error *error) {
  BackendOptions options = rank_options(context);
  BackendEntry entry;
  *engine = (Engine){0};
  if (!check_node(job, context, error) ||
      !choose_backend(&job->plan, &options, &entry, &context->callbacks, error))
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
