// MSI (Planet) antenna files.
#pragma once

#include "base/callbacks.h"
#include "network/antenna_pattern.h"

typedef struct {
  Pattern pattern;
  double frequency_mhz;       // NAN if the file gives none
  double electrical_tilt_deg; // where the front of the vertical cut peaks; positive is down
} AntennaFile;

// `text` comes from read_text_file or decode_text. `name` is for messages.
bool parse_antenna_file(const char *text, const char *name, AntennaFile *file, const Callbacks *callbacks,
                        Error *error);
