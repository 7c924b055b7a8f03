#include "store/datasets.h"

static herr_t add_name(hid_t root, const char *path, const H5L_info_t *link, void *names) {
  (void)link;
  hid_t object = H5Oopen(root, path, H5P_DEFAULT);
  if (H5Iget_type(object) == H5I_DATASET && !strstr(path, NETCDF_COPY))
    bytes_add_text(names, textf("/%s", path).text);
  return H5Oclose(object);
}

bool list_datasets(H5File *file, Bytes *names, Error *error) {
  HDF5_SECTION();
  h5_check(file, H5Lvisit(file->id, H5_INDEX_NAME, H5_ITER_INC, add_name, names));
  return h5_ok(file, error) && bytes_ok(names, error);
}

static bool describe(hid_t type, hid_t space, sectorsim_dataset *dataset) {
  const hid_t natives[] = {[SECTORSIM_FLOAT32] = H5T_NATIVE_FLOAT,
                           [SECTORSIM_FLOAT64] = H5T_NATIVE_DOUBLE,
                           [SECTORSIM_INT32] = H5T_NATIVE_INT32,
                           [SECTORSIM_INT64] = H5T_NATIVE_INT64,
                           [SECTORSIM_UINT8] = H5T_NATIVE_UINT8};
  hsize_t shape[H5S_MAX_RANK];
  *dataset = (sectorsim_dataset){.type = SECTORSIM_TEXT,
                                 .value_bytes = H5Tget_size(type),
                                 .count = 1,
                                 .rank = H5Sget_simple_extent_dims(space, shape, NULL)};
  for (size_t kind = 0; kind < COUNT_OF(natives); kind++)
    if (H5Tequal(type, natives[kind]) > 0)
      dataset->type = (sectorsim_type)kind;
  if (h5_is_complex(type))
    dataset->type = SECTORSIM_COMPLEX64;
  for (int axis = 0; axis < dataset->rank && axis < SECTORSIM_MAX_RANK; axis++)
    dataset->count *= dataset->shape[axis] = shape[axis];
  return dataset->rank >= 0 && dataset->rank <= SECTORSIM_MAX_RANK &&
         (dataset->type != SECTORSIM_TEXT || (H5Tget_class(type) == H5T_STRING && !H5Tis_variable_str(type)));
}

bool read_dataset(H5File *file, const char *name, sectorsim_dataset *dataset, void *values, size_t bytes,
                  Error *error) {
  HDF5_SECTION();
  hid_t id = H5Dopen2(file->id, name, H5P_DEFAULT), type = H5Dget_type(id), space = H5Dget_space(id);
  bool read =
      (id >= 0 && describe(type, space, dataset)) || refuse(error, "the result has no dataset %s", name);
  if (read && values)
    read =
        (bytes == dataset->count * dataset->value_bytes ||
         refuse(error, "%s takes %zu bytes, not %zu", name, dataset->count * dataset->value_bytes, bytes)) &&
        (H5Dread(id, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0 ||
         fail(error, "cannot read %s", name));
  H5Sclose(space);
  H5Tclose(type);
  H5Dclose(id);
  return read;
}

// H5Fget_file_image would make a copy.
bool find_file_image(H5File *file, const void **bytes, size_t *size, Error *error) {
  HDF5_SECTION();
  void *address_of_memory = NULL;
  hsize_t file_bytes = 0;
  h5_check(file, H5Fflush(file->id, H5F_SCOPE_LOCAL));
  h5_check(file, H5Fget_filesize(file->id, &file_bytes));
  h5_check(file, H5Fget_vfd_handle(file->id, H5P_DEFAULT, &address_of_memory));
  if (!h5_ok(file, error))
    return false;
  *bytes = *(void **)address_of_memory;
  *size = file_bytes;
  return true;
}
