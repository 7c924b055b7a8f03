// An antenna file of any format, as the patterns that it holds.
#pragma once

#include "network/antenna_cut.h"

#define TILT_TOLERANCE_DEG 0.5 // half the usual step of a cut

enum { MAX_FILE_PATTERNS = 10000 };

// Its cuts have the angles and signs of an MSI file. What the file does not give is NAN, or empty.
typedef struct {
  char name[256], other_name[256];
  double gain_dbi, frequency_mhz, tilt_deg;
  Cut horizontal, vertical;
} Measurement;

typedef struct {
  const char *path; // for messages
  const Callbacks *callbacks;
  size_t count;
  Measurement *measurements;
} AntennaFile;

// `text` comes from scenario_read_antenna. Free the file whatever the outcome.
bool parse_antenna_file(const char *text, const char *path, AntennaFile *file, const Callbacks *callbacks,
                        Error *error);
void free_antenna_file(AntennaFile *file);

typedef struct {
  const char *name;               // or NULL
  double tilt_deg, frequency_mhz; // the tilt may be NAN
} PatternChoice;

// By name, then by tilt if the patterns still differ in it, then by the nearest frequency. Refuses unless one
// is left. `by_tilt` tells whether the tilt took part.
bool choose_measurement(const AntennaFile *file, PatternChoice choice, size_t *index, bool *by_tilt,
                        Error *error);

// Whether `choice` with the tilt of pattern `index` picks just that one, and it has the frequency of `like`.
bool is_picked_by_tilt(const AntennaFile *file, PatternChoice choice, size_t index, size_t like);
