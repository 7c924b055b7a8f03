#include "network/receivers.h"

#include "network/antenna_file.h"

#include <stdlib.h>

#define FARTHEST_RECEIVER_M 2e6

ShortText receiver_label(const Scenario *scenario, size_t index) {
  const char *name = ((const ReceiverSettings *)scenario->receivers.items)[index].name;
  return name ? textf("%s", name) : textf("receiver %zu", index);
}

ShortText receiver_origin(const Scenario *scenario, size_t index) {
  return textf("%s: receivers[%zu]", scenario_origin(scenario, textf("receivers.[%zu]", index).text).text,
               index);
}

static bool locate(ReceiverSettings *receiver, const Layout *layout, const char *origin, Error *error) {
  Projected place = {receiver->x_m, receiver->y_m, 0};
  if (isnan(receiver->x_m + receiver->y_m)) {
    if (isnan(receiver->latitude_deg + receiver->longitude_deg))
      return refuse(error, "%s needs x_m and y_m, or latitude_deg and longitude_deg.", origin);
    if (!layout->projection.known)
      return refuse(error,
                    "%s is given in degrees, which needs a sector list in degrees or layout.origin_deg. Or "
                    "give x_m and y_m.",
                    origin);
    place = project(&layout->projection, (Geographic){receiver->latitude_deg, receiver->longitude_deg});
  }
  receiver->east_m = place.x_m;
  receiver->north_m = place.y_m;
  receiver->true_north_deg = place.true_north_deg;
  return fmax(fabs(place.x_m - layout->sectors->x_m), fabs(place.y_m - layout->sectors->y_m)) <=
             FARTHEST_RECEIVER_M ||
         refuse(error, "%s is over %g km from the network. Check its position.", origin,
                FARTHEST_RECEIVER_M / 1e3);
}

static bool read_pattern(Pattern *pattern, const ReceiverSettings *receiver, const Scenario *scenario,
                         const char *origin, Error *error) {
  double frequency_ghz =
      isnan(receiver->frequency_ghz) ? scenario->carrier.frequency_ghz : receiver->frequency_ghz;
  const char *text = scenario_read_antenna(scenario, receiver->antenna, error);
  AntennaFile file = {0};
  size_t index = 0;
  bool read =
      text && parse_antenna_file(text, receiver->antenna, &file, scenario->callbacks, error) &&
      choose_measurement(
          &file, (PatternChoice){receiver->pattern_name, receiver->pattern_tilt_deg, 1e3 * frequency_ghz},
          &index, &(bool){false}, error);
  if (read) {
    const Measurement *measured = &file.measurements[index];
    double gain_dbi = isnan(receiver->gain_dbi) ? measured->gain_dbi : receiver->gain_dbi;
    read = !isnan(gain_dbi) || refuse(error, "%s needs gain_dbi, as %s holds no gain.", origin, file.path);
    if (read)
      build_pattern(pattern, gain_dbi, &measured->horizontal, &measured->vertical);
  }
  free_antenna_file(&file);
  return read;
}

bool place_receivers(ReceiverPatterns *patterns, const Layout *layout, Scenario *scenario, Error *error) {
  ReceiverSettings *receivers = scenario->receivers.items;
  for (size_t i = 0; i < scenario->receivers.count; i++)
    receivers[i].pattern = *receivers[i].antenna == '/' ? patterns->count++ : 0;
  bool placed = (patterns->items = allocate(patterns->count, sizeof(Pattern), error));
  for (size_t i = 0; placed && i < scenario->receivers.count; i++) {
    ShortText origin = receiver_origin(scenario, i);
    placed = locate(&receivers[i], layout, origin.text, error) &&
             (*receivers[i].antenna != '/' || read_pattern(&patterns->items[receivers[i].pattern],
                                                           &receivers[i], scenario, origin.text, error));
  }
  return placed;
}
