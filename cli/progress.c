#include "cli/progress.h"

#include "base/clock.h"
#include "base/text.h"

#include <unistd.h>

#define REFRESH_S 0.25
#define LOG_S 60.0

void clear_progress(Progress *progress) {
  if (progress->line_shown)
    fputs("\r\033[K", stderr);
  progress->line_shown = false;
}

void print_message(void *progress, sectorsim_severity severity, const char *text) {
  clear_progress(progress);
  if (severity == SECTORSIM_WARNING || !((Progress *)progress)->quiet)
    fprintf(stderr, "%s: %s\n", severity == SECTORSIM_WARNING ? "warning" : "note", text);
}

void print_progress(void *context, double share_done) {
  Progress *progress = context;
  double now_s = clock_seconds(), gained = share_done - progress->start_share;
  if (!progress->started || share_done >= 1) { // a sweep's next job starts anew
    clear_progress(progress);
    *progress = (Progress){progress->quiet, share_done < 1, false, share_done, now_s, now_s};
  }
  bool on_terminal = !progress->quiet && isatty(STDERR_FILENO);
  if (now_s - progress->shown_s < (on_terminal ? REFRESH_S : LOG_S) || gained <= 0)
    return;
  ShortText text = textf("%.1f%% done, %s left", 100 * share_done,
                         duration_text((now_s - progress->start_s) * (1 - share_done) / gained).text);
  if (on_terminal)
    fprintf(stderr, "\r%s\033[K", text.text);
  else
    print_message(progress, SECTORSIM_NOTE, text.text);
  progress->line_shown = on_terminal;
  progress->shown_s = now_s;
}
