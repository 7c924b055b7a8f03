// Links to points that are no UEs of the network, as `path` and `tune` need them. They come from the drop
// step's own functions, and so have its bits.
#pragma once

#include "drop/link_budget.h"
#include "network/network.h"

// It must stay where it was made.
typedef struct {
  Network wider; // loaded again where there are rasters, so that their grid covers the points
  LargeScale model;
} PointModel;

// `points` are of PositionSettings. `network` came from `source`, and must outlive the model. Free that
// whatever the outcome.
bool point_model_build(PointModel *it, const Network *network, const ConfigSource *source, List points,
                       bool downlink, Error *error);
void point_model_free(PointModel *it);

typedef struct {
  Path path;      // with the draws of the first UE of the first drop
  float model_db; // its loss before any tuning
  float los_db, nlos_db,
      mean_db; // where line of sight is drawn: the tuned loss with it, without, and on average
  uint32_t class_index;
  bool in_range;
} PointLink;

PointLink link_to_point(const LargeScale *model, uint32_t sector, Position position);

// The warnings that a run gives. `outside` of the `links` are beyond the model's distances.
void warn_of_point_ranges(const Network *network, float sector_height_m, float ue_height_m, size_t outside,
                          size_t links, const Callbacks *callbacks);
