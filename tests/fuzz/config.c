// The input is a config file. Each line after a form feed, if there is one, is an argument of --set.
#include "config/scenario.h"
#include "fuzz.h"

#include <string.h>
#include <unistd.h>

enum { MAX_OVERRIDES = 8 };

// One nameless file serves every input, so a crash leaves nothing behind.
static ShortText write_temporary(const char *bytes, size_t size) {
  static FILE *file;
  file = file ? file : tmpfile();
  require(file && ftruncate(fileno(file), 0) == 0 && pwrite(fileno(file), bytes, size, 0) == (ssize_t)size);
  return textf("/dev/fd/%d", fileno(file));
}

static void print_and_discard(const Scenario *scenario) {
  char *text = NULL;
  size_t size = 0;
  FILE *out = open_memstream(&text, &size);
  require(out);
  scenario_print(scenario, out);
  fclose(out);
  free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Error error = {0};
  char *input = allocate(size + 1, 1, &error);
  require(input);
  char *tail = memchr(memcpy(input, data, size), '\f', size);
  ShortText path = write_temporary(input, tail ? (size_t)(tail - input) : size);
  const char *overrides[MAX_OVERRIDES];
  size_t count = 0;
  for (char *line = tail ? strtok(tail + 1, "\n") : NULL; line && count < MAX_OVERRIDES;
       line = strtok(NULL, "\n"))
    overrides[count++] = line;

  Scenario scenario;
  bool loaded = scenario_load(&scenario, &(ConfigSource){path.text, NULL, overrides, count}, &error);
  require_explained(loaded, &error);
  if (loaded)
    print_and_discard(&scenario);
  scenario_free(&scenario);
  free(input);
  return 0;
}
