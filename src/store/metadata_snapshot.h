// The bytes of a new HDF5 file apart from its results and axes. HDF5 cannot open a file whose structure was
// half written when a run ended; putting these back undoes that, and leaves the results where they are.
#pragma once

#include "base/bytes.h"
#include "store/hdf5_io.h"
#include "store/staged_file.h"

// `file` is open on the partial file, and is closed.
bool metadata_snapshot(Bytes *metadata, H5File *file, const StagedFile *staged, Error *error);

// Whether the partial file is long enough to be the one that it was taken from.
bool metadata_fits(const Bytes *metadata, const StagedFile *staged);

bool metadata_restore(const Bytes *metadata, const StagedFile *staged, Error *error);
