#include "run/model_ranges.h"

#define MAX_FLOORS_ABOVE_GROUND 7 // as enter_building draws them

static const HeightRange no_heights = {INFINITY, -INFINITY};

static HeightRange widened(HeightRange range, HeightRange other) {
  return (HeightRange){min_float(range.low_m, other.low_m), max_float(range.high_m, other.high_m)};
}

static HeightRange including(HeightRange range, float height_m) {
  return widened(range, (HeightRange){height_m, height_m});
}

static HeightRange sector_heights(const LargeScale *model, uint32_t first, uint32_t end) {
  HeightRange heights = no_heights;
  for (uint32_t sector = first; sector < end; sector++)
    heights = including(heights, model->sectors[sector].position.height_m);
  return heights;
}

static HeightRange ue_heights(const Placement *placement, uint32_t ues) {
  HeightRange heights = no_heights;
  if (placement->kind == PLACE_AS_LISTED) {
    for (uint32_t ue = 0; ue < ues; ue++)
      heights = including(heights, placement->listed[ue].height_m);
    return heights;
  }
  bool upstairs = placement->kind != PLACE_ON_GRID && placement->has_floors && placement->indoor_fraction > 0;
  return (HeightRange){placement->height_m,
                       placement->height_m + (upstairs ? MAX_FLOORS_ABOVE_GROUND * FLOOR_HEIGHT_M : 0)};
}

static void warn_outside(const Job *job, const char *who, HeightRange heights, const char *role,
                         HeightRange range, const Callbacks *callbacks) {
  if (range.high_m == 0 || (heights.low_m >= range.low_m && heights.high_m <= range.high_m))
    return;
  warn(callbacks,
       "%s are %s m high, and propagation.model = %s is made for a %s at %g to %g m; its formulas are "
       "applied as they are",
       who,
       (heights.low_m < heights.high_m ? textf("%g to %g", heights.low_m, heights.high_m)
                                       : textf("%g", heights.low_m))
           .text,
       scenario_value(&job->plan.network->scenario, "propagation.model").text, role, range.low_m,
       range.high_m);
}

// A copy of the network has the same heights.
void warn_of_heights(const Job *job, const Callbacks *callbacks) {
  const LargeScale *model = &job->plan.large_scale;
  const Aggressors *aggressors = &model->aggressors;
  HeightRange bs = model->propagation.traits.bs_height, ue = model->propagation.traits.ue_height;
  HeightRange ues = ue_heights(&model->placement, job->plan.network->ues);
  if (aggressors->first_ue < aggressors->first_external_ue)
    ues = widened(ues, ue_heights(&aggressors->placement, 0));
  if (model->propagation.model == MODEL_P1812 && !model->terrain.grid.ground_m)
    warn(callbacks,
         "propagation.model = \"p1812\" has no terrain.file, so the ground is flat and at sea level");
  warn_outside(job, "sectors", sector_heights(model, 0, aggressors->first_sector), "base station", bs,
               callbacks);
  if (aggressors->listed)
    warn_outside(job, "the second network's sectors",
                 sector_heights(model, aggressors->first_sector, aggressors->first_external), "base station",
                 bs, callbacks);
  warn_outside(job, "UEs", ues, "UE", ue, callbacks);
  warn_outside(job, "interferers", sector_heights(model, aggressors->first_external, model->sector_count),
               model->uplink ? "UE" : "base station", model->uplink ? ue : bs, callbacks);
}

// The links that count are those on which the network itself receives.
bool warn_of_distances(const Job *job, uint64_t links, const Callbacks *callbacks) {
  const OutputSpec *spec = &job->output;
  double per_drop = has(spec, HAS_UPLINK) ? (double)job->plan.spec.ues * spec->sectors
                                          : (double)spec->ues * spec->all_sectors;
  if (links)
    warn(callbacks,
         "%llu of %.0f links%s are outside the distance range of propagation.model = %s; its formulas are "
         "applied as they are",
         (unsigned long long)links, spec->drops * per_drop,
         spec->all_sectors > spec->sectors ? ", those from aggressors included," : "",
         scenario_value(&job->plan.network->scenario, "propagation.model").text);
  return links > 0;
}
