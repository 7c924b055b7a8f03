#define _GNU_SOURCE // NOLINT: for fallocate, flock and sync_file_range
#include "store/staged_file.h"

#include "base/clock.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define WHOLE_ENDING ".new" // short, so that a checkpoint's name fits where its output's does

// A run that was just killed may hold its lock a moment longer.
enum { LOCK_TRIES = 40 };
#define LOCK_PAUSE_S 0.05

char *path_with(const char *path, const char *ending, Error *error) {
  char *joined = allocate(strlen(path) + strlen(ending) + 1, 1, error);
  if (joined)
    sprintf(joined, "%s%s", path, ending);
  return joined;
}

static bool cannot_write(const StagedFile *file, Error *error) {
  return fail(error, "cannot write %s: %s", file->path, strerror(errno));
}

static bool check_target(const StagedFile *file, Error *error) {
  const char *path = file->path;
  struct stat status;
  if (!*path || path[strlen(path) - 1] == '/')
    return refuse(error, "the output must be a file name, not \"%s\"", path);
  if (lstat(path, &status) != 0)
    return true;
  if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
    return refuse(error, "%s is %s, not a file that an output can replace", path,
                  S_ISDIR(status.st_mode) ? "a folder" : "special");
  return file->replace ||
         refuse(error, "%s exists. Give --force to replace it, or -o with another name.", path);
}

