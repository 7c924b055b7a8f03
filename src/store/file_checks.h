// Checks on an output that may be damaged, or rewritten by another program.
#pragma once

#include "store/hdf5_io.h"

// Refuses links that lead nowhere or to other files, and datasets whose values the file does not hold.
bool check_structure(H5File *file, Error *error);

// Reads every text attribute. HDF5 keeps them without a checksum, so damage there can crash or hang it.
bool check_texts(H5File *file, Error *error);

// As h5_open, after the caller's screen_output or, without one, check_structure. Close the file whatever the
// outcome.
bool open_checked(H5File *file, const char *path, const Callbacks *callbacks, Error *error);
