// The one guard against damaged outputs. Damage can crash or hang HDF5, so a child process tries the file
// first.
#pragma once

#include "base/error.h"

bool screen_output(const char *path, Error *error);
// The same, with advice if there is only a checkpoint.
bool screen_finished_output(const char *path, Error *error);
