// One pixel of a coverage map: the downlink at full load for a fixed UE at its centre.
#pragma once

#include "drop/drop.h"

// The links are walked twice, first for the best and then for those near it, so that none is stored.
MODEL void map_ue(const DropStep *step, const DroppedUe *dropped, uint32_t pixel) {
  const LargeScale *model = &step->large_scale;
  LinkWalk walk = start_walk();
  while (next_link(model, dropped, &walk)) {
  }
  step->results.best_server[pixel] = (int32_t)walk.best.sector;
  step->results.rsrp_dbm[pixel] = walk.best.received_dbm - model->subcarriers_db;
  step->results.map_sinr_db[pixel] = geometry_db(&walk.best);
  step->results.links_out_of_range[pixel] = walk.out_of_range;
  float strong_dbm = walk.best.received_dbm - model->server_margin_db;
  int32_t servers = 0;
  for (walk = start_walk(); next_link(model, dropped, &walk);)
    servers += walk.budget.may_serve && walk.budget.received_dbm >= strong_dbm;
  step->results.servers[pixel] = servers;
}

MODEL void map_pixel(const DropStep *step, uint32_t pixel) {
  DroppedUe dropped = drop_batch_ue(step, 0, pixel);
  map_ue(step, &dropped, pixel);
}
