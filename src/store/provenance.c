#include "store/provenance.h"

#include "base/version.h"

#include <stdlib.h>
#include <sys/stat.h>

static Phrase input_group(size_t index) {
  return phrase("/inputs/%zu", index);
}

void provenance_write(H5File *file, const Recipe *recipe) {
  for (size_t i = 0; i < recipe->file_count; i++) {
    h5_add_group(file, "/inputs");
    h5_add_group(file, input_group(i).text);
    h5_set_text(file, input_group(i).text, "path", recipe->files[i].path);
    if (recipe->files[i].text)
      h5_set_text(file, input_group(i).text, "text", recipe->files[i].text);
  }
  if (recipe->config_path)
    h5_set_text(file, "/run", "config_path", recipe->config_path);
  h5_set_text(file, "/", "config", recipe->config_text);
}

bool provenance_read(H5File *file, Recipe *recipe, Error *error) {
  *recipe = (Recipe){.config_text = h5_get_text(file, "/", "config"),
                     .config_path = h5_get_text(file, "/run", "config_path")};
  bool read = recipe->config_text || refuse(error, "%s holds no config", file->name);
  for (size_t i = 0; read && h5_exists(file, input_group(i).text); i++) {
    char *path = h5_get_text(file, input_group(i).text, "path"),
         *text = h5_get_text(file, input_group(i).text, "text");
    read = path ? recipe_add(recipe, path, text, error)
                : refuse(error, "%s is damaged: %s has no path", file->name, input_group(i).text);
    free(path);
    free(text);
  }
  return read;
}

static bool is_newer(const char *input, const char *output) {
  struct stat a, b;
  return stat(input, &a) == 0 && stat(output, &b) == 0 &&
         (a.st_mtim.tv_sec != b.st_mtim.tv_sec ? a.st_mtim.tv_sec > b.st_mtim.tv_sec
                                               : a.st_mtim.tv_nsec >= b.st_mtim.tv_nsec);
}

// Where the output holds no copy of a file, its date has to do.
static bool has_same_files(const char *output, const Recipe *stored, const Recipe *recipe, Error *error) {
  for (size_t i = 0; i < recipe->file_count; i++) {
    const InputFile *file = &recipe->files[i];
    if (file->text && !recipe_find(stored, file->path) && is_newer(file->path, output))
      return refuse(error, "%s is older than its input %s", output, file->path);
  }
  const char *changed = recipe_changed_file(recipe, stored);
  return !changed || refuse(error, "%s was made before %s changed", output, changed);
}

bool provenance_matches(H5File *file, const Recipe *recipe, Error *error) {
  char *version = h5_get_text(file, "/", "sectorsim_version");
  Recipe stored = {0};
  bool same = ((version && gives_same_results(version)) ||
               refuse(error, "%s is from another version of sectorsim", file->name)) &&
              provenance_read(file, &stored, error) &&
              (strcmp(stored.config_text, recipe->config_text) == 0 ||
               refuse(error, "%s was made with another config", file->name)) &&
              has_same_files(file->name, &stored, recipe, error);
  recipe_free(&stored);
  free(version);
  return same;
}
