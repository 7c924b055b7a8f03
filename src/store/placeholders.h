// Up to version 0.2.0, a value without data was stored as a number. It is NaN now.
#pragma once

#include "results/tasks.h"
#include "store/hdf5_io.h"

// Gives those tasks of such a version's partial file the values that they would get now. The range is all
// baselines or none.
bool replace_placeholders(H5File *file, const OutputSpec *spec, TaskRange range, const Callbacks *callbacks,
                          Error *error);
