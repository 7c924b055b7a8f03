// sectorsim run
#include "cli/simulate.h"

static bool run(const Arguments *arguments, const Job *job, Error *error) {
  return simulate_to_file(arguments, job, ".h5", error);
}

const Command run_command = {.name = "run",
                             .usage = "[CONFIG] [-o OUT.h5]",
                             .summary = "Simulate, write HDF5 and print a summary",
                             .options =
                                 OPTION_OUTPUT | OPTION_FORCE | OPTION_RESUME | OPTION_SET | OPTION_BACKEND,
                             .max_operands = 1,
                             .with_job = run};
