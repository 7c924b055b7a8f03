#include "network/bands.h"

#include <math.h>

typedef struct {
  int64_t first_earfcn, last_earfcn;
  double first_mhz;
  int band;
} Downlink;

static const Downlink downlinks[] = {
#include "data/earfcn_bands.inc"
};

static const struct {
  int band;
  double low_mhz, high_mhz;
} uplinks[] = {
#include "data/uplink_bands.inc"
};

static const Downlink *find_downlink(int band) {
  for (size_t i = 0; i < COUNT_OF(downlinks); i++)
    if (downlinks[i].band == band)
      return &downlinks[i];
  return NULL;
}

// TS 36.101 clause 5.7.3, in whole steps of 100 kHz so that the result is the nearest double.
static double channel_mhz(const Downlink *downlink, int64_t earfcn) {
  return (round(10 * downlink->first_mhz) + (double)(earfcn - downlink->first_earfcn)) / 10;
}

int earfcn_band(int64_t earfcn) {
  for (size_t i = 0; i < COUNT_OF(downlinks); i++)
    if (earfcn >= downlinks[i].first_earfcn && earfcn <= downlinks[i].last_earfcn)
      return downlinks[i].band;
  return 0;
}

double earfcn_mhz(int64_t earfcn) {
  const Downlink *downlink = find_downlink(earfcn_band(earfcn));
  return downlink ? channel_mhz(downlink, earfcn) : NAN;
}

// TS 38.104 Table 5.4.2.1-1, in kHz.
double nrarfcn_mhz(int64_t nrarfcn) {
  int64_t khz = nrarfcn < 600000    ? 5 * nrarfcn
                : nrarfcn < 2016667 ? 3000000 + 15 * (nrarfcn - 600000)
                                    : 24250080 + 60 * (nrarfcn - 2016667);
  return (double)khz / 1e3;
}

double band_middle_mhz(int band) {
  const Downlink *downlink = find_downlink(band);
  return downlink ? channel_mhz(downlink, (downlink->first_earfcn + downlink->last_earfcn + 1) / 2) : NAN;
}

bool band_holds(int band, double downlink_mhz) {
  const Downlink *downlink = find_downlink(band);
  return downlink && downlink_mhz >= downlink->first_mhz &&
         downlink_mhz <= channel_mhz(downlink, downlink->last_earfcn + 1);
}

// A channel lies as far above the start of the uplink as of the downlink: TS 36.101 Table 5.7.4-1.
double paired_uplink_mhz(int band, double downlink_mhz) {
  const Downlink *downlink = find_downlink(band);
  for (size_t i = 0; downlink && i < COUNT_OF(uplinks); i++)
    if (uplinks[i].band == band) {
      double uplink_mhz = round(1e3 * (uplinks[i].low_mhz + downlink_mhz - downlink->first_mhz)) / 1e3;
      return uplink_mhz < uplinks[i].high_mhz ? uplink_mhz : NAN;
    }
  return downlink_mhz;
}

int first_paired_band(double downlink_mhz) {
  for (size_t i = 0; i < COUNT_OF(uplinks); i++)
    if (band_holds(uplinks[i].band, downlink_mhz) && !isnan(paired_uplink_mhz(uplinks[i].band, downlink_mhz)))
      return uplinks[i].band;
  return 0;
}
