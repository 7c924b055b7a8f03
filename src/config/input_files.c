// A scenario's files come from the recipe that it is rerun from, or else from the disk. Each goes into its
// own.
#include "config/scenario.h"

#include "base/text_file.h"

#include <stdlib.h>
#include <unistd.h>

bool scenario_has_file(const Scenario *scenario, const char *path) {
  return recipe_find(scenario->rerun, path) || access(path, R_OK) == 0;
}

const char *scenario_read_file(const Scenario *scenario, const char *path, Error *error) {
  const InputFile *own = recipe_find(scenario->recipe, path), *stored = recipe_find(scenario->rerun, path);
  if (own && own->text)
    return own->text;
  char *text = stored && stored->text ? copy_text(stored->text, error) : read_text_file(path, error);
  if (!text || !recipe_add(scenario->recipe, path, NULL, error)) {
    free(text);
    return NULL;
  }
  return ((InputFile *)recipe_find(scenario->recipe, path))->text = text; // not a copy, as it may be large
}
