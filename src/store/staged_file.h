// A file that takes its name only when it is whole, so that no failure leaves a part of one, or
// damages an earlier one.
#ifndef SECTORSIM_STORE_STAGED_FILE_H
#define SECTORSIM_STORE_STAGED_FILE_H

#include "base/error.h"

typedef struct {
  const char *path;
  char *temporary; // beside it; NULL once there is nothing to clean up
  int descriptor;
  bool replace;
} StagedFile;

// Fails now if `path` is taken, cannot be written or has no room for `bytes`.
bool staged_begin(StagedFile *file, const char *path, bool replace, double bytes, Error *error);

// Starts moving what has been written to the disk, so that little is left to wait for at the end.
void staged_trickle(const StagedFile *file);

bool staged_commit(StagedFile *file, Error *error);

// Removes the temporary file, unless it was committed.
void staged_end(StagedFile *file);

#endif
