// What `run` and `map` share: a job goes through a backend into a file, and its summary is printed.
#ifndef SECTORSIM_CLI_SIMULATE_H
#define SECTORSIM_CLI_SIMULATE_H

#include "cli/command.h"

// Without -o, the file is the config's name with `ending`.
bool simulate_to_file(const Arguments *arguments, const Job *job, const char *ending, Error *error);

#endif
