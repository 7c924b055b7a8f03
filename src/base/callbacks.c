#include "base/callbacks.h"

#include <stdarg.h>
#include <stdio.h>

void send_message(const Callbacks *callbacks, Severity severity, const char *format, ...) {
  if (!callbacks || !callbacks->message)
    return;
  char text[8192];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  callbacks->message(callbacks->context, severity, text);
}

void send_progress(const Callbacks *callbacks, double share_done) {
  if (callbacks && callbacks->progress)
    callbacks->progress(callbacks->context, share_done);
}

const char *stop_reason(const Callbacks *callbacks) {
  return callbacks && callbacks->stop_reason ? callbacks->stop_reason(callbacks->context) : NULL;
}

bool may_continue(const Callbacks *callbacks, Error *error) {
  const char *reason = stop_reason(callbacks);
  return !reason || fail(error, "stopped: %s", reason);
}
