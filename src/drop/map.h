// One pixel of a coverage map: the downlink at full load for a fixed UE at its centre.
#ifndef SECTORSIM_DROP_MAP_H
#define SECTORSIM_DROP_MAP_H

#include "drop/drop.h"

typedef struct {
  Attachment best;
  uint32_t strong, out_of_range;
} Survey;

// Also counts the sectors that are received with `strong_dbm` or more.
MODEL Survey survey_sectors(const LargeScale *large_scale, const DroppedUe *dropped, float strong_dbm) {
  Survey survey = {no_attachment(), 0, 0};
  for (uint32_t sector = 0; sector < large_scale->sector_count;) {
    Path path = trace_path(large_scale, &large_scale->sectors[sector], dropped);
    bool in_range = distance_in_range(&large_scale->propagation, &path.geometry, path.los);
    do {
      LinkBudget budget = link_budget(large_scale, &large_scale->sectors[sector], dropped, &path);
      consider_sector(large_scale, &survey.best, sector, &budget,
                      over_noise(budget.received_dbm, large_scale->noise_dbm));
      survey.strong += budget.may_serve && budget.received_dbm >= strong_dbm;
      survey.out_of_range += budget.may_serve && !in_range;
    } while (++sector < large_scale->sector_count && large_scale->sectors[sector].same_position);
  }
  return survey;
}

// The links are worked out twice, first for the best and then for its rivals, so that none is stored.
MODEL void map_pixel(const DropStep *step, uint32_t pixel) {
  const LargeScale *large_scale = &step->large_scale;
  DroppedUe dropped = drop_ue(large_scale, 0, step->batch.first_ue + pixel);
  Survey survey = survey_sectors(large_scale, &dropped, INFINITY);
  step->results.best_server[pixel] = (int32_t)survey.best.sector;
  step->results.rsrp_dbm[pixel] = survey.best.received_dbm - step->map.subcarriers_db;
  step->results.map_sinr_db[pixel] = geometry_db(&survey.best);
  step->results.links_out_of_range[pixel] = survey.out_of_range;
  step->results.servers[pixel] =
      (int32_t)survey_sectors(large_scale, &dropped, survey.best.received_dbm - step->map.server_margin_db)
          .strong;
}

#endif
