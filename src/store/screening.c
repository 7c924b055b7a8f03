#include "store/screening.h"

#include "store/provenance.h"

#include <errno.h>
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

// A link to another file could lead anywhere, even to a pipe that never answers.
static herr_t refuse_outward_link(hid_t root, const char *path, const H5L_info_t *link, void *context) {
  (void)root;
  H5File *file = context;
  if (link->type == H5L_TYPE_HARD || link->type == H5L_TYPE_SOFT)
    return 0;
  error_set(&file->error, STATUS_BAD_INPUT, "%s: /%s is a link to another file", file->name, path);
  return 1;
}

// What cannot be opened would otherwise pass for absent.
static herr_t open_link(hid_t root, const char *path, const H5L_info_t *link, void *context) {
  H5File *file = context;
  hid_t object = H5Oopen(root, path, H5P_DEFAULT);
  if (object < 0)
    error_set(&file->error, STATUS_BAD_INPUT, "%s: /%s %s", file->name, path,
              link->type == H5L_TYPE_SOFT ? "is a link that leads nowhere" : "is damaged");
  return object < 0 || H5Oclose(object) < 0;
}

// Another tool may have stored it in another form, which is no reason to refuse the datasets.
static void try_text(H5File *file, const char *object, const char *name) {
  char *text = h5_get_text(file, object, name);
  hid_t attribute = H5Aopen_by_name(file->id, object, name, H5P_DEFAULT, H5P_DEFAULT),
        type = H5Aget_type(attribute);
  if (!text && H5Tis_variable_str(type) > 0 && H5Tget_cset(type) == H5T_CSET_UTF8)
    error_set(&file->error, STATUS_BAD_INPUT, "%s is damaged: its %s cannot be read", file->name, name);
  H5Tclose(type);
  H5Aclose(attribute);
  free(text);
}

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
  H5File file;
  limit_processor_time(seconds);
  if (!h5_open(&file, path, error))
    return;
  limit_processor_time(0);
  if (h5_check(&file, H5Lvisit(file.id, H5_INDEX_NAME, H5_ITER_INC, refuse_outward_link, &file)) == 0)
    h5_check(&file, H5Lvisit(file.id, H5_INDEX_NAME, H5_ITER_INC, open_link, &file));
  if (!h5_ok(&file, error))
    return;
  limit_processor_time(seconds);
  try_text(&file, "/", "sectorsim_version");
  try_text(&file, "/", "config");
  try_text(&file, "/run", "backend");
  try_text(&file, "/run", "device");
  provenance_read(&file, &(Recipe){0}, &(Error){0});
  h5_ok(&file, error);
}

static bool await_verdict(pid_t child, int from_child, const char *path, Error *error) {
  Error verdict;
  bool answered = read(from_child, &verdict, sizeof verdict) == sizeof verdict; // it is shorter than PIPE_BUF
  int outcome = 0;
  waitpid(child, &outcome, 0);
  int cause = WIFSIGNALED(outcome) ? WTERMSIG(outcome) : 0;
  if (answered)
    return error_pass(error, &verdict);
  return cause == SIGKILL || cause == SIGTERM || cause == SIGXCPU
             ? fail(error, "the reading of %s was ended early: %s", path, strsignal(cause))
             : refuse(error, "%s is damaged: the HDF5 library fails on it", path);
}

bool open_screened(H5File *file, const char *path, Error *error) {
  *file = (H5File){0};
  int ends[2];
  if (pipe(ends) != 0)
    return fail(error, "cannot start to read %s: %s", path, strerror(errno));
  pid_t child = fork();
  if (child == 0) {
    Error verdict = {0};
    close(STDERR_FILENO); // the C library has last words of its own
    try_file(path, &verdict);
    _exit(write(ends[1], &verdict, sizeof verdict) < 0);
  }
  bool sound = child > 0 || fail(error, "cannot start to read %s: %s", path, strerror(errno));
  close(ends[1]);
  sound = sound && await_verdict(child, ends[0], path, error);
  close(ends[0]);
  return sound && h5_open(file, path, error);
}
