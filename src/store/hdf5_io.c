#define _GNU_SOURCE // NOLINT: for the recursive mutex
#include "store/hdf5_io.h"

#include "base/version.h"

#include <errno.h>
#include <hdf5_hl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define CREATION_ORDER (H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED) // netCDF wants it

static pthread_mutex_t hdf5_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

H5Printer h5_enter(void) {
  H5Printer printer = {0};
  pthread_mutex_lock(&hdf5_lock);
  H5Eget_auto2(H5E_DEFAULT, &printer.print, &printer.context);
  H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
  return printer;
}

void h5_leave(const H5Printer *printer) {
  H5Eclear2(H5E_DEFAULT);
  H5Eset_auto2(H5E_DEFAULT, printer->print, printer->context);
  pthread_mutex_unlock(&hdf5_lock);
}

static herr_t describe_innermost(unsigned depth, const H5E_error2_t *frame, void *cause) {
  const char *system = depth == 0 && frame->desc ? strstr(frame->desc, "errno = ") : NULL;
  if (depth == 0 && frame->desc)
    *(ShortText *)cause =
        textf("%s", system ? strerror((int)strtol(system + strlen("errno = "), NULL, 10)) : frame->desc);
  return 0;
}

int64_t h5_check(H5File *file, int64_t result) {
  if (result < 0) {
    ShortText cause = textf("HDF5 gave no reason");
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, describe_innermost, &cause);
    error_set(&file->error, file->on_failure, "cannot %s %s: %s",
              file->on_failure == STATUS_FAILED ? "write" : "read", file->name, cause.text);
  }
  return result;
}

bool h5_ok(const H5File *file, Error *error) {
  return error_pass(error, &file->error);
}

// The caller closes it. A complex number has the members by which h5py knows one.
static hid_t open_type(ValueType type) {
  if (type == TYPE_COMPLEX) {
    hid_t pair = H5Tcreate(H5T_COMPOUND, sizeof(Complex));
    H5Tinsert(pair, "r", offsetof(Complex, re), H5T_NATIVE_FLOAT);
    H5Tinsert(pair, "i", offsetof(Complex, im), H5T_NATIVE_FLOAT);
    return pair;
  }
  return H5Tcopy(type == TYPE_FLOAT    ? H5T_NATIVE_FLOAT
                 : type == TYPE_DOUBLE ? H5T_NATIVE_DOUBLE
                 : type == TYPE_INT32  ? H5T_NATIVE_INT32
                 : type == TYPE_INT64  ? H5T_NATIVE_INT64
                                       : H5T_NATIVE_UINT8);
}

bool h5_is_complex(hid_t type) {
  hid_t pair = open_type(TYPE_COMPLEX);
  bool same = H5Tequal(type, pair) > 0;
  H5Tclose(pair);
  return same;
}

// Without time stamps, the same results make the same bytes.
static hid_t creation_list(H5File *file, hid_t kind) {
  hid_t list = h5_check(file, H5Pcreate(kind));
  h5_check(file, H5Pset_obj_track_times(list, false));
  h5_check(file, H5Pset_attr_creation_order(list, CREATION_ORDER));
  if (kind != H5P_DATASET_CREATE)
    h5_check(file, H5Pset_link_creation_order(list, CREATION_ORDER));
  return list;
}

// No HDF5 locks: some network file systems refuse them, and a staged file has a lock of its own.
static hid_t access_list(H5File *file) {
  hid_t list = h5_check(file, H5Pcreate(H5P_FILE_ACCESS));
  h5_check(file, H5Pset_file_locking(list, false, true));
  return list;
}

