// Texts that a command writes together: none takes its name until all are on the disk.
#pragma once

#include "config/scenario.h"

enum { MAX_TEXT_OUTPUTS = 2 };

typedef struct {
  const char *path, *text;
} TextOutput;

// Refuses to write over an input of the scenario, or without `replace` over any file.
bool write_text_outputs(const TextOutput *outputs, size_t count, const Scenario *scenario, bool replace,
                        Error *error);
