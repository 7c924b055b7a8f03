// A config made concrete: its lists read, its sectors laid out and its sizes checked. It never changes.
#pragma once

#include "network/density.h"
#include "network/receivers.h"
#include "network/terrain.h"

typedef struct {
  Scenario scenario;
  Layout layout;
  TerrainGrid terrain;
  RasterLayer density;
  ReceiverPatterns receiver_patterns;
  uint32_t ues, all_ues; // in a drop: its own, and with the aggressors'
  uint32_t rbs, warmup_slots;
  double rb_hz, slot_s;
} Network;

// Free the network whatever the outcome.
bool network_load(Network *network, const ConfigSource *source, const Callbacks *callbacks, Error *error);
void network_free(Network *network);