// With `memory_step`, the file is in memory, and grows by that many bytes.
static bool open_to_write(H5File *file, const char *path, const char *name, bool create, size_t memory_step,
                          Error *error) {
  *file = (H5File){.name = name, .on_failure = STATUS_FAILED};
  hid_t creation = creation_list(file, H5P_FILE_CREATE), access = access_list(file);
  h5_check(file, H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
  if (memory_step)
    h5_check(file, H5Pset_fapl_core(access, memory_step, false));
  file->id = h5_check(file, create ? H5Fcreate(path, H5F_ACC_TRUNC, creation, access)
                                   : H5Fopen(path, H5F_ACC_RDWR, access));
  H5Pclose(creation);
  H5Pclose(access);
  return h5_ok(file, error);
}

bool h5_create(H5File *file, const char *path, const char *name, Error *error) {
  return open_to_write(file, path, name, true, 0, error);
}

// HDF5 tells such files apart by name, and first tries to open a file of that name, which none can have.
bool h5_create_in_memory(H5File *file, double expected_bytes, Error *error) {
  return open_to_write(file, textf("/dev/null/%p", (void *)file).text, "the results in memory", true,
                       (size_t)(expected_bytes / 16) + (1 << 18), error);
}

bool h5_reopen(H5File *file, const char *path, const char *name, Error *error) {
  return open_to_write(file, path, name, false, 0, error);
}

bool h5_is_hdf5(const char *path) {
  struct stat status;
  FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rb") : NULL;
  char start[8] = "";
  bool is_hdf5 =
      file && fread(start, sizeof start, 1, file) && memcmp(start, "\x89HDF\r\n\x1a\n", sizeof start) == 0;
  if (file)
    fclose(file);
  return is_hdf5;
}

bool h5_open(H5File *file, const char *path, Error *error) {

  *file = (H5File){.name = path, .on_failure = STATUS_BAD_INPUT};
  struct stat status;
  if (stat(path, &status) != 0 || access(path, R_OK) != 0)
    return refuse(error, "cannot read %s: %s", path, strerror(errno));
  if (!S_ISREG(status.st_mode))
    return refuse(error, "cannot read %s: it is not a file", path);
  hid_t list = access_list(file);
  file->id = h5_check(file, H5Fopen(path, H5F_ACC_RDONLY, list));
  H5Pclose(list);
  if (file->id < 0)
    return refuse(error, "%s. It is not a whole HDF5 file.", file->error.message);
  double version = h5_get_number(file, "/", "format_version");
  if (!(version >= 1) || H5Aexists(file->id, "sectorsim_version") <= 0)
    return refuse(error, "%s is an HDF5 file, but not a finished sectorsim output", path);
  return version <= FORMAT_VERSION ||
         refuse(error, "%s has format %g, from a newer sectorsim; this one reads up to %d", path, version,
                FORMAT_VERSION);
}

// A full disk may show only here.
bool h5_close(H5File *file, Error *error) {
  if (file->id > 0)
    h5_check(file, H5Fclose(file->id));
  file->id = 0;
  return h5_ok(file, error);
}

bool h5_exists(H5File *file, const char *path) {
  return H5LTpath_valid(file->id, path, true) > 0;
}

void h5_add_group(H5File *file, const char *path) {
  if (h5_exists(file, path))
    return;
  hid_t list = creation_list(file, H5P_GROUP_CREATE);
  h5_check(file, H5Gclose(h5_check(file, H5Gcreate2(file->id, path, H5P_DEFAULT, list, H5P_DEFAULT))));
  H5Pclose(list);
}

static void name_axes(H5File *file, hid_t dataset, const DatasetSpec *spec, const char *group) {
  const char *own_name = strrchr(spec->path, '/') + 1;
  for (int axis = 0; axis < spec->rank; axis++) {
    if (spec->axes[axis]) {
      hid_t scale =
          h5_check(file, H5Dopen2(file->id, textf("%s/%s", group, spec->axes[axis]).text, H5P_DEFAULT));
      h5_check(file, H5DSattach_scale(dataset, scale, (unsigned)axis));
      H5Dclose(scale);
    } else {
      h5_check(file, H5DSset_scale(dataset, own_name));
    }
    h5_check(file, H5DSset_label(dataset, (unsigned)axis, spec->axes[axis] ? spec->axes[axis] : own_name));
  }
}

// Contiguous and allocated at once: writing values then changes none of the file's structure.
static void add_dataset(H5File *file, const DatasetSpec *spec, hid_t type, const void *values) {
  ShortText group = textf("%.*s", (int)(strrchr(spec->path, '/') - spec->path), spec->path);
  h5_add_group(file, group.text);
  hsize_t shape[MAX_RANK];
  for (int axis = 0; axis < spec->rank; axis++)
    shape[axis] = spec->shape[axis];
  hid_t space = h5_check(file, H5Screate_simple(spec->rank, shape, NULL)),
        list = creation_list(file, H5P_DATASET_CREATE);
  h5_check(file, H5Pset_alloc_time(list, H5D_ALLOC_TIME_EARLY));
  if (H5Tis_variable_str(type) <= 0) // HDF5 must fill those
    h5_check(file, H5Pset_fill_time(list, H5D_FILL_TIME_NEVER));

  hid_t dataset =
      h5_check(file, H5Dcreate2(file->id, spec->path, type, space, H5P_DEFAULT, list, H5P_DEFAULT));
  if (values)
    h5_check(file, H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
  name_axes(file, dataset, spec, group.text);
  h5_check(file, H5Dclose(dataset));
  H5Pclose(list);
  H5Sclose(space);
  h5_set_text(file, spec->path, "units", spec->units);
  h5_set_text(file, spec->path, "long_name", spec->long_name);
}

void h5_add_dataset(H5File *file, const DatasetSpec *spec, const void *values) {
  hid_t type = open_type(spec->type);
  add_dataset(file, spec, type, values);
  H5Tclose(type);
}

static hid_t text_type(H5File *file, size_t width) {
  hid_t type = h5_check(file, H5Tcopy(H5T_C_S1));
  h5_check(file, H5Tset_size(type, width));
  h5_check(file, H5Tset_cset(type, H5T_CSET_UTF8));
  return type;
}

// netCDF before 4.9.1 crashes on an array of fixed-length strings, and scripts for h5py rely on one. By
// netCDF's file format, it sees that array as a dimension without values, and a copy of variable length as
// the variable.
void h5_add_texts(H5File *file, const DatasetSpec *spec, size_t width, const char *texts) {
  const char **starts = (const char **)allocate(spec->shape[0], sizeof *starts, &file->error);
  if (!starts)
    return;
  for (size_t i = 0; i < spec->shape[0]; i++)
    starts[i] = texts + i * width;
  const char *name = strrchr(spec->path, '/') + 1;
  ShortText copy_path = textf("%.*s" NETCDF_COPY "%s", (int)(name - spec->path), spec->path, name);
  DatasetSpec fixed = *spec, copy = *spec;
  fixed.axes[0] = NULL;
  copy.path = copy_path.text;
  hid_t fixed_type = text_type(file, width), copy_type = text_type(file, H5T_VARIABLE);
  add_dataset(file, &fixed, fixed_type, texts);
  add_dataset(file, &copy, copy_type, (const void *)starts);
  hid_t dataset = h5_check(file, H5Dopen2(file->id, spec->path, H5P_DEFAULT));
  h5_check(file, H5DSset_label(dataset, 0, spec->axes[0]));
  h5_check(
      file,
      H5DSset_scale(
          dataset, textf("This is a netCDF dimension but not a netCDF variable.%10zu", spec->shape[0]).text));
  H5Dclose(dataset);
  H5Tclose(fixed_type);
  H5Tclose(copy_type);
  free((void *)starts);
}

void h5_add_index(H5File *file, const char *path, Axis axis, size_t length) {
  if (h5_exists(file, path))
    return;
  bool binned = axis == AXIS_SINR;
  ShortText long_name =
      binned ? textf("SINR at the start of the bin") : textf("%s index", strrchr(path, '/') + 1);
  h5_add_dataset(
      file, &(DatasetSpec){path, binned ? "dB" : "1", long_name.text, TYPE_INT32, 1, {length}, {NULL}}, NULL);
  h5_fill_index(file, path, axis, length);
}

void h5_fill_index(H5File *file, const char *path, Axis axis, size_t length) {
  int32_t indices[16384];
  for (size_t start = 0; start < length && file->error.status == STATUS_OK; start += COUNT_OF(indices)) {
    size_t count = length - start < COUNT_OF(indices) ? length - start : COUNT_OF(indices);
    for (size_t i = 0; i < count; i++)
      indices[i] = (int32_t)(start + i) + (axis == AXIS_SINR ? FIRST_SINR_BIN_DB : 0);
    h5_write(file, path, TYPE_INT32, &(Slab){1, {start}, {count}, count}, indices);
  }
}

void h5_select(H5File *file, hid_t dataset, const Slab *slab, hid_t *memory_space, hid_t *file_space) {
  hsize_t start[MAX_RANK], count[MAX_RANK];
  for (int axis = 0; axis < slab->rank; axis++) {
    start[axis] = slab->start[axis];
    count[axis] = slab->count[axis];
  }
  *memory_space = h5_check(file, H5Screate_simple(slab->rank, count, NULL));
  *file_space = h5_check(file, H5Dget_space(dataset));
  if (slab->rank)
    h5_check(file, H5Sselect_hyperslab(*file_space, H5S_SELECT_SET, start, NULL, count, NULL));
}

static void transfer(H5File *file, const char *path, ValueType type, const Slab *slab, const void *from,
                     void *to) {

  hid_t dataset = h5_check(file, H5Dopen2(file->id, path, H5P_DEFAULT)), memory_space, file_space;
  h5_select(file, dataset, slab, &memory_space, &file_space);
  hid_t values = open_type(type);
  h5_check(file, from ? H5Dwrite(dataset, values, memory_space, file_space, H5P_DEFAULT, from)
                      : H5Dread(dataset, values, memory_space, file_space, H5P_DEFAULT, to));
  H5Tclose(values);
  H5Sclose(memory_space);
  H5Sclose(file_space);
  h5_check(file, H5Dclose(dataset));
}

void h5_write(H5File *file, const char *path, ValueType type, const Slab *slab, const void *values) {
  transfer(file, path, type, slab, values, NULL);
}

void h5_read(H5File *file, const char *path, ValueType type, const Slab *slab, void *values) {
  transfer(file, path, type, slab, NULL, values);
}

uint64_t h5_offset(H5File *file, const char *path) {
  hid_t dataset = h5_check(file, H5Dopen2(file->id, path, H5P_DEFAULT));
  haddr_t offset = H5Dget_offset(dataset);
  H5Dclose(dataset);
  return offset;
}

static void set_attribute(H5File *file, const char *object, const char *name, hid_t type, const void *value) {
  hid_t owner = h5_check(file, H5Oopen(file->id, object, H5P_DEFAULT)),
        space = h5_check(file, H5Screate(H5S_SCALAR));
  hid_t attribute = h5_check(file, H5Acreate2(owner, name, type, space, H5P_DEFAULT, H5P_DEFAULT));
  h5_check(file, H5Awrite(attribute, type, value));
  h5_check(file, H5Aclose(attribute));
  H5Sclose(space);
  H5Oclose(owner);
}

// Of variable length, which h5py reads as str and which has no size limit.
void h5_set_text(H5File *file, const char *object, const char *name, const char *text) {
  hid_t type = text_type(file, H5T_VARIABLE);
  set_attribute(file, object, name, type, &text);
  H5Tclose(type);
}

void h5_set_number(H5File *file, const char *object, const char *name, ValueType type, const void *value) {
  hid_t number = open_type(type);
  set_attribute(file, object, name, number, value);
  H5Tclose(number);
}

char *h5_get_text(H5File *file, const char *object, const char *name) {
  hid_t attribute = H5Aopen_by_name(file->id, object, name, H5P_DEFAULT, H5P_DEFAULT);
  hid_t space = H5Aget_space(attribute), type = text_type(file, H5T_VARIABLE);
  char *stored = NULL, *text = NULL;
  if (H5Sget_simple_extent_npoints(space) == 1 && H5Aread(attribute, type, &stored) >= 0 && stored)
    text = strdup(stored);
  H5free_memory(stored);
  H5Tclose(type);
  H5Sclose(space);
  H5Aclose(attribute);
  return text;
}

double h5_get_number(H5File *file, const char *object, const char *name) {
  double number = NAN;
  hid_t attribute = H5Aopen_by_name(file->id, object, name, H5P_DEFAULT, H5P_DEFAULT),
        space = H5Aget_space(attribute);
  if (H5Sget_simple_extent_npoints(space) != 1 || H5Aread(attribute, H5T_NATIVE_DOUBLE, &number) < 0)
    number = NAN;
  H5Sclose(space);
  H5Aclose(attribute);
  return number;
}
