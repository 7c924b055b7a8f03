// Checksums of each task's results in the partial file. One is a sum over values, each mixed with its dataset
// and place, so slabs may come in any order and shape. It finds damage, and is no defence against forgery.
#pragma once

#include "results/tasks.h"
#include "store/hdf5_io.h"
#include "store/staged_file.h"

// Adds a slab's values to `by_task`.
void add_to_checksums(uint64_t *by_task, const OutputSpec *spec, const Field *field, const Slab *slab,
                      const void *values);

// The sum of those tasks' checksums, from what the file holds. The range is all baselines or none.
bool read_checksum(H5File *file, const StagedFile *staged, const OutputSpec *spec, TaskRange range,
                   uint64_t *checksum, const Callbacks *callbacks, Error *error);
