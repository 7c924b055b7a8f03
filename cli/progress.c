#include "cli/progress.h"

#include "base/clock.h"

#include <unistd.h>

#define REFRESH_S 0.25
#define LOG_S 60.0

static bool report(void *context, double share_done, Error *error) {
  (void)error;
  Progress *progress = context;
  double now_s = clock_seconds(), gained = share_done - progress->start_share;
  if (now_s - progress->shown_s < (progress->on_terminal ? REFRESH_S : LOG_S) || gained <= 0 ||
      share_done >= 1)
    return true;
  ShortText text = textf("%.1f%% done, %s left", 100 * share_done,
                         duration_text((now_s - progress->start_s) * (1 - share_done) / gained).text);
  if (progress->on_terminal)
    fprintf(stderr, "\r%s\033[K", text.text);
  else
    note("%s", text.text);
  progress->shown = progress->on_terminal;
  progress->shown_s = now_s;
  return true;
}

Observer progress_begin(Progress *progress, double start_share, bool quiet) {
  double now_s = clock_seconds();
  *progress = (Progress){.on_terminal = !quiet && isatty(STDERR_FILENO),
                         .start_share = start_share,
                         .start_s = now_s,
                         .shown_s = now_s};
  return (Observer){progress, report};
}

void progress_end(const Progress *progress) {
  if (progress->shown)
    fputs("\r\033[K", stderr);
}
