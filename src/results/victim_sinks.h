// A job with aggressors runs twice, without and with them. These sinks fit both runs into its one output.
#pragma once

#include "results/fields.h"

typedef struct {
  const OutputSpec *spec; // of the network alone
  const Sink *sink;
} Victim;

// Stores /ue/NAME as /ue/baseline_NAME, where there is such a field, and drops the rest.
Sink baseline_sink(Victim *victim);

// Stores the uplink of a TDD job under its own group, and drops what is the same as in the downlink.
Sink uplink_sink(const Sink *sink);

// Cuts away the aggressors' sectors and UEs.
Sink cropping_sink(Victim *victim);
