#include "network/network.h"

#include "network/carrier.h"
#include "network/lists.h"

#include <stdlib.h>

// Far above real use, and low enough that no size or count overflows 64 bits.
#define MAX_RESULT_ROWS 1e11
#define MAX_JOB_SAMPLES 1e18

static bool count_ues(Network *network, Error *error) {
  const Scenario *scenario = &network->scenario;
  uint32_t sectors = network->layout.own_sectors;
  int64_t ues = scenario->ue.positions.count ? (int64_t)scenario->ue.positions.count
                                             : scenario->ue.per_sector * sectors;
  if (ues > MAX_UES)
    return refuse_key(scenario, "ue.per_sector", error,
                      "must be from 1 to %u with %u sectors: a drop holds at most %d UEs.", MAX_UES / sectors,
                      sectors, MAX_UES);
  int64_t second_ues =
      scenario->second_network.layout == SECOND_NONE ? 0 : scenario->second_network.ues_per_sector * sectors;
  if (second_ues > MAX_UES)
    return refuse_key(scenario, "second_network.ues_per_sector", error, "makes more than %d UEs in a drop.",
                      MAX_UES);
  network->ues = (uint32_t)ues;
  network->all_ues = (uint32_t)(ues + second_ues) + (uint32_t)scenario->interferers.count;
  return true;
}

static bool check_size(const Network *network, Error *error) {
  const Scenario *scenario = &network->scenario;
  const Layout *layout = &network->layout;
  double drops = (double)scenario->drops, widest = fmax(network->ues, layout->own_sectors);
  if (drops * widest > MAX_RESULT_ROWS)
    return refuse_key(scenario, "drops", error,
                      "must be from 1 to %.0f here: a job holds at most %g UEs or sectors over all drops.",
                      floor(MAX_RESULT_ROWS / widest), MAX_RESULT_ROWS);
  // Without slots, a link counts as one sample.
  double samples = drops * network->all_ues * layout->sector_count *
                   fmax((double)(scenario->slots + network->warmup_slots) * network->rbs, 1);
  return samples <= MAX_JOB_SAMPLES ||
         refuse_key(scenario, scenario->slots ? "slots" : "drops", error,
                    "makes %.3g samples (drops x slots x UEs x sectors x RBs%s); the limit is %g.", samples,
                    layout->sector_count > layout->own_sectors ? ", with the aggressors" : "",
                    MAX_JOB_SAMPLES);
}

static void empty_list(List *list) {
  free(list->items);
  *list = (List){0};
}

static bool take_origin(const Scenario *scenario, Projection *projection, Error *error) {
  const double *origin_deg = scenario->layout.origin_deg.items;
  if (projection->known)
    return refuse_key(scenario, "layout.origin_deg", error,
                      "cannot be used with %s, which has latitudes and longitudes of its own.",
                      scenario->layout.file);
  *projection = (Projection){true, {origin_deg[0], origin_deg[1]}};
  return fabs(origin_deg[0]) <= 90 ||
         refuse_key(scenario, "layout.origin_deg", error,
                    "must be [latitude, longitude], with a latitude from -90 to 90.");
}

static bool import_lists(Scenario *scenario, Projection *projection, Error *error) {
  bool imported = true;
  if (scenario->layout.type == LAYOUT_FILE) {
    const char *text = scenario_read_list(scenario, scenario->layout.file, "layout.encoding",
                                          scenario->layout.encoding, error);
    empty_list(&scenario->layout.sectors);
    imported = text && import_sectors(scenario, text, projection, error);
  }
  if (imported && scenario->layout.origin_deg.count)
    imported = take_origin(scenario, projection, error);
  if (imported && scenario->ue.file) {
    const char *text =
        scenario_read_list(scenario, scenario->ue.file, "ue.encoding", scenario->ue.encoding, error);
    empty_list(&scenario->ue.positions);
    imported = text && import_ues(scenario, text, projection, error);
  }
  if (imported) {
    warn_of_frequency(scenario);
    warn_of_idle_defaults(scenario);
  }
  return imported;
}

static bool lay_out(Layout *layout, Scenario *scenario, Projection projection, Error *error) {
  return scenario->layout.origin_deg.count ? layout_build(layout, scenario, (Projection){0}, error) &&
                                                 place_layout(layout, scenario, projection, error)
                                           : layout_build(layout, scenario, projection, error);
}

static bool build(Network *network, Error *error) {
  Scenario *scenario = &network->scenario;
  Projection projection = {0};
  if (!import_lists(scenario, &projection, error))
    return false;
  network->rb_hz = rb_bandwidth_hz(&scenario->carrier);
  network->slot_s = slot_seconds(&scenario->carrier);
  if (scenario->slots && scenario->scheduler.type != EQUAL_SHARE)
    network->warmup_slots = (uint32_t)scenario->warmup_slots;
  return count_resource_blocks(scenario, &network->rbs, error) &&
         lay_out(&network->layout, scenario, projection, error) && count_ues(network, error) &&
         check_size(network, error) &&
         place_receivers(&network->receiver_patterns, &network->layout, scenario, error) &&
         terrain_load(&network->terrain, &network->layout, scenario, error) &&
         density_load(&network->density, &network->layout, scenario, error) &&
         (scenario->inputs->config_text = scenario_text(scenario, error));
}

bool network_load(Network *network, const ConfigSource *source, const Callbacks *callbacks, Error *error) {
  *network = (Network){0};
  bool loaded = scenario_load(&network->scenario, source, callbacks, error) && build(network, error);
  network->scenario.rerun = network->scenario.added_files = NULL;
  network->scenario.callbacks = NULL;
  return loaded;
}

void network_free(Network *network) {
  terrain_free(&network->terrain);
  free(network->density.values);
  free(network->receiver_patterns.items);
  layout_free(&network->layout);
  scenario_free(&network->scenario);
}
