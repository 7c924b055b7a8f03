// The kinds of antenna, and a measured one as the kernels read it.
#pragma once

typedef enum { ANTENNA_3GPP, ANTENNA_ISOTROPIC, ANTENNA_PATTERN } AntennaKind;

enum { PATTERN_STEPS_PER_DEG = 10 };

// A measured antenna's two cuts, as attenuations in dB below its gain.
typedef struct {
  float gain_dbi;
  float deepest_db;                                     // the largest in either of the file's whole cuts
  float horizontal_db[360 * PATTERN_STEPS_PER_DEG + 1]; // by the file's angle, from -180 to 180 degrees
  float vertical_db[180 * PATTERN_STEPS_PER_DEG + 1];   // the front half, from straight up to straight down
} Pattern;
