// What the libFuzzer targets share. Beyond surviving the sanitizers, a reader must either refuse with a
// message or return values that the model can use.
#pragma once

#include "base/error.h"

#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// libFuzzer prints the stack, and so the line.
static inline void require(bool holds) {
  if (!holds)
    abort();
}

static inline void require_explained(bool succeeded, const Error *error) {
  require(succeeded ? error->status == STATUS_OK : error->status == STATUS_BAD_INPUT && error->message[0]);
}
