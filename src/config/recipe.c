#include "config/recipe.h"

#include "base/hash.h"

#include <stdlib.h>
#include <string.h>

void recipe_free(Recipe *recipe) {
  for (size_t i = 0; i < recipe->file_count; i++) {
    free(recipe->files[i].path);
    free(recipe->files[i].text);
  }
  free(recipe->files);
  free(recipe->config_text);
  free(recipe->config_path);
  *recipe = (Recipe){0};
}

const InputFile *recipe_find(const Recipe *recipe, const char *path) {
  uint64_t hash = hash_text(path);
  for (size_t i = 0; recipe && i < recipe->file_count; i++)
    if (recipe->files[i].path_hash == hash && strcmp(recipe->files[i].path, path) == 0)
      return &recipe->files[i];
  return NULL;
}

bool recipe_add(Recipe *recipe, const char *path, const char *text, Error *error) {
  InputFile *file = (InputFile *)recipe_find(recipe, path);
  if (!file) {
    InputFile *files = realloc(recipe->files, (recipe->file_count + 1) * sizeof *files);
    if (!files)
      return fail(error, "out of host memory while reading %s", path);
    recipe->files = files;
    file = &files[recipe->file_count];
    *file = (InputFile){copy_text(path, error), NULL, hash_text(path)};
    if (!file->path)
      return false;
    recipe->file_count++;
  }
  return !text || file->text || (file->text = copy_text(text, error));
}

const char *recipe_changed_file(const Recipe *a, const Recipe *b) {
  for (size_t i = 0; i < a->file_count; i++) {
    const InputFile *file = &a->files[i], *other = recipe_find(b, file->path);
    if (file->text && other && other->text && strcmp(file->text, other->text) != 0)
      return file->path;
  }
  return NULL;
}
