// Before the drop step with ITU-R P.1812: a batch's paths, each a task of its own, since one takes far longer
// than the rest of a link.
#pragma once

#include "drop/drop.h"

// `at` counts in [drop][ue].
MODEL void locate_ue(const DropStep *step, uint32_t at) {
  const Batch *batch = &step->batch;
  Position position =
      place_any_ue(&step->large_scale, batch->first_drop + at / batch->ues, batch->first_ue + at % batch->ues)
          .ue.position;
  step->ue_positions[at] = position;
  if (step->results.ground_m)
    step->results.ground_m[at] = ground_below(&step->large_scale.terrain.grid, position);
}

MODEL void trace_to_ue(const DropStep *step, uint32_t mast, uint32_t at) {
  const Terrain *terrain = &step->large_scale.terrain;
  step->terrain_paths[(size_t)mast * batch_ues(&step->batch) + at] =
      trace_terrain(terrain, terrain->masts[mast], step->ue_positions[at]);
}
