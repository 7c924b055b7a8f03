#include "cli/progress.h"

#include "base/clock.h"

#include <signal.h>
#include <unistd.h>

#define REFRESH_S 0.25

static volatile sig_atomic_t stop_signal;

static void note_signal(int number) {
  stop_signal = number;
}

// Under nohup, SIGHUP stays ignored.
static void catch_signal(int number) {
  struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART}, before;
  if (sigaction(number, NULL, &before) == 0 && (before.sa_handler != SIG_IGN || number != SIGHUP))
    sigaction(number, &action, NULL);
}

static bool report(void *context, double share_done, Error *error) {
  Progress *progress = context;
  double now_s = clock_seconds(), elapsed_s = now_s - progress->start_s;
  if (progress->visible && now_s - progress->shown_s >= REFRESH_S && share_done < 1) {
    fprintf(stderr, "\r%5.1f%% done, %s left\033[K", 100 * share_done,
            phrase_duration(elapsed_s * (1 - share_done) / share_done).text);
    progress->shown = true;
    progress->shown_s = now_s;
  }
  return !stop_signal || share_done == 1 ||
         fail(error, "stopped at %.1f%%: %s", 100 * share_done, strsignal(stop_signal));
}

Observer progress_begin(Progress *progress, bool quiet) {
  catch_signal(SIGINT);
  catch_signal(SIGTERM);
  catch_signal(SIGHUP);
  double now_s = clock_seconds();
  *progress = (Progress){.visible = !quiet && isatty(STDERR_FILENO), .start_s = now_s, .shown_s = now_s};
  return (Observer){progress, report};
}

void progress_end(const Progress *progress) {
  if (progress->shown)
    fputs("\r\033[K", stderr);
}
