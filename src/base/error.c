#include "base/error.h"

#include "base/hash.h"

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

static bool repeats_silenced;

void silence_repeats(void) {
  repeats_silenced = true;
}

// The override that a line starts with does not count: a key without effect has none at any of its values.
static bool is_repeat(const char *line) {
  static uint64_t printed[16384];
  static size_t count;
  const char *rest = strncmp(line, "--set ", strlen("--set ")) == 0 ? strstr(line, ": ") : NULL;
  uint64_t hash = hash_text(rest ? rest : line);
  for (size_t i = 0; i < count; i++)
    if (printed[i] == hash)
      return true;
  if (count < COUNT_OF(printed))
    printed[count++] = hash;
  return false;
}

static void print_line(const char *kind, const char *format, va_list arguments) {
  char line[8192];
  vsnprintf(line, sizeof line, format, arguments);
  if (!repeats_silenced || !is_repeat(line))
    fprintf(stderr, "%s%s\n", kind, line);
}

static bool warnings_silenced;

void silence_warnings(void) {
  warnings_silenced = true;
}

void warn(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  if (!warnings_silenced)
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
