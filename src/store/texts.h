// Datasets of text, which have a fixed length up to version 0.2.0 and a variable one since.
#pragma once

#include "store/hdf5_io.h"

// Its strings, each padded with zeros to `*width` bytes, one more than the longest has. The caller frees
// them. NULL, with the file's error, on failure.
char *read_padded_texts(H5File *file, hid_t dataset, size_t *width);
