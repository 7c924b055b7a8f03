// A scenario's files come from the input bundle that it is rerun from, or else from the disk. Each is added
// to its own bundle.
#include "config/scenario.h"

#include "base/text_file.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_PATH_BYTES = 4096 };

bool scenario_has_file(const Scenario *scenario, const char *path) {
  return bundle_find(scenario->rerun, path) || access(path, R_OK) == 0;
}

const char *scenario_read_file(const Scenario *scenario, const char *path, Error *error) {
  const InputFile *own = bundle_find(scenario->inputs, path), *stored = bundle_find(scenario->rerun, path);
  if (own && own->text)
    return own->text;
  char *text = stored && stored->text ? copy_text(stored->text, error) : read_text_file(path, error);
  return text && bundle_add(scenario->inputs, path, text, error) ? text : NULL;
}

// Writes the path of the first file that `name` could mean, starting from the folder of `beside`. It looks
// in `inputs`, or without one on the disk.
static bool find_file(char path[MAX_PATH_BYTES], const char *name, const char *beside,
                      const InputBundle *inputs) {
  static const char *const endings[] = {"", ".msi", ".pln", ".MSI", ".PLN"};
  const char *slash = beside && *name != '/' ? strrchr(beside, '/') : NULL;
  int folder_length = slash ? (int)(slash - beside) + 1 : 0;
  for (size_t i = 0; i < COUNT_OF(endings); i++) {
    if (snprintf(path, MAX_PATH_BYTES, "%.*s%s%s", folder_length, slash ? beside : "", name, endings[i]) >=
        MAX_PATH_BYTES)
      return false;
    for (char *backslash = path + folder_length; (backslash = strchr(backslash, '\\'));)
      *backslash = '/';
    struct stat status;
    if (inputs ? bundle_find(inputs, path) != NULL : stat(path, &status) == 0 && S_ISREG(status.st_mode))
      return true;
  }
  return false;
}

static bool find_beside_either(char path[MAX_PATH_BYTES], const char *name, const Scenario *scenario,
                               const InputBundle *inputs) {
  return find_file(path, name, scenario->layout.file, inputs) ||
         find_file(path, name, scenario->inputs->config_path, inputs);
}

const char *scenario_find_antenna(Scenario *scenario, const char *name, Error *error) {
  char path[MAX_PATH_BYTES];
  // A stored list's antennas are the stored ones. Another list may use them too, if it brings none of its
  // own.
  const InputBundle *stored = scenario->rerun;
  bool stored_first = bundle_find(stored, scenario->layout.file) != NULL;
  if (!find_beside_either(path, name, scenario, stored_first ? stored : NULL) &&
      !(stored && find_beside_either(path, name, scenario, stored_first ? NULL : stored)))
    return NULL;
  const char *kept = scenario_keep_path(scenario, path, NULL, error);
  return kept && bundle_add(scenario->inputs, kept, NULL, error) ? kept : NULL;
}
