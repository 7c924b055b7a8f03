// Takes the place of this folder in a build without nvcc.
#include "engine/backend.h"

const Backend *gpu_backend(const char *name) {
  (void)name;
  return NULL;
}

const char *const gpu_backend_absence = "this binary was built without nvcc";

int gpu_count(void) {
  return 0;
}
