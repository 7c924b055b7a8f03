// Turns a network into the constants of the cluster channel.
#pragma once

#include "drop/cluster_model.h"
#include "network/network.h"

// The model points to `tables`.
bool cluster_model_build(ClusterModel *model, ClusterTables *tables, const Network *network, Error *error);

// A dimension with one port has one beam.
BeamGrid beam_grid(const Panel *panel, uint32_t oversampling);
