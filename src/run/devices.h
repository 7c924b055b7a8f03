// A job on several devices of one process. Each has a thread and an Engine, and takes tasks as a rank would.
#pragma once

#include "run/ranks.h"

// Those that take part: at most one a task, and one a rank if there are several ranks.
int devices_for(const Job *job, const RunContext *context);

// That of a lone rank with one of the devices and its share of the threads. Only the first has callbacks.
RunContext device_context(const RunContext *context, int index, int devices);

// As run_on_ranks. The calling thread drives the first device, and alone calls back.
bool run_on_devices(const Job *job, Output *output, const RunContext *context, int devices,
                    RankRecord *records, Error *error);
