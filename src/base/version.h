#pragma once

#include <stdbool.h>
#include <string.h>

#define SECTORSIM_VERSION "0.3.0"
#define FORMAT_VERSION 1

// Whether that version's work is wrong for a job that has a Scenario.correction.
static inline bool lacks_corrections(const char *version) {
  return strcmp(version, "0.2.0") == 0 || strcmp(version, "0.1.0") == 0;
}

// Whether that version's work may be resumed: a change to every job's results must end the list.
static inline bool gives_same_results(const char *version) {
  return strcmp(version, SECTORSIM_VERSION) == 0 || lacks_corrections(version);
}
