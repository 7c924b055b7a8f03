// From a command's CONFIG, which is a config file or an earlier output, to a job.
#ifndef SECTORSIM_CLI_LOAD_H
#define SECTORSIM_CLI_LOAD_H

#include "cli/command.h"

// Free the job whatever the outcome.
bool load_job(Job *job, const char *path, Strings overrides, Error *error);

#endif
