#include "store/metadata_snapshot.h"

#include <errno.h>
#include <hdf5_hl.h>
#include <stdlib.h>
#include <unistd.h>

// A snapshot's blocks: the file's length, and then the offset and the bytes of each stretch between
// the datasets that are left out.

typedef struct {
  uint64_t start, end;
} Extent;

// Results are checked by their checksums, and axes are written again. The few other values are kept.
static bool is_left_out(hid_t object) {
  if (H5Iget_type(object) != H5I_DATASET)
    return false;
  hid_t space = H5Dget_space(object), type = H5Dget_type(object);
  bool left_out =
      H5Sget_simple_extent_ndims(space) > 1 || (H5DSis_scale(object) > 0 && H5Tget_class(type) != H5T_STRING);
  H5Tclose(type);
  H5Sclose(space);
  return left_out;
}

static herr_t note_extent(hid_t root, const char *path, const H5L_info_t *link, void *context) {
  (void)link;
  Bytes *extents = context;
  hid_t object = H5Oopen(root, path, H5P_DEFAULT);
  haddr_t start = is_left_out(object) ? H5Dget_offset(object) : HADDR_UNDEF;
  size_t count = extents->size / sizeof(Extent);
  if (start != HADDR_UNDEF && bytes_resize(extents, (count + 1) * sizeof(Extent)))
    ((Extent *)extents->data)[count] = (Extent){start, start + H5Dget_storage_size(object)};
  return H5Oclose(object);
}

static int compare_extents(const void *a, const void *b) {
  uint64_t first = ((const Extent *)a)->start, second = ((const Extent *)b)->start;
  return (first > second) - (first < second);
}

static bool copy_gaps(Bytes *metadata, const Extent *extents, size_t count, const StagedFile *staged,
                      Error *error) {
  uint64_t length = staged_length(staged);
  bytes_add(metadata, &length, sizeof length);
  for (size_t i = 0; i <= count; i++) {
    uint64_t start = i ? extents[i - 1].end : 0, size = (i < count ? extents[i].start : length) - start;
    bytes_add(metadata, &start, sizeof start);
    void *gap = bytes_add(metadata, NULL, size);
    if (!bytes_ok(metadata, error) || !staged_read(staged, gap, size, start, error))
      return false;
  }
  return true;
}

bool metadata_snapshot(Bytes *metadata, H5File *file, const StagedFile *staged, Error *error) {
  Bytes extents = {0};
  h5_check(file, H5Lvisit(file->id, H5_INDEX_NAME, H5_ITER_NATIVE, note_extent, &extents));
  size_t count = extents.size / sizeof(Extent);
  if (count)
    qsort(extents.data, count, sizeof(Extent), compare_extents);
  bool taken = h5_close(file, error) && bytes_ok(&extents, error) &&
               copy_gaps(metadata, (const Extent *)extents.data, count, staged, error);
  bytes_free(&extents);
  return taken;
}

static uint64_t take_number(BytesReader *reader) {
  uint64_t number = 0;
  bytes_take_into(reader, &number, sizeof number);
  return number;
}

bool metadata_fits(const Bytes *metadata, const StagedFile *staged) {
  BytesReader reader = bytes_reader(metadata);
  return staged_length(staged) >= take_number(&reader);
}

bool metadata_restore(const Bytes *metadata, const StagedFile *staged, Error *error) {
  BytesReader reader = bytes_reader(metadata);
  if (ftruncate(staged->descriptor, (off_t)take_number(&reader)) != 0)
    return fail(error, "cannot write %s: %s", staged->path, strerror(errno));
  while (reader.left && !reader.damaged) {
    uint64_t start = take_number(&reader);
    size_t size;
    const void *gap = bytes_take(&reader, &size);
    if (!staged_write(staged, gap, size, start, error))
      return false;
  }
  return true;
}
