// The one table of backends, for running, listing and timing alike.
#pragma once

#include "base/text.h"
#include "engine/backend.h"
#include "engine/job.h"

enum { BACKEND_COUNT = 5 };

typedef struct {
  const char *name;
  const Backend *backend; // NULL if this binary lacks it
  BackendStatus status;
} BackendEntry;

// From the plainest to the fastest. `plan` may be NULL.
BackendEntry probe_backend(const RunPlan *plan, size_t index, const BackendOptions *options);

// "auto" takes the fastest that runs the plan here, and notes why if that is not a GPU. A backend asked for
// by name never falls back. Without a plan, it answers for a long job.
bool choose_backend(const RunPlan *plan, const BackendOptions *options, BackendEntry *chosen,
                    const Callbacks *callbacks, Error *error);

// Those that this process sees, or 0 if the backend of that name uses none.
int count_gpus(const char *name);

// How many the options name. "all" is one where there is no GPU.
int count_devices(const BackendOptions *options);
// For work that cannot be shared: refuses a list or "all", on any host. `what` names the work.
bool require_one_device(const BackendOptions *options, const char *what, Error *error);

bool is_backend_name(const char *name);
ShortText backend_names(void);

// For commands that cover every backend unless one is named.
bool backend_selected(const char *option, const char *name);
