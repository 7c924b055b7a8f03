#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void error_set(Error *error, Status status, const char *format, ...) {
  if (error->status != STATUS_OK)
    return;
  error->status = status;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
}

void *allocate(size_t count, size_t size, Error *error) {
  void *memory = calloc(count ? count : 1, size ? size : 1);
  if (!memory)
    error_set(error, STATUS_FAILED, "out of host memory: could not allocate %.1f MiB",
              (double)count * (double)size / 0x1p20);
  return memory;
}

static void print_line(const char *kind, const char *format, va_list arguments) {
  fputs(kind, stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
}

void warn(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print_line("warning: ", format, arguments);
  va_end(arguments);
}

static bool notes_silenced;

void silence_notes(bool silenced) {
  notes_silenced = silenced;
}

void note(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  if (!notes_silenced)
    print_line("note: ", format, arguments);
  va_end(arguments);
}
