// The datasets of an output.
#ifndef SECTORSIM_STORE_CONTENTS_H
#define SECTORSIM_STORE_CONTENTS_H

#include "results/summary.h"
#include "store/hdf5_io.h"

// Those of the table of fields, at their full size and without values, and their axes and labels.
void add_fields(H5File *file, const Layout *layout, const OutputSpec *spec);

void add_summary(H5File *file, const Summary *summary);

#endif
