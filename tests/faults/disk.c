// Preloaded by the tests, to make the calls that change files go wrong at an exact point.
//   FAULT_AT=N     the Nth such call kills the process, or with FAULT_ERRNO=E it fails, as do all later ones
//   that
//                  could need space. With FAULT_ONCE it alone fails
//   FAULT_RENAME=N the Nth rename kills the process, so that N - 1 checkpoints have been written
//   FAULT_PAUSE    after the first rename, which is a checkpoint, the process stops until SIGCONT
//   FAULT_COUNT=F  the number of such calls goes into file F
//   FAULT_PLAIN    a file system without locks, hard links or preallocation
#define _GNU_SOURCE // NOLINT: for RTLD_NEXT
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/types.h>

static long calls;

static long setting(const char *name) {
  const char *text = getenv(name);
  return text ? strtol(text, NULL, 10) : 0;
}

static bool strikes(bool needs_space) {
  long at = setting("FAULT_AT"), cause = setting("FAULT_ERRNO");
  calls++;
  if (calls == at && !cause)
    raise(SIGKILL);
  if (!at || !needs_space || calls < at || (calls > at && getenv("FAULT_ONCE")))
    return false;
  errno = (int)cause;
  return true;
}

static bool lacks(int cause) {
  errno = cause;
  return getenv("FAULT_PLAIN") != NULL;
}

__attribute__((destructor)) static void write_count(void) {
  const char *path = getenv("FAULT_COUNT");
  FILE *file = path ? fopen(path, "w") : NULL;
  if (file) {
    fprintf(file, "%ld", calls);
    fclose(file);
  }
}

#define REAL(name) (__extension__(__typeof__(&(name))) dlsym(RTLD_NEXT, #name))

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved
ssize_t pwrite(int file, const void *bytes, size_t size, off_t offset) {
  return strikes(true) ? -1 : REAL(pwrite)(file, bytes, size, offset);
}

ssize_t pwrite64(int file, const void *bytes, size_t size, off_t offset) {
  return pwrite(file, bytes, size, offset);
}

int ftruncate(int file, off_t length) {
  return strikes(true) ? -1 : REAL(ftruncate)(file, length);
}

int ftruncate64(int file, off_t length) {
  return ftruncate(file, length);
}

int fsync(int file) {
  (void)file; // no test cuts the power
  return strikes(true) ? -1 : 0;
}

int fallocate(int file, int mode, off_t offset, off_t length) {
  return lacks(EOPNOTSUPP) || strikes(true) ? -1 : REAL(fallocate)(file, mode, offset, length);
}

int flock(int file, int operation) {
  return lacks(ENOLCK) ? -1 : REAL(flock)(file, operation);
}

int link(const char *from, const char *to) {
  return lacks(EPERM) || strikes(true) ? -1 : REAL(link)(from, to);
}

int rename(const char *from, const char *to) {
  static long renames;
  if (++renames == setting("FAULT_RENAME"))
    raise(SIGKILL);
  int outcome = strikes(true) ? -1 : REAL(rename)(from, to);
  if (renames == 1 && getenv("FAULT_PAUSE"))
    raise(SIGSTOP);
  return outcome;
}

int unlink(const char *path) {
  strikes(false);
  return REAL(unlink)(path);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
