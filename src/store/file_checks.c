#include "store/file_checks.h"

#include <stdlib.h>

#define MAX_COMPRESSION 4096.0 // deflate reaches 1,032

// A link to another file could lead anywhere, even to a pipe that never answers.
static herr_t refuse_outward_link(hid_t root, const char *path, const H5L_info_t *link, void *context) {
  (void)root;
  H5File *file = context;
  return link->type != H5L_TYPE_HARD && link->type != H5L_TYPE_SOFT &&
         !refuse(&file->error, "%s: /%s is a link to another file", file->name, path);
}

// A small file can declare a shape that would take years to read, or name other files for its values.
static bool holds_its_values(H5File *file, hid_t dataset) {
  hid_t type = H5Dget_type(dataset), space = H5Dget_space(dataset), list = H5Dget_create_plist(dataset);
  hsize_t shape[H5S_MAX_RANK], file_bytes = 0;
  double bytes = H5Tis_variable_str(type) > 0 ? 1 : (double)H5Tget_size(type);
  for (int axis = H5Sget_simple_extent_dims(space, shape, NULL); axis-- > 0;)
    bytes *= (double)shape[axis];
  H5Fget_filesize(file->id, &file_bytes);
  bool holds = H5Pget_layout(list) != H5D_VIRTUAL && H5Pget_external_count(list) == 0 &&
               bytes <= (H5Pget_nfilters(list) > 0 ? MAX_COMPRESSION : 1) *
                            fmin((double)H5Dget_storage_size(dataset), (double)file_bytes);
  H5Pclose(list);
  H5Sclose(space);
  H5Tclose(type);
  return holds;
}

// An object that cannot be opened would otherwise pass for absent.
static herr_t check_object(hid_t root, const char *path, const H5L_info_t *link, void *context) {
  H5File *file = context;
  hid_t object = H5Oopen(root, path, H5P_DEFAULT);
  const char *fault = object < 0 ? link->type == H5L_TYPE_SOFT ? "is a link that leads nowhere" : "is damaged"
                      : H5Iget_type(object) == H5I_DATASET && !holds_its_values(file, object)
                          ? "has a shape, but the file does not hold its values"
                          : NULL;
  H5Oclose(object);
  return fault && !refuse(&file->error, "%s: /%s %s", file->name, path, fault);
}

bool check_structure(H5File *file, Error *error) {
  if (h5_check(file, H5Lvisit(file->id, H5_INDEX_NAME, H5_ITER_INC, refuse_outward_link, file)) == 0)
    h5_check(file, H5Lvisit(file->id, H5_INDEX_NAME, H5_ITER_INC, check_object, file));
  return h5_ok(file, error);
}

static herr_t read_text(hid_t object, const char *name, const H5A_info_t *info, void *context) {
  (void)info;
  H5File *file = context;
  hid_t attribute = H5Aopen(object, name, H5P_DEFAULT), type = H5Aget_type(attribute);
  if (H5Tis_variable_str(type) > 0) {
    hid_t space = H5Aget_space(attribute);
    char *text = NULL;
    if (H5Sget_simple_extent_npoints(space) == 1 && H5Aread(attribute, type, &text) < 0)
      error_set(&file->error, STATUS_BAD_INPUT, "%s is damaged: its %s cannot be read", file->name, name);
    H5free_memory(text);
    H5Sclose(space);
  }
  H5Tclose(type);
  H5Aclose(attribute);
  return file->error.status != STATUS_OK;
}

static herr_t read_texts(hid_t root, const char *path, const H5L_info_t *link, void *file) {
  (void)link;
  return H5Aiterate_by_name(root, path, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, read_text, file, H5P_DEFAULT);
}

bool check_texts(H5File *file, Error *error) {
  if (h5_check(file, read_texts(file->id, ".", NULL, file)) == 0)
    h5_check(file, H5Lvisit(file->id, H5_INDEX_NAME, H5_ITER_INC, read_texts, file));
  return h5_ok(file, error);
}

bool open_checked(H5File *file, const char *path, const Callbacks *callbacks, Error *error) {
  *file = (H5File){0};
  return callbacks->screen_output ? callbacks->screen_output(path, error) && h5_open(file, path, error)
                                  : h5_open(file, path, error) && check_structure(file, error);
}
