// sectorsim backends
#include "engine/backends.h"
#include "cli/command.h"
#include "cli/json.h"

static void print_entry(const BackendEntry *entry) {
  const KernelResources *kernel = &entry->status.kernel;
  printf("%-10s %s: %s\n", entry->name, entry->status.usable ? "runs here" : "cannot run",
         entry->status.detail);
  if (entry->backend)
    printf("%-10s %s\n", "", entry->backend->summary);
  if (!kernel->architecture)
    return;
  printf("%-10s sm_%d: %d registers, %d bytes of spills, %d of local memory, %d of shared memory", "",
         kernel->architecture, kernel->registers, kernel->spill_bytes, kernel->local_bytes,
         kernel->shared_bytes);
  if (kernel->blocks_per_sm)
    printf("; %d block%s an SM, %.0f%% occupancy", kernel->blocks_per_sm,
           kernel->blocks_per_sm == 1 ? "" : "s", 100 * kernel->occupancy);
  printf("\n");
}

static void entry_as_json(Json *json, const BackendEntry *entry) {
  const KernelResources *kernel = &entry->status.kernel;
  json_object(json, NULL);
  json_text(json, "name", entry->name);
  json_flag(json, "usable", entry->status.usable);
  json_text(json, entry->status.usable ? "device" : "reason", entry->status.detail);
  if (kernel->architecture) {
    json_number(json, "architecture", kernel->architecture);
    json_number(json, "registers", kernel->registers);
    json_number(json, "spill_bytes", kernel->spill_bytes);
    json_number(json, "local_bytes", kernel->local_bytes);
    json_number(json, "shared_bytes", kernel->shared_bytes);
    json_number(json, "block_threads", kernel->block_threads);
  }
  if (kernel->blocks_per_sm) {
    json_number(json, "blocks_per_sm", kernel->blocks_per_sm);
    json_number(json, "occupancy", kernel->occupancy);
  }
  json_end(json);
}

static bool list_backends(const Arguments *arguments, sectorsim *simulator, Error *error) {
  const BackendOptions *options = &simulator->context.options.backend;
  BackendOptions automatic = *options;
  memcpy(automatic.name, "auto", sizeof "auto");
  BackendEntry chosen;
  Error why = {0}; // a backend that cannot run is a finding here, not a failure
  if (!require_one_device(options, "the list of backends", error))
    return false;
  bool found = choose_backend(NULL, &automatic, &chosen, NULL, &why);
  Json json = {0};
  if (arguments->json) {
    json_object(&json, NULL);
    json_text(&json, "auto", found ? chosen.name : "none");
    json_array(&json, "backends");
  }
  for (size_t index = 0; index < BACKEND_COUNT; index++) {
    BackendEntry entry = probe_backend(NULL, index, options);
    if (!backend_selected(options->name, entry.name))
      continue;
    if (arguments->json)
      entry_as_json(&json, &entry);
    else
      print_entry(&entry);
  }
  while (json.depth)
    json_end(&json);
  if (!arguments->json)
    printf("\nauto picks %s\n", found ? chosen.name : textf("none: %s", why.message).text);
  return true;
}

const Command backends_command = {.name = "backends",
                                  .usage = "[OPTIONS]",
                                  .summary =
                                      "List the backends, whether each runs here, and what its kernel costs",
                                  .options = OPTION_BACKEND,
                                  .execute = list_backends};
