// What a sector list says of the run's carrier: its frequency in the run's direction, and whether it is LTE.
#include "network/bands.h"
#include "network/carrier.h"
#include "network/list_carriers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SAME_FREQUENCY 0.01
#define FARTHEST_ADJACENT_WIDTHS 3 // between the middles, as the neighbour may be five times as wide

typedef struct {
  int number;
  bool is_lte;
} Band;

// As in 3, B3, Band 3, LTE B3 and n3.
static Band listed_band(const Carriers *carriers, const ListFile *list) {
  ShortText plain = plain_header(carriers->band.first.text);
  size_t letters = strcspn(plain.text, "0123456789"), digits = strspn(plain.text + letters, "0123456789");
  bool lte = has_word("b lte lteb lteband eutra eutraband", plain.text, letters);
  if (carriers->band.other_line || !digits || digits > 3 || plain.text[letters + digits] ||
      (letters && !lte && !has_word("band n nr nrn nrband", plain.text, letters)))
    return (Band){0, false};
  int number = (int)strtol(plain.text + letters, NULL, 10);
  lte |= *plain.text != 'n' && has_stem(plain_column(list, COLUMN_BAND).text, "lte eutra");
  return isnan(band_middle_mhz(number)) ? (Band){0, false} : (Band){number, lte};
}

static bool is_lte(const Carriers *carriers, RowCarrier carrier, Band band) {
  ShortText plain = plain_header(carriers->technology.first.text);
  if (carrier.earfcn >= 0 || carrier.nrarfcn >= 0)
    return carrier.earfcn >= 0;
  if (!*plain.text)
    return band.is_lte;
  return !carriers->technology.other_line && has_stem(plain.text, "lte 4g eutra") &&
         !has_stem(plain.text, "nr 5g");
}

static void adopt_lte(const ListFile *list, Scenario *scenario) {
  CarrierSettings *carrier = &scenario->carrier;
  if (carrier->technology >= 0 || carrier->resource_blocks > 0)
    return;
  uint32_t rbs = lte_resource_blocks(carrier->bandwidth_mhz), nr_rbs = 0;
  bool spaced = carrier->subcarrier_khz == LTE_SUBCARRIER_KHZ;
  if (!rbs || (!spaced && scenario_gives(scenario, "carrier.subcarrier_khz"))) {
    warn(scenario->callbacks,
         "%s lists LTE sectors, but LTE has no channel of %g MHz at %d kHz, so they get NR's count of RBs. "
         "Set "
         "carrier.technology to \"nr\" or \"lte\".",
         list->table.path, carrier->bandwidth_mhz, (int)carrier->subcarrier_khz);
    return;
  }
  if (spaced && count_resource_blocks(scenario, &nr_rbs, &(Error){0}) && nr_rbs == rbs)
    return;
  carrier->technology = TECHNOLOGY_LTE;
  carrier->subcarrier_khz = LTE_SUBCARRIER_KHZ;
  scenario->correction = "the RB count of an LTE list";
  note(scenario->callbacks, "%s: carrier.technology is \"lte\", as in the list: %u RBs in %s%g MHz.",
       list->table.path, rbs, scenario_gives(scenario, "carrier.bandwidth_mhz") ? "" : "the default ",
       carrier->bandwidth_mhz);
}

static double to_ghz(double frequency_mhz) {
  return round(frequency_mhz * 1e6) / 1e9;
}

static bool is_near(double given_ghz, double listed_mhz) {
  return fabs(given_ghz / to_ghz(listed_mhz) - 1) <= SAME_FREQUENCY;
}

// The downlink's own where the list does not tell of another.
static double find_uplink_mhz(const ListFile *list, int band, double downlink_mhz) {
  const Scenario *scenario = list->scenario;
  int likely = band ? band : first_paired_band(downlink_mhz);
  double uplink_mhz = paired_uplink_mhz(likely, downlink_mhz);
  if (isnan(uplink_mhz))
    warn(scenario->callbacks,
         "%s: band %d has no uplink for its downlink at %.9g MHz, which is taken instead.", list->table.path,
         band, downlink_mhz);
  else if (!band && likely &&
           is_near(scenario_gives(scenario, "carrier.frequency_ghz") ? scenario->carrier.frequency_ghz
                                                                     : to_ghz(downlink_mhz),
                   downlink_mhz))
    warn(scenario->callbacks,
         "%s gives no band, so the uplink runs at the listed %.9g MHz. In band %d it would be at %.9g MHz: "
         "for "
         "that, add a band column, or set layout.carrier_mhz = %.9g and carrier.frequency_ghz = %.9g.",
         list->table.path, downlink_mhz, likely, uplink_mhz, downlink_mhz, to_ghz(uplink_mhz));
  return band && !isnan(uplink_mhz) ? uplink_mhz : downlink_mhz;
}

