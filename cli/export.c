// sectorsim export: checks the input file, then runs the Python module sectorsim.exports.
#include "cli/python.h"
#include "cli/screening.h"

static bool export_file(const Arguments *arguments, sectorsim *simulator, Error *error) {
  if (!arguments->output)
    return refuse(error, "export needs -o, with a name that ends in .tif, .kmz, .gpkg or .csv");
  const char *options[] = {arguments->raster, arguments->with_inputs ? "inputs" : NULL};
  return screen_finished_output(arguments->operands.items[0], error) &&
         run_python("export", (Strings){COUNT_OF(options), options}, arguments,
                    simulator->context.options.force, error);
}

const Command export_command = {.name = "export",
                                .usage = "IN.h5 -o OUT.tif|OUT.kmz|OUT.gpkg|OUT.csv",
                                .summary = "Write a map or a run for QGIS, Google Earth or a spreadsheet",
                                .options = OPTION_OUTPUT | OPTION_FORCE | OPTION_EXPORT,
                                .min_operands = 1,
                                .max_operands = 1,
                                .execute = export_file};
