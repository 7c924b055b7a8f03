// The datasets under /receiver that are written when the file is finished.
#pragma once

#include "results/summary.h"
#include "store/hdf5_io.h"

// Where they stand, and the statistics if the summary has them.
void add_receivers(H5File *file, const Network *network, const Summary *summary);
