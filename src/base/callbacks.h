// How the library reaches its caller. A NULL Callbacks, or a NULL member, does nothing.
#pragma once

#include "base/error.h"

typedef enum { SEVERITY_NOTE, SEVERITY_WARNING } Severity;

typedef struct {
  void *context;
  void (*message)(void *context, Severity severity, const char *text);
  void (*progress)(void *context, double share_done);
  const char *(*stop_reason)(void *context); // NULL to go on
  // Tries an existing HDF5 file before this process reads it.
  bool (*screen_output)(const char *path, Error *error);
} Callbacks;

void send_message(const Callbacks *callbacks, Severity severity, const char *format, ...) PRINTF_LIKE(3);
#define warn(callbacks, ...) send_message(callbacks, SEVERITY_WARNING, __VA_ARGS__)
#define note(callbacks, ...) send_message(callbacks, SEVERITY_NOTE, __VA_ARGS__)

void send_progress(const Callbacks *callbacks, double share_done);
const char *stop_reason(const Callbacks *callbacks);
// False, with the reason, if the caller wants the work stopped.
bool may_continue(const Callbacks *callbacks, Error *error);
