#include "cli/stop_signal.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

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

void catch_stop_signals(void) {
  catch_signal(SIGINT);
  catch_signal(SIGTERM);
  catch_signal(SIGHUP);
}

int stop_signal(void) {
  return caught;
}
