// The kinds of antenna, and a measured one as the kernels read it.
#pragma once

typedef enum { ANTENNA_3GPP, ANTENNA_ISOTROPIC, ANTENNA_PATTERN, ANTENNA_TR36814 } AntennaKind;

enum { PATTERN_STEPS_PER_DEG = 10 };

// A measured antenna's two cuts, as attenuations in dB below its gain.
typedef struct {
  float gain_dbi;
  float deepest_db; // the largest in either of the file's whole cuts
  float shared_db;  // the loss where the cuts cross, which both of them hold
  float least_db;   // 0, unless a row of the file rises above the gain
  float plane_deg;  // the file's horizontal angle at which the vertical cut stands
  float horizontal_db[360 * PATTERN_STEPS_PER_DEG + 1]; // by the file's angle, from -180 to 180 degrees
  float vertical_db[180 * PATTERN_STEPS_PER_DEG + 1];   // the front half, from straight up to straight down
  float rear_db[180 * PATTERN_STEPS_PER_DEG + 1];       // what the back half adds to it, straight behind
} Pattern;
