// A job's size and a run's summary, for people and as JSON.
#ifndef SECTORSIM_CLI_SHOW_H
#define SECTORSIM_CLI_SHOW_H

#include "cli/json.h"
#include "results/summary.h"

ShortText describe_size(const Job *job);
void size_as_json(Json *json, const Job *job);

void print_summary(const Job *job, const Summary *summary);
void summary_as_json(Json *json, const Job *job, const Summary *summary);

#endif
