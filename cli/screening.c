#include "cli/screening.h"

#include "store/file_checks.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

// The processor time that HDF5 gets to read a file's texts. It grows with the size, as they may.
#define READING_S 0.5
#define READING_BYTES_PER_S 20e6
#define MAX_READING_S 60.0

// SIGPROF ends the process when the time is spent. 0 lifts the limit.
static void limit_processor_time(double seconds) {
  struct timeval time = {(time_t)seconds, (suseconds_t)(fmod(seconds, 1) * 1e6)};
  signal(SIGPROF, SIG_DFL);
  setitimer(ITIMER_PROF, &(struct itimerval){.it_value = time}, NULL);
}

// In the child, which frees nothing.
static void try_file(const char *path, Error *error) {
  struct stat status;
  double seconds =
      fmin(READING_S + (stat(path, &status) == 0 ? (double)status.st_size : 0) / READING_BYTES_PER_S,
           MAX_READING_S);
  H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
  H5File file;
  limit_processor_time(seconds);
  if (!h5_open(&file, path, error))
    return;
  limit_processor_time(0);
  if (!check_structure(&file, error))
    return;
  limit_processor_time(seconds);
  check_texts(&file, error);
}

static bool await_child(pid_t child, int from_child, const char *path, Error *error) {
  Error finding;
  bool answered = read(from_child, &finding, sizeof finding) == sizeof finding; // it is shorter than PIPE_BUF
  int outcome = 0;
  waitpid(child, &outcome, 0);
  int cause = WIFSIGNALED(outcome) ? WTERMSIG(outcome) : 0;
  if (answered)
    return error_pass(error, &finding);
  return cause == SIGKILL || cause == SIGTERM || cause == SIGXCPU
             ? fail(error, "the reading of %s was ended early: %s", path, strsignal(cause))
             : refuse(error, "%s is damaged: the HDF5 library fails on it", path);
}

bool screen_output(const char *path, Error *error) {
  int ends[2];
  if (pipe(ends) != 0)
    return fail(error, "cannot start to read %s: %s", path, strerror(errno));
  pid_t child = fork();
  if (child == 0) {
    Error finding = {0};
    close(STDERR_FILENO); // glibc prints there when it finds its heap corrupted
    try_file(path, &finding);
    _exit(write(ends[1], &finding, sizeof finding) < 0);
  }
  bool sound = child > 0 || fail(error, "cannot start to read %s: %s", path, strerror(errno));
  close(ends[1]);
  sound = sound && await_child(child, ends[0], path, error);
  close(ends[0]);
  return sound;
}

bool screen_finished_output(const char *path, Error *error) {
  char checkpoint[PATH_MAX + sizeof ".checkpoint"];
  snprintf(checkpoint, sizeof checkpoint, "%s.checkpoint", path);
  if (access(path, F_OK) != 0 && access(checkpoint, F_OK) == 0)
    return refuse(error, "%s is not finished. If its run has stopped, go on with --resume", path);
  return screen_output(path, error);
}
