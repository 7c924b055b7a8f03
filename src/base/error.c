#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void error_set(Error *error, Status status, const char *format, ...) {
  if (error->status != STATUS_OK)
    return;
  error->status = status;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
}

bool error_pass(Error *error, const Error *cause) {
  if (error->status == STATUS_OK && cause->status != STATUS_OK)
    *error = *cause;
  return cause->status == STATUS_OK;
}

void error_append(Error *error, const char *format, ...) {
  char sentence[sizeof error->message];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(sentence, sizeof sentence, format, arguments);
  va_end(arguments);
  size_t length = strlen(error->message);
  bool ended = !length || strchr(".?", error->message[length - 1]);
  snprintf(error->message + length, sizeof error->message - length, "%s %s", ended ? "" : ".", sentence);
}

void *allocate(size_t count, size_t size, Error *error) {
  void *memory = calloc(count ? count : 1, size ? size : 1);
  if (!memory)
    error_set(error, STATUS_FAILED, "out of host memory: could not allocate %.1f MiB",
              (double)count * (double)size / 0x1p20);
  return memory;
}

char *copy_text(const char *text, Error *error) {
  size_t size = strlen(text) + 1;
  char *copy = allocate(size, 1, error);
  return copy ? memcpy(copy, text, size) : NULL;
}
