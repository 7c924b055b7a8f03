// sectorsim report: checks the input files, then runs the Python module sectorsim.report.
#include "cli/python.h"
#include "cli/screening.h"

#include <limits.h>
#include <strings.h>
#include <unistd.h>

static bool screen_plan(const char *folder, Error *error) {
  static const char *const names[] = {"before.h5", "after.h5", "before-map.h5", "after-map.h5"};
  char path[PATH_MAX + sizeof "/before-map.h5"];
  snprintf(path, sizeof path, "%s/changes.csv", folder);
  bool is_plan = access(path, F_OK) == 0;
  for (size_t i = 0; is_plan && i < COUNT_OF(names); i++) {
    snprintf(path, sizeof path, "%s/%s", folder, names[i]);
    if (access(path, F_OK) == 0 && !screen_finished_output(path, error))
      return false;
  }
  return true;
}

// A folder is a plan or a sweep, a .csv a sweep, and a .json is from path or tune, as in command.py, which
// opens everything else as HDF5.
static bool screen_input(const char *path, Error *error) {
  char other[PATH_MAX + sizeof "/"];
  const char *suffix = strrchr(path, '.');
  snprintf(other, sizeof other, "%s/", path);
  if (access(other, F_OK) == 0)
    return screen_plan(path, error);
  if (suffix && (strcasecmp(suffix, ".csv") == 0 || strcasecmp(suffix, ".json") == 0))
    return true;
  return screen_finished_output(path, error);
}

static bool report(const Arguments *arguments, sectorsim *simulator, Error *error) {
  const char *format = arguments->figures;
  if (format && strcmp(format, "png") != 0 && strcmp(format, "svg") != 0 && strcmp(format, "pdf") != 0)
    return refuse(error, "--figures takes png, svg or pdf, not \"%s\"", format);
  for (size_t i = 0; i < arguments->operands.count; i++)
    if (!screen_input(arguments->operands.items[i], error))
      return false;
  return run_python("report", (Strings){1, &format}, arguments, simulator->context.options.force, error);
}

const Command report_command = {.name = "report",
                                .usage = "A.h5 [B.h5 ...] | FOLDER | FILE.json",
                                .summary =
                                    "Draw runs, maps, a sweep, a plan, a path or a tuning as one HTML page",
                                .options = OPTION_OUTPUT | OPTION_FORCE | OPTION_FIGURES,
                                .min_operands = 1,
                                .max_operands = INT_MAX,
                                .execute = report};
