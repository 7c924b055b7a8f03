// The input is a CSV file, read as a list of sectors and then as a list of UEs. Its size picks the config.
#include "base/text_file.h"
#include "config/read.h"
#include "fuzz.h"
#include "network/lists.h"

#include <math.h>

// The importers are handed the text, so the files need only exist.
#define LISTS "layout.type=file", "layout.file=/dev/null", "ue.file=/dev/null"

static const char *const configs[][6] = {
    {LISTS},
    {LISTS, "layout.carrier_mhz=1800", "carrier.frequency_ghz=1.8",
     "layout.area_m=[-5000, -5000, 5000, 5000]"},
    {LISTS, "layout.earfcn=1300", "layout.columns.height_m=mast", "layout.units.height_m=ft"},
};

static void require_usable_sectors(const List *list) {
  require(list->count >= 1 && list->count <= MAX_SECTORS);
  for (const SectorSettings *first = list->items, *sector = first; sector < first + list->count; sector++)
    require(sector->antenna &&
            isfinite(sector->x_m + sector->y_m + sector->azimuth_deg + sector->height_m + sector->power_dbm +
                     sector->feeder_loss_db + sector->electrical_tilt_deg + sector->mechanical_tilt_deg));
}

static void require_usable_ues(const List *list) {
  require(list->count >= 1);
  for (const PositionSettings *first = list->items, *ue = first; ue < first + list->count; ue++)
    require(isfinite(ue->x_m + ue->y_m));
}

// Loading a config costs far more than importing a short list, so each is loaded once.
static const Scenario *loaded_config(size_t index) {
  static Scenario scenarios[COUNT_OF(configs)];
  Error error = {0};
  size_t count = 0;
  while (count < COUNT_OF(configs[index]) && configs[index][count])
    count++;
  require(scenarios[index].tree ||
          scenario_load(&scenarios[index],
                        &(ConfigSource){.overrides = configs[index], .override_count = count}, NULL, &error));
  return &scenarios[index];
}

static void import_both(const char *text, const Scenario *config) {
  Error sector_error = {0}, ue_error = {0};
  Projection projection = {0};
  Scenario scenario = *config; // owns only what the importers add
  scenario.texts = NULL;
  InputBundle inputs = {.config_path = config->inputs->config_path};
  scenario.inputs = &inputs;
  bool imported = import_sectors(&scenario, text, &projection, &sector_error);
  require_explained(imported, &sector_error);
  if (imported)
    require_usable_sectors(&scenario.layout.sectors);
  imported = import_ues(&scenario, text, &projection, &ue_error);
  require_explained(imported, &ue_error);
  if (imported)
    require_usable_ues(&scenario.ue.positions);
  free(scenario.layout.sectors.items);
  free(scenario.ue.positions.items);
  free(scenario.column_uses.items);
  free_kept_texts(&scenario);
  inputs.config_path = NULL;
  bundle_free(&inputs);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Error error = {0};
  char *text = decode_text((const char *)data, size, "fuzz.csv", &error);
  require_explained(text != NULL, &error);
  if (text)
    import_both(text, loaded_config(size % COUNT_OF(configs)));
  free(text);
  return 0;
}
