// Channel numbers and operating bands. An unknown frequency is NAN, and an unknown band 0.
#pragma once

#include "base/error.h"

double earfcn_mhz(int64_t earfcn); // of the downlink
double nrarfcn_mhz(int64_t nrarfcn);
int earfcn_band(int64_t earfcn);

// Of a band's downlink.
double band_middle_mhz(int band);
bool band_holds(int band, double downlink_mhz);

// The same frequency in a TDD band, and NAN where the downlink has no uplink.
double paired_uplink_mhz(int band, double downlink_mhz);
// The first band with a separate uplink for that downlink.
int first_paired_band(double downlink_mhz);
