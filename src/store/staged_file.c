#define _GNU_SOURCE // NOLINT: for sync_file_range
#include "store/staged_file.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

static bool check_target(const char *path, bool replace, Error *error) {
  struct stat status;
  if (!*path || path[strlen(path) - 1] == '/')
    return refuse(error, "the output must be a file name, not \"%s\"", path);
  if (lstat(path, &status) != 0)
    return true;
  if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
    return refuse(error, "%s is %s, not a file that an output can replace", path,
                  S_ISDIR(status.st_mode) ? "a folder" : "special");
  return replace || refuse(error, "%s exists. Give --force to replace it, or -o with another name.", path);
}

static bool check_room(const StagedFile *file, double bytes, Error *error) {
  struct statvfs disk;
  if (fstatvfs(file->descriptor, &disk) != 0 || disk.f_blocks == 0)
    return true;
  double room = (double)disk.f_bavail * (double)disk.f_frsize;
  return bytes <= room || fail(error, "cannot write %s: it needs %s, and the disk has %s free", file->path,
                               phrase_bytes(bytes).text, phrase_bytes(room).text);
}

bool staged_begin(StagedFile *file, const char *path, bool replace, double bytes, Error *error) {
  *file = (StagedFile){.path = path, .descriptor = -1, .replace = replace};
  if (!check_target(path, replace, error))
    return false;
  char *temporary = allocate(strlen(path) + sizeof ".partial-XXXXXX", 1, error);
  if (!temporary)
    return false;
  sprintf(temporary, "%s.partial-XXXXXX", path);
  file->descriptor = mkstemp(temporary);
  if (file->descriptor < 0) {
    error_set(error, STATUS_FAILED, "cannot write %s: %s", path, strerror(errno));
    free(temporary);
    return false;
  }
  file->temporary = temporary;
  mode_t mask = umask(0);
  umask(mask);
  fchmod(file->descriptor, 0666 & ~mask);
  return check_room(file, bytes, error);
}

void staged_trickle(const StagedFile *file) {
#ifdef __linux__
  sync_file_range(file->descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
#endif
}

// link() cannot replace a file that appeared during the run; where there are no links, look first.
static bool take_name(const StagedFile *file) {
  if (!file->replace) {
    if (link(file->temporary, file->path) == 0)
      return unlink(file->temporary), true;
    if (errno == EEXIST || access(file->path, F_OK) == 0)
      return errno = EEXIST, false;
  }
  return rename(file->temporary, file->path) == 0;
}

bool staged_commit(StagedFile *file, Error *error) {
  if (fsync(file->descriptor) != 0)
    return fail(error, "cannot write %s: %s", file->path, strerror(errno));
  bool named = take_name(file) || fail(error, "cannot name the result %s: %s. It is whole, and kept as %s.",
                                       file->path, strerror(errno), file->temporary);
  free(file->temporary);
  file->temporary = NULL;
  return named;
}

void staged_end(StagedFile *file) {
  if (file->temporary)
    unlink(file->temporary);
  if (file->path && file->descriptor >= 0)
    close(file->descriptor);
  free(file->temporary);
  *file = (StagedFile){0};
}
