#include "network/layout_steps.h"

size_t count_second_sectors(const Scenario *scenario, size_t own_sectors) {
  const SecondNetworkSettings *second = &scenario->second_network;
  return second->layout == SECOND_NONE ? 0
         : has_second_list(scenario)   ? second->list.sectors.count
                                       : own_sectors;
}

void join_second_network(SectorSettings *sector, const SecondNetworkSettings *settings) {
  sector->power_dbm = isnan(settings->power_dbm) ? sector->power_dbm : settings->power_dbm;
  sector->power_is_eirp &= isnan(settings->power_dbm) != 0;
  sector->state = SWITCHED_ON;
}

// By default to a corner of the first site's hexagon: the uncoordinated case of TR 36.942.
Point second_shift(const Scenario *scenario) {
  const double *shift_m = scenario->second_network.shift_m.items,
               distance_m = scenario->layout.site_distance_m;
  if (scenario->second_network.layout != SECOND_SHIFTED)
    return (Point){0, 0};
  return shift_m ? (Point){(float)shift_m[0], (float)shift_m[1]}
                 : (Point){(float)(distance_m / 2), (float)(distance_m / 2 / sqrt(3))};
}

bool add_aggressors(Layout *layout, const Scenario *scenario, Error *error) {
  const SecondNetworkSettings *second = &scenario->second_network;
  if (second->layout == SECOND_SHIFTED && !second->shift_m.count && scenario->layout.type != LAYOUT_HEX)
    return refuse_key(scenario, "second_network.layout", error,
                      "needs second_network.shift_m = [east, north], unless layout.type is \"hex\".");
  if (has_second_list(scenario) && !add_listed_network(layout, scenario, error))
    return false;
  Point shift = second_shift(scenario);
  for (uint32_t s = 0; !has_second_list(scenario) && s < layout->second_sectors; s++) {
    SectorSettings *sector = &layout->sectors[layout->sector_count++];
    *sector = layout->sectors[s];
    sector->x_m += shift.x_m;
    sector->y_m += shift.y_m;
    join_second_network(sector, second);
    sector->name = NULL;
    if (sector->states_tilt && scenario->layout.type != LAYOUT_LIST) // it picks the same pattern
      sector->pattern_tilt_deg = sector->electrical_tilt_deg;
    sector->states_tilt = false;
  }
  const InterfererSettings *interferers = scenario->interferers.items;
  for (size_t i = 0; i < scenario->interferers.count; i++) {
    SectorSettings *sector = &layout->sectors[layout->sector_count++];
    *sector = default_sector();
    sector->x_m = interferers[i].x_m;
    sector->y_m = interferers[i].y_m;
    sector->height_m = interferers[i].height_m;
    sector->power_dbm = interferers[i].power_dbm;
    sector->antenna = interferers[i].antenna;
    sector->pattern_name = interferers[i].pattern_name;
    sector->pattern_tilt_deg = interferers[i].pattern_tilt_deg;
    sector->pattern_gain_dbi = interferers[i].pattern_gain_dbi;
    // The resolved config drops an azimuth without effect, and the output must not differ from a rerun's.
    bool turns = antenna_kind(sector) != ANTENNA_ISOTROPIC || has_clusters(scenario);
    sector->azimuth_deg = turns ? interferers[i].azimuth_deg : 0;
    sector->elements = interferers[i].elements;
    sector->electrical_tilt_deg = interferers[i].electrical_tilt_deg;
    sector->mechanical_tilt_deg = interferers[i].mechanical_tilt_deg;
  }
  return true;
}