static bool is_same_file(const struct stat *a, const struct stat *b) {
  return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool has_name(int descriptor, const char *name) {
  struct stat opened, named;
  return fstat(descriptor, &opened) == 0 && stat(name, &named) == 0 && is_same_file(&opened, &named);
}

bool has_partial(const char *path) {
  char *partial = path_with(path, PARTIAL_ENDING, &(Error){0});
  bool found = !partial || access(partial, F_OK) == 0;
  free(partial);
  return found;
}

void staged_tidy(const char *path) {
  char *partial = path_with(path, PARTIAL_ENDING, &(Error){0});
  struct stat finished, other;
  if (partial && stat(path, &finished) == 0 && stat(partial, &other) == 0 && is_same_file(&finished, &other))
    unlink(partial);
  free(partial);
}

// Where the file system has no locks, a later run replaces the partial file, and staged_sync fails in the
// earlier one.
static bool try_lock(StagedFile *file, int descriptor) {
  bool locked = flock(descriptor, LOCK_EX | LOCK_NB) == 0;
  file->has_no_lock = !locked && errno != EWOULDBLOCK;
  return locked || file->has_no_lock;
}

static bool lock_partial(StagedFile *file, Error *error) {
  for (int try = 0; try < LOCK_TRIES; try++) {
    staged_tidy(file->path);
    int descriptor = open(file->partial, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (descriptor < 0) {
      const char *cause = strerror(errno);
      return fail(error, "cannot write %s: %s", access(file->partial, F_OK) == 0 ? file->partial : file->path,
                  cause);
    }
    // The run that held the lock may have just given this file its final name.
    if (try_lock(file, descriptor) && has_name(descriptor, file->partial) &&
        !has_name(descriptor, file->path)) {
      file->descriptor = descriptor;
      file->disposable = !staged_length(file);
      return true;
    }
    close(descriptor);
    pause_seconds(LOCK_PAUSE_S);
  }
  return fail(error, "another run is writing %s. Wait for it, or give -o another name.", file->path);
}

static bool claim(StagedFile *file, const char *path, const char *ending, bool replace, Error *error) {
  *file = (StagedFile){.path = path, .descriptor = -1, .replace = replace};
  return check_target(file, error) && (file->partial = path_with(path, ending, error)) &&
         lock_partial(file, error) && check_target(file, error); // again, after the wait
}

bool staged_claim(StagedFile *file, const char *path, bool replace, Error *error) {
  return claim(file, path, PARTIAL_ENDING, replace, error);
}

uint64_t staged_length(const StagedFile *file) {
  return (uint64_t)lseek(file->descriptor, 0, SEEK_END);
}

void staged_keep(StagedFile *file) {
  file->disposable = false;
}

static bool check_room(const StagedFile *file, double bytes, Error *error) {
  struct statvfs disk;
  if (fstatvfs(file->descriptor, &disk) != 0 || disk.f_blocks == 0)
    return true;
  double room = (double)disk.f_bavail * (double)disk.f_frsize;
  return bytes <= room || fail(error, "cannot write %s: it needs %s, and the disk has %s free", file->path,
                               bytes_text(bytes).text, bytes_text(room).text);
}

// A new file, in case a run that no lock could stop still writes the old one.
bool staged_restart(StagedFile *file, double bytes, Error *error) {
  if (staged_length(file)) {
    unlink(file->partial);
    close(file->descriptor);
    file->descriptor = -1;

    if (!lock_partial(file, error))
      return false;
  }
  return check_room(file, bytes, error);
}

bool staged_reserve(const StagedFile *file, Error *error) {
#ifdef __linux__
  if (fallocate(file->descriptor, 0, 0, (off_t)staged_length(file)) != 0 &&
      (errno == ENOSPC || errno == EDQUOT))
    return cannot_write(file, error);
#endif
  return true;
}

bool staged_read(const StagedFile *file, void *bytes, size_t size, uint64_t offset, Error *error) {
  ssize_t found = pread(file->descriptor, bytes, size, (off_t)offset);
  return (size_t)found == size ||
         fail(error, "cannot read %s: %s", file->partial, found < 0 ? strerror(errno) : "it is cut short");
}

bool staged_write(const StagedFile *file, const void *bytes, size_t size, uint64_t offset, Error *error) {
  for (size_t done = 0; done < size;) {
    ssize_t written =
        pwrite(file->descriptor, (const char *)bytes + done, size - done, (off_t)(offset + done));
    if (written <= 0)
      return cannot_write(file, error);
    done += (size_t)written;
  }
  return true;
}

void staged_start_writeback(const StagedFile *file) {
#ifdef __linux__
  sync_file_range(file->descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
#endif
}

bool staged_is_held(const StagedFile *file, Error *error) {
  return (file->partial && has_name(file->descriptor, file->partial)) ||
         fail(error, "cannot write %s: its partial file was removed, or taken over by another run",
              file->path ? file->path : "");
}

bool staged_sync(const StagedFile *file, Error *error) {
  return (fsync(file->descriptor) == 0 || cannot_write(file, error)) && staged_is_held(file, error);
}

// link() cannot replace a file that appeared during the run; where there are no links, look first.
static bool rename_to_final(const StagedFile *file) {
  if (!file->replace) {
    if (link(file->partial, file->path) == 0)
      return unlink(file->partial), true;
    if (errno == EEXIST || access(file->path, F_OK) == 0)
      return errno = EEXIST, false;
  }
  return rename(file->partial, file->path) == 0;
}

// So that the new name outlasts a power cut. Not every file system can.
static void sync_folder(const char *path) {
  char *copy = strdup(path);
  int folder = copy ? open(dirname(copy), O_RDONLY | O_CLOEXEC) : -1;
  if (folder >= 0) {
    fsync(folder);
    close(folder);
  }
  free(copy);
}

bool staged_commit(StagedFile *file, Error *error) {
  if (!staged_sync(file, error))
    return false;
  if (!rename_to_final(file))
    return fail(error, "cannot rename %s to %s: %s", file->partial, file->path, strerror(errno));
  sync_folder(file->path);
  return true;
}

void staged_end(StagedFile *file) {
  if (file->partial && file->descriptor >= 0) {
    if (file->disposable && has_name(file->descriptor, file->partial))
      unlink(file->partial);
    close(file->descriptor);
  }
  free(file->partial);
  *file = (StagedFile){0};
}

bool write_whole_file(const char *path, const void *bytes, size_t size, Error *error) {
  StagedFile file;
  bool done = claim(&file, path, WHOLE_ENDING, true, error) && staged_restart(&file, (double)size, error) &&
              staged_write(&file, bytes, size, 0, error) && staged_commit(&file, error);
  staged_end(&file);
  return done;
}

bool check_whole_name(const char *path, Error *error) {
  char *partial = path_with(path, WHOLE_ENDING, error);
  bool fits = partial && (access(partial, F_OK) == 0 || errno != ENAMETOOLONG ||
                          fail(error, "cannot write %s: %s", path, strerror(errno)));
  free(partial);
  return fits;
}

bool remove_whole_file(const char *path, Error *error) {
  char *partial = path_with(path, WHOLE_ENDING, error);
  if (partial)
    unlink(partial);
  free(partial);
  return access(path, F_OK) != 0 || unlink(path) == 0 ||
         fail(error, "cannot remove %s: %s", path, strerror(errno));
}
