// The link model of the cluster channel: its tables and its memory.
#pragma once

#include "engine/cluster_kernels.h"
#include "engine/runner.h"
#include "schedule/feedback.h"

// As a device sees them.
typedef struct {
  ClusterModel channel;
  const FadingTables *fading;
  SpatialRules rules;
  Codebook codebook;
} ClusterConstants;

// Where everything lies in the runner's `links`.
typedef struct {
  LinkShape shape;
  ClusterLinks links;
  Whole *channels;
  uint32_t slots_ahead;
  char *state; // from here on it starts each drop as zeros
  ClusterStep step;
  Report reports;
  size_t signature_values, direction_values, rank_values; // of each report
  size_t bytes;
} ClusterMemory;

// With `memory` NULL it only counts.
ClusterMemory lay_out_clusters(const RunPlan *plan, const Batch *batch, char *memory);

const ClusterConstants *host_constants(const RunPlan *plan);

void queue_cluster_slot(const Runner *runner, const MacStep *mac, const Results *results, unsigned parts,
                        Feedback feedback);
void queue_cluster_finish(const Runner *runner, const MacStep *mac);
// Fades the batch's slots without scheduling them, into the channel and the link_sector of `samples`.
void queue_cluster_channels(const Runner *runner, const Batch *batch, ChannelSamples samples);
