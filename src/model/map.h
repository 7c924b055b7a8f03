// One pixel of a coverage map: the downlink at full load for a fixed UE at its centre.
#ifndef SECTORSIM_MODEL_MAP_H
#define SECTORSIM_MODEL_MAP_H

#include "model/drop.h"

typedef struct {
  Attachment best;
  uint32_t strong, out_of_range;
} Survey;

// Also counts the sectors that are received with `strong_dbm` or more.
MODEL Survey survey_sectors(const World *world, const DroppedUe *dropped, float strong_dbm) {
  Survey survey = {no_attachment(), 0, 0};
  for (uint32_t sector = 0; sector < world->sector_count;) {
    Path path = trace_path(world, &world->sectors[sector], dropped);
    bool in_range = distance_in_range(&world->propagation, &path.geometry, path.los);
    do {
      LinkBudget budget = link_budget(world, &world->sectors[sector], dropped, &path);
      consider_sector(world, &survey.best, sector, &budget,
                      over_noise(budget.received_dbm, world->noise_dbm));
      survey.strong += budget.may_serve && budget.received_dbm >= strong_dbm;
      survey.out_of_range += budget.may_serve && !in_range;
    } while (++sector < world->sector_count && world->sectors[sector].same_position);
  }
  return survey;
}

// The links are worked out twice, first for the best and then for its rivals, so that none is stored.
MODEL void map_pixel(const DropStep *step, uint32_t pixel) {
  const World *world = &step->world;
  DroppedUe dropped = drop_ue(world, 0, step->batch.first_ue + pixel);
  Survey survey = survey_sectors(world, &dropped, INFINITY);
  step->results.best_server[pixel] = (int32_t)survey.best.sector;
  step->results.rsrp_dbm[pixel] = survey.best.received_dbm - step->map.subcarriers_db;
  step->results.map_sinr_db[pixel] = geometry_db(&survey.best);
  step->results.links_out_of_range[pixel] = survey.out_of_range;
  step->results.servers[pixel] =
      (int32_t)survey_sectors(world, &dropped, survey.best.received_dbm - step->map.server_margin_db).strong;
}

#endif
