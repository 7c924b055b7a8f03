// Names and paths that belong to a scenario.
#include "config/read.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct KeptText {
  struct KeptText *next;
  char text[];
};

static char *keep(Scenario *scenario, size_t length, Error *error) {
  struct KeptText *kept = allocate(1, sizeof *kept + length + 1, error);
  if (!kept)
    return NULL;
  kept->next = scenario->texts;
  scenario->texts = kept;
  return kept->text;
}

const char *scenario_keep_text(Scenario *scenario, const char *text, Error *error) {
  char *copy = keep(scenario, strlen(text), error);
  return copy ? memcpy(copy, text, strlen(text) + 1) : NULL;
}

const char *scenario_keep_path(Scenario *scenario, const char *path, const char *beside, Error *error) {
  if (*path == '/')
    return scenario_keep_text(scenario, path, error);
  const char *slash = beside ? strrchr(beside, '/') : NULL;
  int folder_length = slash ? (int)(slash - beside) + 1 : 0;
  char current[4096] = "";
  if (!(slash && *beside == '/') && !getcwd(current, sizeof current)) {
    error_set(error, STATUS_FAILED, "cannot find the current folder: %s", strerror(errno));
    return NULL;
  }
  char *whole = keep(scenario, strlen(current) + 1 + (size_t)folder_length + strlen(path), error);
  if (whole)
    sprintf(whole, "%s%s%.*s%s", current, *current ? "/" : "", folder_length, slash ? beside : "", path);
  return whole;
}

const char *scenario_keep_antenna(Scenario *scenario, const char *antenna, const char *beside, Error *error) {
  bool built_in = false;
  for (const char *const *name = built_in_antennas; *name; name++)
    built_in |= strcmp(antenna, *name) == 0;
  return built_in ? scenario_keep_text(scenario, antenna, error)
                  : scenario_keep_path(scenario, antenna, beside, error);
}

void free_kept_texts(Scenario *scenario) {
  while (scenario->texts) {
    struct KeptText *next = scenario->texts->next;
    free(scenario->texts);
    scenario->texts = next;
  }
}
