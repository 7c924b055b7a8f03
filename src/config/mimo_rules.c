// The rules across keys for panels, the cluster channel and cars.
#include "config/read.h"

#include <string.h>

static bool check_panel(const Scenario *scenario, Error *error) {
  const PanelSettings *panel = &scenario->sector.panel, *ue = &scenario->ue.panel;
  long long ports = panel->port_rows * port_columns(panel) * panel->polarisations,
            ue_ports = ue->rows * ue->columns * ue->polarisations;
  if (panel->columns % port_columns(panel))
    return refuse_key(scenario, "sector.panel.port_columns", error,
                      "must divide sector.panel.columns, which is %lld.", (long long)panel->columns);
  if (ports > MAX_SECTOR_PORTS)
    return refuse(error,
                  "%s: sector.panel has %lld ports (port_rows x port_columns x polarisations), but at most "
                  "%d are possible.",
                  scenario_origin(scenario, "sector.panel").text, ports, MAX_SECTOR_PORTS);
  if (ue_ports > MAX_UE_PORTS)
    return refuse(
        error, "%s: ue.panel has %lld ports (rows x columns x polarisations), but at most %d are possible.",
        scenario_origin(scenario, "ue.panel").text, ue_ports, MAX_UE_PORTS);
  long long receivers = scenario->direction == UPLINK || (scenario->direction == TDD && ports > ue_ports)
                            ? ports
                            : ue_ports,
            samples = scenario->mimo.covariance_samples;
  return samples < 0 || samples >= receivers ||
         refuse_key(scenario, "mimo.covariance_samples", error, "must be at least the receiver's %lld ports.",
                    receivers);
}

static bool check_slots(const Scenario *scenario, bool uplink, Error *error) {
  const MimoSettings *mimo = &scenario->mimo;
  if (scenario->scheduler.type == EQUAL_SHARE)
    return refuse_key(
        scenario, "scheduler.type", error,
        "cannot be used with fading.profile = \"clusters\", as a precoder is made for one UE. It must be "
        "\"proportional_fair\", \"max_rate\" or \"round_robin\", or else slots = 0.");
  if ((mimo->precoding == PRECODING_TYPE1 || mimo->precoding == PRECODING_TYPE2) &&
      (uplink ? scenario->ue.panel : scenario->sector.panel).polarisations != 2)
    return refuse_key(scenario, "mimo.precoding", error, "needs %s.panel.polarisations = 2.",
                      uplink ? "ue" : "sector");
  if (mimo->precoding == PRECODING_TYPE2 && mimo->max_layers_per_ue > 2)
    return refuse_key(scenario, "mimo.max_layers_per_ue", error,
                      "must be 1 or 2 with mimo.precoding = \"type2\".");
  bool has_aggressors = scenario->interferers.count || scenario->second_network.layout != SECOND_NONE;
  return !scenario->output.channels || !(mimo->links_per_ue || has_aggressors) ||
         refuse_key(scenario, "output.channels", error,
                    "cannot be used with %s, as the file would lack part of the interference.",
                    has_aggressors ? "interferers or a second_network" : "mimo.links_per_ue");
}

// A tapped delay line has one Doppler table for all UEs.
static bool check_cars(const Scenario *scenario, Error *error) {
  const UeSettings *ue = &scenario->ue;
  return !has_cars(scenario) || !scenario->slots || ue->car_speed_kmh == ue->speed_kmh ||
         strcmp(scenario_value(scenario, "fading.profile").text, "\"none\"") == 0 ||
         refuse_key(scenario, "ue.car_speed_kmh", error,
                    "differs from ue.speed_kmh, and only fading.profile = \"clusters\" gives cars a speed of "
                    "their own.");
}

bool has_cars(const Scenario *scenario) {
  return scenario->ue.car_fraction > 0 && scenario->ue.indoor_fraction < 1 && drops_ues(scenario);
}

bool check_mimo(const Scenario *scenario, Error *error) {
  if (!has_clusters(scenario))
    return check_cars(scenario, error);
  if (scenario->propagation.model > MODEL_INH)
    return refuse_key(scenario, "propagation.model", error,
                      "has no clusters: with fading.profile = \"clusters\" it must be \"uma\", \"umi\", "
                      "\"rma\" or \"inh\".");
  return check_panel(scenario, error) &&
         (!scenario->slots || (check_slots(scenario, scenario->direction == UPLINK, error) &&
                               check_slots(scenario, scenario->direction != DOWNLINK, error)));
}
