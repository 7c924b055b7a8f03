#include "store/texts.h"

#include <stdlib.h>

static char *pad_texts(H5File *file, char *const *texts, size_t count, size_t *width) {
  *width = 1;
  for (size_t i = 0; i < count; i++)
    if (texts[i] && strlen(texts[i]) >= *width)
      *width = strlen(texts[i]) + 1;
  char *padded = allocate(count, *width, &file->error);
  for (size_t i = 0; padded && i < count; i++)
    if (texts[i])
      memcpy(padded + i * *width, texts[i], strlen(texts[i]) + 1);
  return padded;
}

char *read_padded_texts(H5File *file, hid_t dataset, size_t *width) {
  hid_t type = h5_check(file, H5Dget_type(dataset)), space = h5_check(file, H5Dget_space(dataset));
  size_t count = (size_t)H5Sget_simple_extent_npoints(space);
  *width = H5Tget_size(type);
  char *stored = allocate(count, *width, &file->error), *padded = NULL;
  if (stored && h5_check(file, H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, stored)) >= 0) {
    padded = stored;
    if (H5Tis_variable_str(type) > 0) {
      padded = pad_texts(file, (char **)stored, count, width);
      for (size_t i = 0; i < count; i++)
        H5free_memory(((char **)stored)[i]);
    }
  }
  if (padded != stored)
    free(stored);
  H5Sclose(space);
  H5Tclose(type);
  return padded;
}
