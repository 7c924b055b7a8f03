// Opens an output that may be damaged. HDF5 keeps texts without a checksum, and damage there can crash or
// hang it, so a child process tries the file first.
#ifndef SECTORSIM_CLI_SCREENING_H
#define SECTORSIM_CLI_SCREENING_H

#include "store/hdf5_io.h"

// As h5_open. It also refuses links that lead nowhere or to other files. Close the file whatever the outcome.
bool open_screened(H5File *file, const char *path, Error *error);

bool screen_output(const char *path, Error *error);

#endif
