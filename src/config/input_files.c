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
  char *read = stored && stored->text ? NULL : read_text_file(path, error);
  const char *text = stored && stored->text ? stored->text : read;
  bool added = text && recipe_add(scenario->recipe, path, text, error);
  free(read);
  return added ? recipe_find(scenario->recipe, path)->text : NULL;
}
