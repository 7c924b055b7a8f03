// A file that is PATH.partial until it is whole, so that no failure leaves a part of one under its name, or
// damages an earlier one. A lock keeps other runs away from it.
#pragma once

#include "base/error.h"

#define PARTIAL_ENDING ".partial"

typedef struct {
  const char *path;
  char *partial;
  int descriptor;
  bool replace, has_no_lock;
  bool disposable; // the partial file holds nothing but this run's unsaved work, and staged_end removes it
} StagedFile;

// `path` with `ending`, which the caller frees; NULL on failure.
char *path_with(const char *path, const char *ending, Error *error);

// Takes the lock. It fails now if `path` is taken or cannot be written. What an earlier run left in the
// partial file is kept. Call staged_end whatever the outcome.
bool staged_claim(StagedFile *file, const char *path, bool replace, Error *error);

uint64_t staged_length(const StagedFile *file);

// From now on staged_end leaves the partial file.
void staged_keep(StagedFile *file);

// Empties it, and fails if the disk has no room for `bytes`.
bool staged_restart(StagedFile *file, double bytes, Error *error);

// Takes the disk space for its whole length, where the file system can.
bool staged_reserve(const StagedFile *file, Error *error);

bool staged_read(const StagedFile *file, void *bytes, size_t size, uint64_t offset, Error *error);
bool staged_write(const StagedFile *file, const void *bytes, size_t size, uint64_t offset, Error *error);

// Starts moving what has been written to the disk, so that little is left to wait for later.
void staged_start_writeback(const StagedFile *file);

// Fails if the partial file has been removed or replaced.
bool staged_is_held(const StagedFile *file, Error *error);

// Waits until it is on the disk, and checks that it is held.
bool staged_sync(const StagedFile *file, Error *error);

bool staged_commit(StagedFile *file, Error *error);
void staged_end(StagedFile *file);

bool has_partial(const char *path);
// Removes the second name of a finished file, which a kill within staged_commit may leave.
void staged_tidy(const char *path);

// All of that, for a file that is in memory. It replaces an earlier one.
bool write_whole_file(const char *path, const void *bytes, size_t size, Error *error);
// Fails now if the name is too long for that.
bool check_whole_name(const char *path, Error *error);
// With what a kill may have left of a later write.
bool remove_whole_file(const char *path, Error *error);