static bool adopt_frequency(const Carriers *carriers, const ListFile *list, RowCarrier carrier, int band,
                            Scenario *scenario, Error *error) {
  const char *path = list->table.path;
  double listed_mhz = carrier.frequency_mhz, given_ghz = scenario->carrier.frequency_ghz;
  double run_mhz = scenario->direction == UPLINK ? find_uplink_mhz(list, band, listed_mhz) : listed_mhz;
  ShortText listed = spell_carrier(carrier);
  if (run_mhz != listed_mhz &&
      (!scenario_gives(scenario, "carrier.frequency_ghz") || is_near(given_ghz, run_mhz)))
    scenario->carrier.downlink_ghz = to_ghz(listed_mhz);
  if (run_mhz != listed_mhz)
    text_append(&listed, ", whose uplink in band %d is at %.9g MHz", band, run_mhz);
  if (!scenario_gives(scenario, "carrier.frequency_ghz")) {
    scenario->carrier.frequency_ghz = to_ghz(run_mhz);
    if (run_mhz != listed_mhz)
      scenario->correction = "the frequency of an FDD uplink";
    note(scenario->callbacks, "%s: carrier.frequency_ghz is %s, as the list is at %s.%s", path,
         number_text(to_ghz(run_mhz)).text, listed.text,
         scenario_gives(scenario, "carrier") || scenario->carrier.technology == TECHNOLOGY_LTE
             ? ""
             : " The bandwidth and subcarrier spacing are the defaults, not the list's; for LTE, set "
               "carrier.technology = \"lte\".");
    return true;
  }
  if (is_near(given_ghz, run_mhz))
    return true;
  if (!carriers->key && carriers->kept.count && !is_near(given_ghz, listed_mhz))
    return refuse_key(scenario, "carrier.frequency_ghz", error,
                      "clashes with %s, which is at %s. Remove the key to take the list's frequency, or add "
                      "layout.carrier_mhz = %.9g to move these sectors to yours.",
                      path, listed.text, listed_mhz);
  warn(scenario->callbacks, "%s: the sectors at %s%s are simulated at carrier.frequency_ghz = %s.", path,
       listed.text, run_mhz != listed_mhz ? "," : "", number_text(given_ghz).text);
  return true;
}

bool adopt_carrier(const Carriers *carriers, const ListFile *list, Scenario *scenario, Error *error) {
  Band band = listed_band(carriers, list);
  RowCarrier carrier =
      carriers->kept.count ? carriers->kept.entries[0].carrier : (RowCarrier){NAN, -1, -1, NAN};
  if (is_lte(carriers, carrier, band))
    adopt_lte(list, scenario);
  if (!carriers->kept.count && band.number) {
    double given_mhz = 1e3 * scenario->carrier.frequency_ghz;
    bool given = scenario_gives(scenario, "carrier.frequency_ghz");
    carrier.frequency_mhz = given ? given_mhz : band_middle_mhz(band.number);
    double middle_mhz = band_middle_mhz(band.number);
    if (given && scenario->direction == UPLINK &&
        is_near(given_mhz / 1e3, paired_uplink_mhz(band.number, middle_mhz)))
      carrier.frequency_mhz = middle_mhz; // as the resolved config has it
    else if (given && !band_holds(band.number, given_mhz))
      return true;
    if (!given) {
      scenario->correction = "the frequency of a list that gives only its band";
      warn(scenario->callbacks,
           "%s gives band %d but no carrier, so the middle of the band is taken. Set "
           "carrier.frequency_ghz, or layout.columns.band = \"none\".",
           list->table.path, band.number);
    }
  }
  int number = carrier.earfcn >= 0                              ? earfcn_band(carrier.earfcn)
               : band_holds(band.number, carrier.frequency_mhz) ? band.number
                                                                : 0;
  return isnan(carrier.frequency_mhz) || adopt_frequency(carriers, list, carrier, number, scenario, error);
}

void compare_carrier(const Carriers *carriers, const ListFile *list) {
  const Scenario *scenario = list->scenario;
  const CarrierSettings *own = &scenario->carrier;
  if (!carriers->kept.count || !isnan(scenario->second_network.acir_db))
    return;
  RowCarrier listed = carriers->kept.entries[0].carrier;
  double own_mhz = 1e3 * (own->downlink_ghz > 0 ? own->downlink_ghz : own->frequency_ghz),
         widths = fabs(listed.frequency_mhz - own_mhz) * 1e6 / channel_bandwidth_hz(own);
  if (widths < 0.5 || widths > FARTHEST_ADJACENT_WIDTHS)
    warn(scenario->callbacks,
         "%s is at %s, %s the first network's channel at %.9g MHz, but is isolated as the adjacent channel "
         "is. "
         "Set second_network.acir_db%s.",
         list->table.path, spell_carrier(listed).text, widths < 0.5 ? "in" : "far from", own_mhz,
         widths < 0.5 ? ", to 0 for the same channel" : "");
}
