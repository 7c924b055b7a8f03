#include "engine/backends.h"

#include "engine/batching.h"
#include "engine/link_model.h"

#include <stdio.h>

#define GPU_START_S 0.2 // as estimate_seconds counts, which is about half the real time

static const struct {
  const char *name;
  const Backend *on_cpu;
} table[BACKEND_COUNT] = {
    {"reference", &reference_backend},
    {"cpu", &cpu_backend},
    {"lean", NULL},
    {"heavy", NULL},
    {"tensor", NULL},
};

BackendEntry probe_backend(const RunPlan *plan, size_t index, const BackendOptions *options) {
  BackendEntry entry = {.name = table[index].name,
                        .backend =
                            table[index].on_cpu ? table[index].on_cpu : gpu_backend(table[index].name)};
  if (entry.backend)
    entry.status = entry.backend->probe(entry.backend, options);
  else
    snprintf(entry.status.detail, sizeof entry.status.detail, "%s", gpu_backend_absence);
  if (entry.status.usable && plan && !plan->link_model->runs_on(entry.backend->kernels())) {
    entry.status.usable = false;
    snprintf(entry.status.detail, sizeof entry.status.detail, "it has no kernels for %s",
             plan->link_model->name);
  }
  return entry;
}

static size_t index_of(const char *name) {
  size_t index = 0;
  while (index < BACKEND_COUNT && strcmp(table[index].name, name) != 0)
    index++;
  return index;
}

int count_gpus(const char *name) {
  size_t index = index_of(name);
  return index < BACKEND_COUNT && table[index].on_cpu ? 0 : gpu_count();
}

int count_devices(const BackendOptions *options) {
  int count = options->all_devices ? count_gpus(options->name) : options->listed_devices;
  return count < 1 ? 1 : count < MAX_DEVICES ? count : MAX_DEVICES;
}

bool require_one_device(const BackendOptions *options, const char *what, Error *error) {
  return (!options->all_devices && !options->listed_devices) ||
         refuse(error, "%s uses one device, so --device must be a single number.", what);
}

bool is_backend_name(const char *name) {
  return strcmp(name, "auto") == 0 || index_of(name) < BACKEND_COUNT;
}

ShortText backend_names(void) {
  ShortText names = textf("auto");
  for (size_t index = 0; index < BACKEND_COUNT; index++)
    text_append(&names, "%s%s", index + 1 < BACKEND_COUNT ? ", " : " or ", table[index].name);
  return names;
}

// Probing a GPU starts CUDA, so this is decided without one.
static bool ends_before_gpu_starts(const RunPlan *plan, const BackendOptions *options) {
  return plan && !options->device_given && !options->stepped &&
         estimate_seconds(&plan->spec, &cpu_backend, options) * fmax(options->jobs, 1) < GPU_START_S;
}

bool choose_backend(const RunPlan *plan, const BackendOptions *options, BackendEntry *chosen,
                    const Callbacks *callbacks, Error *error) {
  size_t index = index_of(options->name);
  if (index == BACKEND_COUNT) {
    bool is_short = ends_before_gpu_starts(plan, options);
    ShortText why = {""};
    for (index--; !table[index].on_cpu; index--) {
      if (is_short && gpu_backend(table[index].name)) {
        why = textf("the CPU finishes this job before CUDA would have started");
        continue;
      }
      *chosen = probe_backend(plan, index, options);
      if (chosen->status.usable)
        return true;
      if (chosen->status.faulty)
        warn(callbacks, "the %s backend is passed over: %s", chosen->name, chosen->status.detail);
      if (chosen->backend || !why.text[0])
        why = textf("%s", chosen->status.detail);
    }
    if (options->device > 0) // a GPU was asked for by number
      return fail(error, "--device %d cannot be used: %s", options->device, why.text);
    note(callbacks, "no GPU is used: %s", why.text);
    const Kernels *kernels = cpu_backend.kernels();
    index -= plan && kernels && !plan->link_model->runs_on(kernels);
  }
  *chosen = probe_backend(plan, index, options);
  return chosen->status.usable ||
         fail(error, "the %s backend cannot run here: %s", chosen->name, chosen->status.detail);
}

bool backend_selected(const char *option, const char *name) {
  return strcmp(option, "auto") == 0 || strcmp(option, name) == 0;
}
