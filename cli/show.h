// A job's size and a run's summary, for people and as JSON.
#pragma once

#include "cli/json.h"
#include "results/summary.h"

#define NO_DATA "no data" // for a figure that is NaN

ShortText describe_size(const OutputSpec *spec);
void size_as_json(Json *json, const OutputSpec *spec);

void print_summary(const Network *network, const OutputSpec *spec, const Summary *summary);
void summary_as_json(Json *json, const Network *network, const OutputSpec *spec, const Summary *summary);
