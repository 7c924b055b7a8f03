// Victim receivers, which are not part of the network: where they stand, and their antenna files.
#pragma once

#include "network/layout.h"

typedef struct {
  uint32_t count;
  Pattern *items;
} ReceiverPatterns;

// Fills in the members of each ReceiverSettings that are not keys. Free the patterns whatever the outcome.
bool place_receivers(ReceiverPatterns *patterns, const Layout *layout, Scenario *scenario, Error *error);

// Its name, or "receiver N".
ShortText receiver_label(const Scenario *scenario, size_t index);

// "ORIGIN: receivers[N]", to start a message.
ShortText receiver_origin(const Scenario *scenario, size_t index);
