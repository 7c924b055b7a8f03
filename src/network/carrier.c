#include "network/carrier.h"

#define FR2_START_GHZ 24.25 // TS 38.104 Table 5.1-1

enum { LTE_RANGE = 0 };

typedef struct {
  int frequency_range;
  double bandwidth_mhz;
  int subcarrier_khz;
  uint32_t rbs;
} Channel;

static const Channel channels[] = {
#include "data/resource_blocks.inc"
};

uint32_t lte_resource_blocks(double bandwidth_mhz) {
  for (const Channel *channel = channels; channel < channels + COUNT_OF(channels); channel++)
    if (channel->frequency_range == LTE_RANGE && channel->bandwidth_mhz == bandwidth_mhz)
      return channel->rbs;
  return 0;
}

bool count_resource_blocks(const Scenario *scenario, uint32_t *rbs, Error *error) {
  const CarrierSettings *carrier = &scenario->carrier;
  bool lte = carrier->technology == TECHNOLOGY_LTE;
  if (lte && carrier->subcarrier_khz != LTE_SUBCARRIER_KHZ)
    return refuse_key(scenario, "carrier.subcarrier_khz", error,
                      "clashes with carrier.technology = \"lte\", which has %d kHz.", LTE_SUBCARRIER_KHZ);
  if (carrier->resource_blocks > 0) {
    *rbs = (uint32_t)carrier->resource_blocks;
    return true;
  }
  int range = carrier->frequency_ghz >= FR2_START_GHZ ? 2 : 1;
  ShortText legal = {""};
  *rbs = 0;
  for (const Channel *channel = channels; channel < channels + COUNT_OF(channels); channel++) {
    if (channel->subcarrier_khz != carrier->subcarrier_khz || (channel->frequency_range == LTE_RANGE) != lte)
      continue;
    text_append(&legal, "%g, ", channel->bandwidth_mhz);
    if (channel->bandwidth_mhz == carrier->bandwidth_mhz && (!*rbs || channel->frequency_range == range))
      *rbs = channel->rbs;
  }
  if (!legal.text[0])
    return refuse_key(scenario, "carrier.subcarrier_khz", error,
                      "needs carrier.resource_blocks: the built-in channels have 15, 30, 60 or 120 kHz.");
  return *rbs || refuse_key(scenario, "carrier.bandwidth_mhz", error,
                            "is no %s channel at carrier.subcarrier_khz = %d (%s). It must be one of %sor "
                            "else give carrier.resource_blocks.",
                            lte ? "LTE" : "3GPP", (int)carrier->subcarrier_khz,
                            scenario_origin(scenario, "carrier.subcarrier_khz").text, legal.text);
}

double channel_bandwidth_hz(const CarrierSettings *carrier) {
  if (carrier->resource_blocks <= 0)
    return 1e6 * carrier->bandwidth_mhz;
  for (const Channel *channel = channels; channel < channels + COUNT_OF(channels); channel++)
    if (channel->subcarrier_khz == carrier->subcarrier_khz && channel->rbs == carrier->resource_blocks)
      return 1e6 * channel->bandwidth_mhz;
  return (double)carrier->resource_blocks * rb_bandwidth_hz(carrier);
}
