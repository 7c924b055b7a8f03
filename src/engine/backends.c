#include "engine/backends.h"

#include "cuda/backends.h"
#include "engine/cpu_backends.h"
#include "engine/cpu_device.h"

#include <stdio.h>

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

BackendEntry probe_backend(size_t index, const BackendOptions *options) {
  BackendEntry entry = {.name = table[index].name,
                        .backend =
                            table[index].on_cpu ? table[index].on_cpu : gpu_backend(table[index].name)};
  if (entry.backend)
    entry.status = entry.backend->probe(entry.backend, options);
  else
    snprintf(entry.status.detail, sizeof entry.status.detail, "%s", gpu_backend_absence);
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

bool is_backend_name(const char *name) {
  return strcmp(name, "auto") == 0 || index_of(name) < BACKEND_COUNT;
}

ShortText backend_names(void) {
  ShortText names = textf("auto");
  for (size_t index = 0; index < BACKEND_COUNT; index++)
    text_append(&names, "%s%s", index + 1 < BACKEND_COUNT ? ", " : " or ", table[index].name);
  return names;
}

bool choose_backend(const char *name, const BackendOptions *options, BackendEntry *chosen, ShortText *remark,
                    Error *error) {
  size_t index = index_of(name);
  *remark = (ShortText){""};
  if (index == BACKEND_COUNT) {
    ShortText why = {""};
    for (index--; !table[index].on_cpu; index--) {
      *chosen = probe_backend(index, options);
      if (chosen->status.usable)
        return true;
      if (chosen->backend || !why.text[0])
        why = textf("%s", chosen->status.detail);
    }
    if (options->device > 0) // a GPU was asked for by number
      return fail(error, "--device %d cannot be used: %s", options->device, why.text);
    *remark = textf("no GPU is used: %s", why.text);
  }
  *chosen = probe_backend(index, options);
  return chosen->status.usable ||
         fail(error, "the %s backend cannot run here: %s", chosen->name, chosen->status.detail);
}

int host_threads(const BackendOptions *options) {
  return host_thread_count(options);
}

bool backend_selected(const char *option, const char *name) {
  return strcmp(option, "auto") == 0 || strcmp(option, name) == 0;
}
