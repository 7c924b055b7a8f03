#include "config/input_bundle.h"

#include "base/hash.h"

#include <stdlib.h>
#include <string.h>

void bundle_free(InputBundle *inputs) {
  for (size_t i = 0; i < inputs->file_count; i++) {
    free(inputs->files[i].path);
    free(inputs->files[i].text);
  }
  free(inputs->files);
  free(inputs->config_text);
  free(inputs->config_path);
  *inputs = (InputBundle){0};
}

const InputFile *bundle_find(const InputBundle *inputs, const char *path) {
  uint64_t hash = hash_text(path);
  for (size_t i = 0; inputs && i < inputs->file_count; i++)
    if (inputs->files[i].path_hash == hash && strcmp(inputs->files[i].path, path) == 0)
      return &inputs->files[i];
  return NULL;
}

static InputFile *add_path(InputBundle *inputs, const char *path, Error *error) {
  InputFile *files = realloc(inputs->files, (inputs->file_count + 1) * sizeof *files);
  if (!files) {
    error_set(error, STATUS_FAILED, "out of host memory while reading %s", path);
    return NULL;
  }
  inputs->files = files;
  files[inputs->file_count] = (InputFile){copy_text(path, error), NULL, hash_text(path)};
  return files[inputs->file_count].path ? &files[inputs->file_count++] : NULL;
}

bool bundle_add(InputBundle *inputs, const char *path, char *text, Error *error) {
  InputFile *file = (InputFile *)bundle_find(inputs, path);
  file = file ? file : add_path(inputs, path, error);
  if (file && text && !file->text) {
    InputFile read = {file->path, text, file->path_hash};
    *file = inputs->files[inputs->text_count];
    inputs->files[inputs->text_count++] = read;
  } else {
    free(text);
  }
  return file != NULL;
}

bool bundle_replace(InputBundle *inputs, const char *path, char *text, Error *error) {
  InputFile *file = (InputFile *)bundle_find(inputs, path);
  if (!file || !file->text)
    return bundle_add(inputs, path, text, error);
  free(file->text);
  file->text = text;
  return true;
}

const char *bundle_changed_file(const InputBundle *a, const InputBundle *b) {
  for (size_t i = 0; i < a->file_count; i++) {
    const InputFile *file = &a->files[i], *other = bundle_find(b, file->path);
    if (file->text && other && other->text && strcmp(file->text, other->text) != 0)
      return file->path;
  }
  return NULL;
}
