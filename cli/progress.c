#include "cli/progress.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/text.h"

#include <unistd.h>

#define REFRESH_S 0.25
#define LOG_S 60.0

void clear_progress(Progress *progress) {
  if (progress->line_shown)
    fputs("\r\033[K", stderr);
  progress->line_shown = false;
}

// The override that a message starts with does not count: a key without effect has none at any of its values.
static bool is_repeat(Progress *progress, const char *text) {
  const char *rest = strncmp(text, "--set ", strlen("--set ")) == 0 ? strstr(text, ": ") : NULL;
  uint64_t hash = hash_text(rest ? rest : text);
  for (size_t i = 0; i < progress->printed_count; i++)
    if (progress->printed[i] == hash)
      return true;
  if (progress->printed_count < COUNT_OF(progress->printed))
    progress->printed[progress->printed_count++] = hash;
  return false;
}

void print_message(void *context, sectorsim_severity severity, const char *text) {
  Progress *progress = context;
  clear_progress(progress);
  if ((severity == SECTORSIM_WARNING || !progress->quiet) &&
      !(progress->skips_repeats && is_repeat(progress, text)))
    fprintf(stderr, "%s: %s\n", severity == SECTORSIM_WARNING ? "warning" : "note", text);
}

void print_progress(void *context, double share_done) {
  Progress *progress = context;
  double now_s = clock_seconds(), gained = share_done - progress->start_share;
  if (!progress->started || share_done >= 1) { // a sweep's next job starts anew
    clear_progress(progress);
    progress->started = share_done < 1;
    progress->start_share = share_done;
    progress->start_s = progress->shown_s = now_s;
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
