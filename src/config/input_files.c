// A scenario's files come from those that the library's caller has added, from the input bundle that it is
// rerun from, or else from the disk. Each is copied to its own bundle.
#include "config/scenario.h"

#include "base/binary_text.h"
#include "base/text_file.h"
#include "config/file_formats.h"
#include "config/values.h"
#include "config/workbook.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_PATH_BYTES = 4096 };

static const InputFile *find_in_memory(const Scenario *scenario, const char *path) {
  const InputFile *added = bundle_find(scenario->added_files, path);
  return added ? added : bundle_find(scenario->rerun, path);
}

bool has_wildcard(const char *path) {
  const char *slash = strrchr(path, '/');
  return strpbrk(slash ? slash : path, "*?");
}

bool scenario_has_file(const Scenario *scenario, const char *path) {
  return find_in_memory(scenario, path) || access(path, R_OK) == 0;
}

bool scenario_finds_here(Scenario *scenario, const char *name, Error *error) {
  const char *path = scenario->added_files ? scenario_keep_path(scenario, name, NULL, error) : NULL;
  return (path && bundle_find(scenario->added_files, path)) || access(name, F_OK) == 0;
}

static char *decode_list(const Scenario *scenario, const char *bytes, size_t size, const char *path,
                         const char *key, const char *encoding, Error *error) {
  if (encoding && !is_encoding(encoding)) {
    scenario_blame(scenario, key, error, "is no encoding that iconv knows. `iconv -l` lists them.");
    return NULL;
  }
  bool assumed = false;
  char *text = decode_text_as(bytes, size, encoding, path, &assumed, error);
  if (!text)
    error_append(error, "Or name its encoding in %s.", key);
  else if (assumed)
    warn(
        scenario->callbacks,
        "%s is not Unicode, so its encoding is assumed to be Windows-1252. Set %s to \"WINDOWS-1252\", or to "
        "another such as \"GBK\" or \"WINDOWS-1251\".",
        path, key);
  return text;
}

// How to read a list.
typedef struct {
  const char *encoding_key, *encoding;
  const char *sheet_key, *sheet;
} ListForm;

// `list` is NULL for an antenna file.
static char *read_from_disk(const Scenario *scenario, const char *path, const ListForm *list, Error *error) {
  size_t size;
  char *bytes = read_file_bytes(path, &size, error), *text = NULL;
  if (!bytes)
    return NULL;
  BinaryFormat format = binary_format(bytes, size);
  if (format.kind == BINARY_PAFX && !list)
    text = binary_to_text(bytes, size, error);
  else if (format.kind == BINARY_WORKBOOK && list)
    text = read_workbook(path, list->sheet, list->sheet_key, error);
  else if (format.name)
    error_set(error, STATUS_BAD_INPUT, "%s is %s, which cannot be read as %s. %s", path, format.name,
              list ? "a list" : "an antenna file (MSI, NSMA, PAFX, an Atoll table or .ant)", format.remedy);
  else if (list && list->sheet)
    scenario_blame(scenario, list->sheet_key, error, "needs a workbook, and %s is none.", path);
  else
    text = list ? decode_list(scenario, bytes, size, path, list->encoding_key, list->encoding, error)
                : decode_text(bytes, size, path, error);
  if (text && format.kind == BINARY_WORKBOOK && list && list->encoding)
    warn(scenario->callbacks, "%s has no effect on the workbook %s", list->encoding_key, path);
  free(bytes);
  return text;
}

static const char *read_input(const Scenario *scenario, const char *path, const ListForm *list,
                              Error *error) {
  char sheet_name[MAX_PATH_BYTES + 256]; // one workbook may give several lists
  const char *name = list && list->sheet ? sheet_name : path;
  if (name == sheet_name)
    snprintf(sheet_name, sizeof sheet_name, "%s (sheet %s)", path, list->sheet);
  const InputFile *own = bundle_find(scenario->inputs, name), *stored = find_in_memory(scenario, name);
  if (own && own->text)
    return own->text;
  if (stored && stored->text && list && scenario_overrides(scenario, list->encoding_key))
    warn(scenario->callbacks, "%s has no effect on the stored copy of %s, which is decoded already.",
         list->encoding_key, path);
  char *text =
      stored && stored->text ? copy_text(stored->text, error) : read_from_disk(scenario, path, list, error);
  return text && bundle_add(scenario->inputs, name, text, error) ? text : NULL;
}

const char *scenario_read_list(const Scenario *scenario, const char *path, const char *encoding_key,
                               const char *encoding, Error *error) {
  ShortText sheet_key = textf("%.*s.sheet", (int)strcspn(encoding_key, "."), encoding_key);
  const char *const *sheet = find_value(root_scope(scenario), sheet_key.text).at;
  return read_input(scenario, path,
                    &(ListForm){encoding_key, encoding, sheet ? sheet_key.text : NULL, sheet ? *sheet : NULL},
                    error);
}

const char *scenario_read_antenna(const Scenario *scenario, const char *path, Error *error) {
  return read_input(scenario, path, NULL, error);
}

// Writes the path of the first file that `name` could mean, starting from the folder of `beside`. It looks
// in `inputs`, or without one on the disk.
static bool find_file(char path[MAX_PATH_BYTES], const char *name, const char *beside,
                      const InputBundle *inputs) {
  static const char *const endings[] = {"",     ".msi",  ".pln",  ".MSI", ".PLN", ".adf",
                                        ".ADF", ".pafx", ".PAFX", ".ant", ".ANT"};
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

static bool find_in_folders(char path[MAX_PATH_BYTES], const char *name, const Scenario *scenario,
                            LayoutSettings *list, const InputBundle *inputs) {
  char folder[MAX_PATH_BYTES];
  if (find_file(path, name, list->file, inputs) ||
      (list->antenna_folder &&
       snprintf(folder, sizeof folder, "%s/", list->antenna_folder) < MAX_PATH_BYTES &&
       find_file(path, name, folder, inputs)))
    return true;
  bool found = find_file(path, name, scenario->inputs->config_path, inputs);
  list->has_antenna_beside_config |= found;
  return found;
}

const char *scenario_find_antenna(Scenario *scenario, LayoutSettings *list, const char *name, Error *error) {
  char path[MAX_PATH_BYTES];
  // A stored list's antennas are the stored ones. Another list may use them too, if it brings none of its
  // own.
  const InputBundle *stored = scenario->rerun;
  bool stored_first = bundle_find(stored, list->file) != NULL;
  if (!find_in_folders(path, name, scenario, list, stored_first ? stored : NULL) &&
      !(stored && find_in_folders(path, name, scenario, list, stored_first ? NULL : stored)))
    return NULL;
  const char *kept = scenario_keep_path(scenario, path, NULL, error);
  return kept && bundle_add(scenario->inputs, kept, NULL, error) ? kept : NULL;
}
