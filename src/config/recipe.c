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

static InputFile *add_path(Recipe *recipe, const char *path, Error *error) {
  InputFile *files = realloc(recipe->files, (recipe->file_count + 1) * sizeof *files);
  if (!files) {
    error_set(error, STATUS_FAILED, "out of host memory while reading %s", path);
    return NULL;
  }
  recipe->files = files;
  files[recipe->file_count] = (InputFile){copy_text(path, error), NULL, hash_text(path)};
  return files[recipe->file_count].path ? &files[recipe->file_count++] : NULL;
}

bool recipe_add(Recipe *recipe, const char *path, char *text, Error *error) {
  InputFile *file = (InputFile *)recipe_find(recipe, path);
  file = file ? file : add_path(recipe, path, error);
  if (file && text && !file->text) {
    InputFile read = {file->path, text, file->path_hash};
    *file = recipe->files[recipe->text_count];
    recipe->files[recipe->text_count++] = read;
  } else {
    free(text);
  }
  return file != NULL;
}

const char *recipe_changed_file(const Recipe *a, const Recipe *b) {
  for (size_t i = 0; i < a->file_count; i++) {
    const InputFile *file = &a->files[i], *other = recipe_find(b, file->path);
    if (file->text && other && other->text && strcmp(file->text, other->text) != 0)
      return file->path;
  }
  return NULL;
}
