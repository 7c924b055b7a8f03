#include "network/aggressors.h"

static bool has_second(const Scenario *scenario) {
  return scenario->second_network.layout != SECOND_NONE;
}

size_t aggressor_sectors(const Scenario *scenario, size_t own_sectors) {
  return (has_second(scenario) ? own_sectors : 0) + scenario->interferers.count;
}

// By default to a corner of the first site's hexagon: the uncoordinated case of TR 36.942 clause 4.4.2.1.
static Point second_shift(const Scenario *scenario) {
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
  Point shift = second_shift(scenario);
  for (uint32_t s = 0; has_second(scenario) && s < layout->own_sectors; s++) {
    SectorSettings *sector = &layout->sectors[layout->sector_count++];
    *sector = layout->sectors[s];
    sector->x_m += shift.x_m;
    sector->y_m += shift.y_m;
    sector->power_dbm = isnan(second->power_dbm) ? sector->power_dbm : second->power_dbm;
    sector->name = NULL;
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
    sector->azimuth_deg = interferers[i].azimuth_deg;
    sector->elements = interferers[i].elements;
    sector->electrical_tilt_deg = interferers[i].electrical_tilt_deg;
    sector->mechanical_tilt_deg = interferers[i].mechanical_tilt_deg;
  }
  return true;
}

// TR 36.942 clause 5.1.1.4: what leaks out of the transmitter adds to what the receiver lets in.
static float acir_db(double aclr_db, double acs_db) {
  return -to_db(from_db((float)-aclr_db) + from_db((float)-acs_db));
}

static void set_isolation(Sector *sector, const Scenario *scenario, double aclr_db) {
  sector->isolation_db =
      acir_db(aclr_db, scenario->direction == UPLINK ? scenario->uplink.acs_db : scenario->ue.acs_db);
}

static bool couple_interferer(Sector *sector, const Scenario *scenario, size_t index, uint32_t rbs,
                              Error *error) {
  const InterfererSettings *settings = (const InterfererSettings *)scenario->interferers.items + index;
  sector->network = EXTERNAL;
  sector->activity = (float)settings->duty_cycle;
  sector->first_rb = (uint16_t)round(settings->band_start * rbs);
  sector->end_rb = (uint16_t)round(settings->band_end * rbs);
  if (settings->channel == ADJACENT_CHANNEL)
    set_isolation(sector, scenario, settings->aclr_db);
  return sector->first_rb < sector->end_rb ||
         refuse(error,
                "%s: interferers[%zu] covers none of the %u resource blocks: band_end (%g) must be at least "
                "one above band_start (%g).",
                scenario_origin(scenario, textf("interferers.[%zu]", index).text).text, index, rbs,
                settings->band_end, settings->band_start);
}

bool couple_aggressors(LargeScale *large_scale, Sector *sectors, const Layout *layout,
                       const Scenario *scenario, uint32_t rbs, Error *error) {
  const SecondNetworkSettings *second = &scenario->second_network;
  Aggressors *aggressors = &large_scale->aggressors;
  aggressors->first_sector = layout->own_sectors;
  aggressors->first_external = layout->sector_count - (uint32_t)scenario->interferers.count;
  aggressors->shift = second_shift(scenario);
  aggressors->placement = large_scale->placement;
  aggressors->placement.kind = scenario->layout.type == LAYOUT_HEX ? PLACE_IN_HEXAGONS : PLACE_IN_BOX;
  for (uint32_t s = aggressors->first_sector; s < aggressors->first_external; s++) {
    sectors[s].network = SECOND_NETWORK;
    sectors[s].activity = (float)second->load;
    sectors[s].isolation_db = (float)second->acir_db;
    if (isnan(second->acir_db))
      set_isolation(&sectors[s], scenario, second->aclr_db);
  }
  for (size_t i = 0; i < scenario->interferers.count; i++)
    if (!couple_interferer(&sectors[aggressors->first_external + i], scenario, i, rbs, error))
      return false;
  return true;
}

bool aggressors_vary(const LargeScale *large_scale, uint32_t rbs) {
  for (const Sector *sector = large_scale->sectors + large_scale->aggressors.first_sector;
       sector < large_scale->sectors + large_scale->sector_count; sector++)
    if (sector->activity < 1 ||
        (sector->network == EXTERNAL && (uint32_t)(sector->end_rb - sector->first_rb) < rbs))
      return true;
  return false;
}
