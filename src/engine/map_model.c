#include "engine/link_model.h"

static bool runs_on(const Kernels *kernels) {
  return kernels->map;
}

static void drop(const Runner *runner, const DropStep *step) {
  runner->kernels->map(runner->session, step);
}

const LinkModel map_model = {.name = "maps", .runs_on = runs_on, .drop = drop};
