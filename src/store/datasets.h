// Reads the datasets of a finished output by name, for the library's clients.
#pragma once

#include "base/bytes.h"
#include "sectorsim.h"
#include "store/hdf5_io.h"

// Adds the path of each, with its leading slash, as a text.
bool list_datasets(H5File *file, Bytes *names, Error *error);

// `values` may be NULL; otherwise `bytes` must be the dataset's size.
bool read_dataset(H5File *file, const char *name, sectorsim_dataset *dataset, void *values, size_t bytes,
                  Error *error);

// Where a file that is in memory lies, until it is written to or closed.
bool find_file_image(H5File *file, const void **bytes, size_t *size, Error *error);
