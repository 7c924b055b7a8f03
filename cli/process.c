#include "cli/process.h"

#include <hdf5.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// A scheduled job meets at a barrier several times a slot. OpenMP's threads would spin there for
// milliseconds, which slows a run tenfold when another program wants a core. This runs before OpenMP
// reads the variable, because the build links it statically.
__attribute__((constructor(101))) static void shorten_spinning(void) {
  if (!getenv("OMP_WAIT_POLICY"))
    setenv("GOMP_SPINCOUNT", "1000", 0);
}

static bool finished;

// OpenMP and libconfig call exit when they run out of memory, with statuses that mean something else here.
static void catch_library_exit(void) {
  if (finished)
    return;
  fputs("error: a library ended the program, most likely for lack of host memory or threads\n", stderr);
  _exit(STATUS_FAILED);
}

void start_process(void) {
  signal(SIGXFSZ, SIG_IGN); // a file size limit is then a failed write, with a message
  atexit(catch_library_exit);
  unsetenv("HDF5_USE_FILE_LOCKING"); // it would overrule the library, whose files have locks of their own
  H5dont_atexit();                   // its exit handler crashes after a failed write
}

void end_process(void) {
  finished = true;
}

static atomic_int caught;

static void note_signal(int number) {
  caught = number;
}

// Under nohup, SIGHUP stays ignored.
static void catch_signal(int number) {
  struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART}, before;
  if (sigaction(number, NULL, &before) == 0 && (before.sa_handler != SIG_IGN || number != SIGHUP))
    sigaction(number, &action, NULL);
}

const char *stop_signal(void *unused) {
  static atomic_flag catching = ATOMIC_FLAG_INIT;
  (void)unused;
  if (!atomic_flag_test_and_set(&catching)) {
    catch_signal(SIGINT);
    catch_signal(SIGTERM);
    catch_signal(SIGHUP);
  }
  return caught ? strsignal(caught) : NULL;
}
