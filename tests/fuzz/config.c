// The input is a config file. Each line after a form feed, if there is one, is an argument of --set.
#include "base/text_file.h"
#include "config/scenario.h"
#include "fuzz.h"

#include <string.h>

enum { MAX_OVERRIDES = 8 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Error error = {0};
  char *input = allocate(size + 1, 1, &error);
  require(input);
  char *tail = memchr(memcpy(input, data, size), '\f', size);
  char *text = decode_text(input, tail ? (size_t)(tail - input) : size, "fuzz.cfg", &error);
  const char *overrides[MAX_OVERRIDES];
  size_t count = 0;
  for (char *line = tail ? strtok(tail + 1, "\n") : NULL; line && count < MAX_OVERRIDES;
       line = strtok(NULL, "\n"))
    overrides[count++] = line;

  Scenario scenario = {0};
  bool loaded =
      text &&
      scenario_load(&scenario, &(ConfigSource){"fuzz.cfg", text, NULL, overrides, count, NULL}, NULL, &error);
  require_explained(loaded, &error);
  if (loaded)
    free(scenario_text(&scenario, &error));
  scenario_free(&scenario);
  free(text);
  free(input);
  return 0;
}
