#include "drop/large_scale.h"

#include "network/layout_steps.h"

static void set_isolation(Sector *sector, const Scenario *scenario, double aclr_db) {
  sector->isolation_db =
      acir_db(aclr_db, scenario->direction == UPLINK ? scenario->uplink.acs_db : scenario->ue.acs_db);
}

static bool couple_interferer(Sector *sector, const Scenario *scenario, size_t index, uint32_t rbs,
                              Error *error) {
  const InterfererSettings *settings = (const InterfererSettings *)scenario->interferers.items + index;
  sector->network = EXTERNAL;
  sector->same_position &= index > 0; // the path of the network's last sector may wrap around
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

bool couple_aggressors(LargeScale *model, const Network *network, Error *error) {
  const Scenario *scenario = &network->scenario;
  const Layout *layout = &network->layout;
  Sector *sectors = (Sector *)model->sectors;
  const SecondNetworkSettings *second = &scenario->second_network;
  Aggressors *aggressors = &model->aggressors;
  aggressors->first_sector = layout->own_sectors;
  aggressors->first_external = layout->sector_count - (uint32_t)scenario->interferers.count;
  aggressors->first_ue = network->ues;
  aggressors->first_external_ue = network->all_ues - (uint32_t)scenario->interferers.count;
  aggressors->shift = second_shift(scenario);
  aggressors->placement = model->placement;
  aggressors->placement.kind = scenario->layout.type == LAYOUT_HEX ? PLACE_IN_HEXAGONS : PLACE_IN_BOX;
  if (second->layout == SECOND_SHIFTED)
    aggressors->placement.density.starts = NULL;
  for (uint32_t s = aggressors->first_sector; s < aggressors->first_external; s++) {
    sectors[s].network = SECOND_NETWORK;
    sectors[s].activity = (float)second->load;
    sectors[s].isolation_db = (float)second->acir_db;
    if (isnan(second->acir_db))
      set_isolation(&sectors[s], scenario, second->aclr_db);
  }
  for (size_t i = 0; i < scenario->interferers.count; i++)
    if (!couple_interferer(&sectors[aggressors->first_external + i], scenario, i, network->rbs, error))
      return false;
  return true;
}

bool aggressors_vary(const LargeScale *model, uint32_t rbs) {
  for (const Sector *sector = model->sectors + model->aggressors.first_sector;
       sector < model->sectors + model->sector_count; sector++)
    if (sector->activity < 1 ||
        (sector->network == EXTERNAL && (uint32_t)(sector->end_rb - sector->first_rb) < rbs))
      return true;
  return false;
}
