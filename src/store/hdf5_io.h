// HDF5 as this program uses it: reproducible files, named dimensions, and errors in words.
#pragma once

#include "results/fields.h"

#include <hdf5.h>

// Starts the name of a dataset that only repeats another for netCDF, which shows it under the other's name.
#define NETCDF_COPY "_nc4_non_coord_"

// Remembers the first failure, so that a series of calls needs one check at its end.
typedef struct {
  hid_t id;
  const char *name; // for messages
  Status on_failure;
  Error error;
} H5File;

typedef struct {
  const char *path, *units, *long_name;
  ValueType type;
  int rank;
  size_t shape[MAX_RANK];
  const char *axes[MAX_RANK]; // datasets in the same group; none for a dataset that is itself an axis
} DatasetSpec;

// HDF5 is not thread-safe in every build, and prints its errors. Until the end of the block that holds this
// line, other threads wait and nothing is printed. Each entry to this folder that calls HDF5 starts with it.
#define HDF5_SECTION() __attribute__((cleanup(h5_leave), unused)) H5Printer printer = h5_enter()
typedef struct {
  H5E_auto2_t print;
  void *context;
} H5Printer;
H5Printer h5_enter(void);
void h5_leave(const H5Printer *printer);

bool h5_create(H5File *file, const char *path, const char *name, Error *error);
bool h5_create_in_memory(H5File *file, double expected_bytes, Error *error);
bool h5_reopen(H5File *file, const char *path, const char *name, Error *error); // to write more
// By its first bytes. A pipe is left unread.
bool h5_is_hdf5(const char *path);
// Refuses a file that is not a whole sectorsim output of a known format.
bool h5_open(H5File *file, const char *path, Error *error);
bool h5_close(H5File *file, Error *error);

// Returns an HDF5 call's result, and notes a failure.
int64_t h5_check(H5File *file, int64_t result);
// False, with the error, if anything has failed so far.
bool h5_ok(const H5File *file, Error *error);

bool h5_is_complex(hid_t type);
bool h5_exists(H5File *file, const char *path);
void h5_add_group(H5File *file, const char *path);
// Also makes its group, if need be. `values` may be NULL.
void h5_add_dataset(H5File *file, const DatasetSpec *spec, const void *values);
// UTF-8 strings along one axis, each padded with zeros to `width` bytes, and their copy for netCDF. The
// spec's type is not used.
void h5_add_texts(H5File *file, const DatasetSpec *spec, size_t width, const char *texts);
// An axis, which counts from 0 or names its bins, unless the group has it already.
void h5_add_index(H5File *file, const char *path, Axis axis, size_t length);
void h5_fill_index(H5File *file, const char *path, Axis axis, size_t length);

void h5_write(H5File *file, const char *path, ValueType type, const Slab *slab, const void *values);
void h5_read(H5File *file, const char *path, ValueType type, const Slab *slab, void *values);
// Where its values start in the file.
uint64_t h5_offset(H5File *file, const char *path);
// Selects the slab in the dataset. The caller closes both spaces.
void h5_select(H5File *file, hid_t dataset, const Slab *slab, hid_t *memory_space, hid_t *file_space);

void h5_set_text(H5File *file, const char *object, const char *name, const char *text);
void h5_set_number(H5File *file, const char *object, const char *name, ValueType type, const void *value);
// NULL if there is no such text. The caller frees it.
char *h5_get_text(H5File *file, const char *object, const char *name);
// NAN if there is no such number.
double h5_get_number(H5File *file, const char *object, const char *name);
