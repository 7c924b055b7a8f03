// How a job is run. None of it changes a result.
#pragma once

#include "base/callbacks.h"
#include "engine/backend.h"
#include "run/transport.h"

typedef struct {
  BackendOptions backend;
  double checkpoint_s;
  bool force, resume;
} RunOptions;

#define DEFAULT_OPTIONS ((RunOptions){.backend.name = "auto", .checkpoint_s = 60})

typedef struct {
  RunOptions options;
  Callbacks callbacks;
  Transport transport;
} RunContext;

// `name` is the command's option without its dashes.
bool set_option(RunOptions *options, const char *name, const char *value, Error *error);

bool parse_whole(const char *name, const char *value, int low, int high, int *number, Error *error);
