// sectorsim map
#include "cli/simulate.h"
#include "engine/map_job.h"

static bool is_speckled(const LargeScale *large_scale) {
  const Propagation *propagation = &large_scale->propagation;
  return !large_scale->correlation.waves &&
         (propagation->shadowing || (propagation->los == LOS_RANDOM && propagation->model <= MODEL_INH));
}

static bool map(const Arguments *arguments, const Job *job, Error *error) {
  Job grid;
  if (!map_job(&grid, job, error))
    return false;
  if (is_speckled(&grid.large_scale))
    note("each pixel draws its own shadowing and line of sight. For a smooth map set "
         "propagation.spatial_correlation = true, "
         "or shadowing = false with los = \"never\" or \"always\".");
  return simulate_to_file(arguments, &grid, "-map.h5", error);
}

const Command map_command = {.name = "map",
                             .usage = "[CONFIG] [-o OUT.h5]",
                             .summary =
                                 "Write coverage rasters: best server, RSRP, SINR and the number of servers",
                             .options = OPTION_OUTPUT | OPTION_FORCE | OPTION_SET | OPTION_BACKEND,
                             .max_operands = 1,
                             .with_job = map};
